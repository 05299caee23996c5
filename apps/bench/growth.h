// How an app's time and memory grow with its picture, on the CPU.
#pragma once

#include "bench/options.h"

namespace apps {

inline constexpr const char *growth_prefix = "growth:";

/// Reports on standard error, at the usual size and at ten times the pixels. It forks, so needs a process in which no
/// pipeline has run.
void measure_growth(const Workload &workload, const Options &options);

} // namespace apps
