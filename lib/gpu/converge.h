// Makes every thread of a block reach each barrier and shuffle. Guards that differ between threads sink below them,
// where they mask only memory accesses, and the loops around them run to their longest.
//
//   before:  if thread < 24: out[thread] = shuffle(f[0], thread + 1)
//   after:   let s = shuffle(f[0], thread + 1);  if thread < 24: out[thread] = s
#pragma once

#include "ir/stmt.h"

namespace heddle::gpu {

ir::Stmt converge_threads(const ir::Stmt &stmt);

/// Whether it holds a barrier or a shuffle.
bool is_collective(const ir::Stmt &stmt);

/// The same loop with bounds that do not depend on `varying`, and a guard for the iterations that this adds.
ir::For with_common_bounds(ir::For loop, llvm::ArrayRef<const ir::Symbol *> varying);

} // namespace heddle::gpu
