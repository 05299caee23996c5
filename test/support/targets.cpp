#include "support/targets.h"

namespace heddle::test {

bool has_gpu() {
    static const bool found = host_supports_target_device(Target("host-cuda"));
    return found;
}

std::vector<Target> gpu_targets() {
    std::vector<Target> targets{emulator()};
    if (has_gpu()) targets.emplace_back("host-cuda");
    return targets;
}

std::vector<Target> all_targets() {
    std::vector<Target> targets = gpu_targets();
    targets.insert(targets.begin(), host());
    return targets;
}

} // namespace heddle::test
