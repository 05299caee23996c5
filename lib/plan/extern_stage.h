// What an extern stage needs, which only its function knows. A bounds query is a pure expression of the region asked
// for, so bounds inference handles its answers as it does any other bounds.
#pragma once

#include "arith/prover.h"
#include "plan/plan.h"

namespace heddle::plan {

class BoundsQuery {
public:
    BoundsQuery(const Stage &stage, const Region &asked);

    /// What the function would compute, and what it would read of `callee`.
    Region output() const;
    Region input(const Func &callee, ir::Prover &prover) const;
    /// Fails if the function did.
    ir::Stmt check() const;

private:
    Region region_at(int64_t position, size_t dimensions) const;

    const Stage &stage_;
    ir::Expr used_, query_;
    int64_t first_output_ = 0;
};

/// For each of the function's arguments, 'b' for a buffer or 's' for a scalar.
std::string argument_layout(const Stage &stage);

/// A heddle_type, as a word for a routine.
ir::Expr type_word(ir::Type type, ir::Arena &arena);

} // namespace heddle::plan
