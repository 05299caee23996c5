// How the benchmark times things: every contender alike, in interleaved rounds, by the median.
#pragma once

#include "workload.h"

namespace apps {

/// Microseconds per call.
struct Result {
    std::string name, target;
    double heddle_us;         ///< With fast_math, which is Halide's default.
    double heddle_default_us; ///< With Heddle's default arithmetic.
    std::string peer;
    double peer_us;
};

using Report = std::function<void(const Result &)>;

/// Reports one result per peer, for the app's schedule or, named WORKLOAD/VARIANT, for each variant.
/// A variant that fails to compile or gives a wrong output is reported on standard error, and gives false.
bool measure(const Workload &workload, bool cuda, bool all_variants, const std::string &halide_library,
             const Report &report);

/// Runs the two builds of first_compile.cpp, each time in a fresh process with no cache.
Result measure_first_compile(const std::string &heddle_program, const std::string &halide_program);

} // namespace apps
