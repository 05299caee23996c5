// Compile times, each taken in a fresh process: of compile_time.cpp, as built against each side.
#pragma once

#include "bench/results.h"

namespace apps {

struct CompileTimers {
    std::string heddle, halide; ///< The two programs.

    /// `compile:one_line`, with no cache.
    Result first_compile() const;
    /// `compile:APP`, with no cache and after one_line, so that Halide has already compiled its runtime. And
    /// `cached:APP`, as the first work of the process.
    std::vector<Result> app(const std::string &name, bool cuda) const;
};

} // namespace apps
