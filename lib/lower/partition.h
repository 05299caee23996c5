// Moves boundary handling out of the steady state. A loop gets two copies of its body, not three: both of its ends
// share the general one. A kernel gets two copies of its block.
//
//   before:  for x in [0, E): out[x] = in[max(x - 1, 0)]
//   after:   for x in [0, 1): out[x] = in[max(x - 1, 0)]
//            for x in [1, E): out[x] = in[x - 1]
#pragma once

#include "plan/plan.h"

namespace heddle::lower {

/// The plan gives the user's policies.
ir::Stmt partition_loops(const ir::Stmt &stmt, const plan::Plan &plan);

} // namespace heddle::lower
