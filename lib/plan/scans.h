// scan(): finds the recurrence in an update, and decides which of its RVar's loops work in registers.
//
//   f(r) = 0.9f * f(r - 1) + in(r)   ->   previous = f(r - 1), scale = 0.9f, term = in(r)
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

/// Whether scan() would accept its definition.
bool is_recurrence(const Program &program, const Nest &nest);

/// Before regions are known. Refuses what is no recurrence. With only serial loops it leaves `nest.scan` empty.
void find_scan(const Program &program, Nest &nest);

/// Once its loops have their extents. Refuses an order of loops that cannot run.
void settle_scan(const Nest &nest);

} // namespace heddle::plan
