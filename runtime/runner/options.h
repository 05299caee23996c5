// The runner's command line.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace heddle::runner {

struct Options {
    bool help = false, describe = false, benchmark = false, track_memory = false;
    bool parsable = false, quiet = false, verbose = false, success = false;
    double least_seconds = 0.1;
    std::string name, output_extents, default_buffers, default_scalars;
    std::map<std::string, std::string> values;
};

extern const char *const usage;

Options parse_options(const std::vector<std::string> &words);

/// Throws, with the remedy on a line of its own.
[[noreturn]] void fail(const std::string &cause, const std::string &remedy);
/// Gives one empty part for empty text.
std::vector<std::string> split(const std::string &text, char separator);

} // namespace heddle::runner
