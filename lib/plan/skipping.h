// Finds the producers that a condition makes unused, so that they are not computed while it holds. They are still
// allocated and read, since a select evaluates both arms; their inputs are required as ever.
//
//   f(x) = select(sharpen, g(x), in(x))      g is computed only if `sharpen`
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

/// Fills in each stage's `needed_when`.
void find_conditional_uses(Program &program);

/// True unless `condition`, over a stage's variables, is false throughout `box`.
ir::Expr may_hold(ir::Expr condition, const Program &program, const Nest &nest, const Region &box);

} // namespace heddle::plan
