// Spells out a recurrence whose RVar runs side by side. Tiles (scan_tile.h) follow one another along the serial parts
// of the RVar, with the state carried in registers. Blocks get their states by looking back (look_back.h). A parallel
// loop runs twice: once for each task's total, and once, with the states that those give, to store.
#pragma once

#include "lower/statements.h"

namespace heddle::lower {

ir::Stmt scan(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops);

} // namespace heddle::lower
