// The plan's tree as pseudocode, for print_loop_nest. It needs only placement, so it works for any target.
#pragma once

#include "plan/outline.h"
#include "plan/plan.h"

namespace heddle::plan {

std::vector<LoopLine> loop_lines(Plan &plan);

std::string describe_loops(Plan &plan);

} // namespace heddle::plan
