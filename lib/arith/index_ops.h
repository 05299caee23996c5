// Arithmetic on the index type, in normal form. Only build.cpp calls this.
#pragma once

#include "ir/arena.h"

namespace heddle::ir {

/// Add, Sub, Mul, Div, Mod, Min, Max, Eq, Lt or Le.
Expr build_index(Op op, Expr a, Expr b);
Expr select_index(Expr condition, Expr then_value, Expr else_value);

} // namespace heddle::ir
