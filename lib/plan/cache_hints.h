// prefetch and stream_loads: gives a loop the region that a later iteration will read of a producer or an input, and
// a stage the sources that it streams.
#pragma once

#include "plan/regions.h"

namespace heddle::plan {

void plan_cache_hints(Plan &plan, Regions &regions);

} // namespace heddle::plan
