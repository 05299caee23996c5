// Constant folding, by the meanings in ir/op.h.
#pragma once

#include "ir/arena.h"

namespace heddle::ir {

/// The value of `op` on constant operands, or null for what is left to the target: the math library's functions,
/// whose last bit differs between targets, and the bits of a NaN.
Expr fold(Op op, Type type, llvm::ArrayRef<Expr> operands);

} // namespace heddle::ir
