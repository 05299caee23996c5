// Whether an update's RVars may run as they are scheduled, and how its reduction is regrouped so that they can.
//
// Points that touch different elements may run in any order. The rest keep the domain's order, unless the update
// is associative: then loops whose iterations all update one element may run side by side, on partial results.
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

/// Marks the reduced loops, refuses races and changes of order, and says whether the nest is to be regrouped.
void check_reduction_loops(const Program &program, Nest &nest);

/// Chooses the loops of a nest's Regrouping, once their extents are known.
void settle_regrouping(const Program &program, Nest &nest);

} // namespace heddle::plan
