// Lowers an update whose reduction the plan has regrouped. Vector lanes and threads accumulate in registers
// (accumulate.h). CPU tasks and GPU blocks each leave a partial result in memory, and a second nest, or kernel, merges
// those by the same means; with atomic(), they update the Func directly instead.
#pragma once

#include "lower/statements.h"

namespace heddle::lower {

ir::Stmt regroup(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops);

} // namespace heddle::lower
