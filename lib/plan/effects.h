// print and require. Since a select evaluates both arms, each happens at every point of its stage, and so it can be a
// statement of its own.
//
//   before:  f(x) = require(x < 9, g(x)) + 1
//   after:   if not x < 9: fail;  f(x) = g(x) + 1
#pragma once

#include "plan/program.h"

namespace heddle::plan {

/// Moves the Print and Require nodes of a stage of the Func `func` into its lists of effects.
void extract_effects(Stage &stage, int func);

/// Stands for constant arithmetic that overflows. It is an error only if it is still there once a stage is folded.
ir::Expr overflowed(ir::Expr wrapped, const std::string &written);
[[noreturn]] void refuse_overflow(ir::Expr marked, SourceLocation where);

/// For a Print or Require that has no other in it.
ir::Stmt effect_statement(ir::Expr effect);

} // namespace heddle::plan
