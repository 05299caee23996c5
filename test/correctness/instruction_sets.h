// Targets that differ in the instructions that they are given.
#pragma once

#include "support/targets.h"

namespace heddle::test {

/// The host, and the older x86 processors whose code it can run.
inline std::vector<Target> instruction_sets() {
    std::vector<Target> targets{host()};
    if (host().arch != Target::X86) return targets;
    targets.emplace_back(host().os, Target::X86, 64);
    if (host().has_feature(Target::AVX)) targets.push_back(targets.back().with_feature(Target::SSE41));
    if (host().has_feature(Target::AVX512)) targets.push_back(targets.back().with_feature(Target::AVX2));
    return targets;
}

inline std::vector<Target> targets_and_instruction_sets() {
    std::vector<Target> targets = instruction_sets();
    for (const Target &target : gpu_targets()) targets.push_back(target);
    return targets;
}

} // namespace heddle::test
