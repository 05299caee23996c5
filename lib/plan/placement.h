// Builds the plan's tree from compute_at and store_at, and refuses a level that does not enclose every use.
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

void place_funcs(Plan &plan);

} // namespace heddle::plan
