// prefetch: gives a loop the region that a later iteration will read of a producer or an input.
#pragma once

#include "plan/regions.h"

namespace heddle::plan {

void plan_prefetches(Plan &plan, Regions &regions);

} // namespace heddle::plan
