// When each of a definition's schedules applies, and what may be simplified there.
#pragma once

#include "plan/program.h"

namespace heddle::plan {

struct Branch {
    const lang::Specialization *specialization; ///< Null for the definition's own schedule.
    ir::Expr taken;
};

/// Those that may be taken; at most one ever is. Adds the checks of specialize_fail.
std::vector<Branch> branches_of(const lang::Definition &definition, const std::string &name, Signature &signature);

/// Replaces each part of `condition` by its value, and each parameter that it fixes by that constant.
ir::Rewriter assuming(ir::Expr condition);

/// Applies that to a stage's expressions, so that it no longer needs what only other branches read.
void simplify_for_branch(Stage &stage);

} // namespace heddle::plan
