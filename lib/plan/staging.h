// Decides which rings in shared memory are filled ahead of the iterations that read them.
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

/// After rings have their slots. Warns of a ring in a kernel that cannot run ahead.
void plan_staging(Plan &plan);

} // namespace heddle::plan
