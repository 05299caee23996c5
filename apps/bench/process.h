// Other programs that the benchmark runs.
#pragma once

#include <string>
#include <vector>

namespace apps {

struct Finished {
    bool started = false, succeeded = false;
    std::string output;
};

/// Looks for command[0] on the PATH, and waits for it. Its standard error is this program's.
Finished run_program(const std::vector<std::string> &command);

} // namespace apps
