// Says who needs a region of an input or output, for the error when its buffer does not cover that.
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

/// The stages that touch it. Further lines give the Funcs through which an output reads it, and each directive that
/// makes them ask for more than the algorithm does, and a remedy.
std::string who_requires(const Plan &plan, const Instance &instance);

} // namespace heddle::plan
