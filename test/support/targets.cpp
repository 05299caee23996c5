#include "support/targets.h"

#include <heddle/runtime.h>

namespace heddle::test {

bool has_gpu() {
    static const bool found = host_supports_target_device(Target("host-cuda"));
    return found;
}

std::vector<Target> gpu_targets() {
    std::vector<Target> targets{emulator()};
    if (!has_gpu()) return targets;
    // Tests also inspect what a target compiles to, which for plain `cuda` is code for the oldest device.
    int capability = 0;
    heddle_context context{};
    heddle_device_capability(&context, &capability);
    targets.emplace_back(capability >= 90   ? "host-cuda-cuda_capability_90"
                         : capability >= 80 ? "host-cuda-cuda_capability_80"
                                            : "host-cuda");
    return targets;
}

std::vector<Target> all_targets() {
    std::vector<Target> targets = gpu_targets();
    targets.insert(targets.begin(), host());
    return targets;
}

} // namespace heddle::test
