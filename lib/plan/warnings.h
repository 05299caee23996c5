// Schedules that are legal, but do far more work than their author is likely to expect.
#pragma once

#include "plan/regions.h"

namespace heddle::plan {

/// Adds to the module's warnings.
void find_wasted_work(Plan &plan, Regions &regions);

} // namespace heddle::plan
