// The CPU model's account of caches and memory.
#pragma once

#include "autoschedule/layout.h"

namespace heddle::autoschedule {

inline constexpr double cache_line = 64;

/// How long a group waits for its data while its root runs one stage, on one core.
double memory_cycles(Layout &layout, int root_stage);

} // namespace heddle::autoschedule
