// The plan's tree as pseudocode, for print_loop_nest. It needs only placement, so it works for any target.
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

std::string describe_loops(Plan &plan);

} // namespace heddle::plan
