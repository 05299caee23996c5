// The targets that tests run on.
#pragma once

#include <heddle/target.h>

namespace heddle::test {

/// The emulator, and the GPU if this machine has one.
std::vector<Target> gpu_targets();

/// The host, and then gpu_targets().
std::vector<Target> all_targets();

/// Looks for a GPU, which a process that has done so can no longer use after fork().
bool has_gpu();

inline Target host() {
    return Target("host");
}

inline Target emulator() {
    return Target("host-cuda-emulate");
}

} // namespace heddle::test
