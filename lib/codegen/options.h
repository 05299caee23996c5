// What code is generated for.
#pragma once

#include <string>

namespace heddle::codegen {

struct Options {
    std::string triple;   ///< LLVM's, for x86-64 or AArch64.
    std::string cpu;      ///< LLVM's name, such as "znver4" or "x86-64-v3"; empty for the architecture's baseline.
    std::string features; ///< LLVM's list, such as "+avx2,+fma".
    bool fast_math = false;
    int cuda_capability = 50; ///< Ten times the major version, plus the minor.

    /// This machine's triple, CPU and features.
    static Options host();
};

} // namespace heddle::codegen
