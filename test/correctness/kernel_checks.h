// How the threads of a verified kernel exchanged their values.
#pragma once

#include "correctness/checks.h"

namespace heddle::test {

inline bool contains(const std::string &text, const char *part) {
    return text.find(part) != std::string::npos;
}

inline int64_t shared_bytes(const Verified &run) {
    int64_t most = 0;
    const ir::Module module = run.module();
    for (const ir::Launch &launch : find_all<ir::Launch>(module)) most = std::max(most, launch.shared_bytes->range.max);
    return most;
}

/// Values went from lane to lane by shuffles, with no local memory and no more shared memory than is allowed.
inline void check_shuffles(const Verified &run, int64_t allowed_shared_bytes = 0) {
    const std::string ptx = run.ptx();
    CHECK(contains(ptx, "shfl.sync"));
    CHECK_FALSE(contains(ptx, ".local"));
    CHECK(shared_bytes(run) <= allowed_shared_bytes);
    if (allowed_shared_bytes == 0) CHECK(find_all<ir::Barrier>(run.module()).empty());
}

} // namespace heddle::test
