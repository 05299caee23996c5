// Spells out a stage that has tensor_core().
//
//   before:  for ko: for (r, y, x) in tile: c[x, y] += a[r, y] * b[x, r]
//   after:   sums = 0;  for ko, pipelined: copy the tiles of a and b to shared memory; sums += their product
//            c[this thread's points] += sums
//
// A factor may be any expression: it is evaluated as its tile is filled, and is 0 past the ends of its loops.
#pragma once

#include "lower/statements.h"

namespace heddle::lower {

ir::Stmt matrix_product(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops);

} // namespace heddle::lower
