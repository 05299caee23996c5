// Keeps the elements that an update steps over in registers. LLVM cannot, where they lie in rows a run-time stride
// apart, or under a tail's mask. The order of the steps, and so the rounding, is unchanged.
//
//   for r: unrolled y: vectorized x:         unrolled y: vectorized x: held[x, y] = f[x, y]
//     f[x, y] += a[r, y] * b[x, r]     ->    for r: unrolled y: vectorized x: held[x, y] += a[r, y] * b[x, r]
//                                            unrolled y: vectorized x: f[x, y] = held[x, y]
#pragma once

#include "lower/statements.h"

namespace heddle::lower {

/// The stage's `loops` and their body; or null, unless the innermost are steps around such a patch.
ir::Stmt hold_patch(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops);

} // namespace heddle::lower
