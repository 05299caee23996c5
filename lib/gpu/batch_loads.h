// Starts a kernel's loads ahead of the stores that they are proved not to depend on, so that their latencies overlap.
// The device's assembler cannot: to it, any two addresses with a run-time stride between them may be the same.
//
//   before:  f[s] = f[s] + f[0]; f[2*s] = f[2*s] + f[s]
//   after:   let a = f[2*s]; f[s] = f[s] + f[0]; f[2*s] = a + f[s]
#pragma once

#include "ir/stmt.h"

namespace heddle::gpu {

/// After unrolling.
ir::Stmt batch_loads(const ir::Stmt &stmt);

} // namespace heddle::gpu
