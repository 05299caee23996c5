// How the benchmark times things: every contender alike, in interleaved rounds, by the median.
#pragma once

#include "bench/options.h"
#include "bench/results.h"

namespace apps {

/// Adds a result for each chosen variant and each of its peers. Whatever fails to compile or gives a wrong output is
/// reported on standard error and left out, and gives false.
bool measure(const Workload &workload, bool cuda, const Options &options, std::vector<Result> &results);
/// Likewise for those of `auto:APP` and `tuned:APP` that the options name.
bool measure_automatic(const Workload &app, bool cuda, const Options &options, std::vector<Result> &results);

} // namespace apps
