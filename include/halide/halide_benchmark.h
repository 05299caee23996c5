// heddle/benchmark.h under Halide's names.
#pragma once

#include <heddle/benchmark.h>

// Programs written for halide_benchmark.h use it without including it.
#include <cassert>

namespace Halide::Tools {

using heddle::Tools::benchmark;
using heddle::Tools::benchmark_duration_seconds;
using heddle::Tools::benchmark_now;
using heddle::Tools::BenchmarkConfig;
using heddle::Tools::BenchmarkResult;

} // namespace Halide::Tools
