// undef. While expressions are imported, one that is not always defined is Undef(value, defined), and that node is only
// ever at the top. A stage then stores only where its expressions are defined.
//
//   before:  f(x) = select(x > 0, g(x), undef) + 1
//   after:   if x > 0: f(x) = g(x) + 1
#pragma once

#include "plan/program.h"

namespace heddle::plan {

ir::Expr defined_where(ir::Expr condition, ir::Expr value);

/// Replaces each Undef among the operands of `op` by its value, and says where the result is defined; null if they
/// have none.
ir::Expr strip_undefined(ir::Op op, std::vector<ir::Expr> &operands);

/// Leaves no Undef in a stage of the Func `func`. Returns whether there was one.
bool drop_undefined_stores(Stage &stage, int func);

} // namespace heddle::plan
