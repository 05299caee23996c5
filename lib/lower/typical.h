// Guesses what holds in a loop's steady state, by looking at the middle of each loop when sizes are large. A guess only
// chooses which case gets the fast code.
#pragma once

#include "arith/rewrite.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace heddle::lower {

class TypicalIteration {
public:
    /// Outer loops first.
    void enter(const ir::Symbol *counter, ir::Expr begin, ir::Expr end);

    /// False if unknown, as when `condition` compares two sizes that need not be related.
    bool fails(ir::Expr condition) const;

private:
    using Sizes = llvm::SmallPtrSet<const ir::Symbol *, 4>;
    struct Middle {
        ir::Expr value;
        Sizes sizes; ///< Those that the loop's bounds follow.
    };

    /// Adds the sizes that `e` names, and those that its counters follow.
    ir::Expr value_of(ir::Expr e, Sizes &named, Sizes &followed) const;

    llvm::DenseMap<const ir::Symbol *, Middle> middles_;
};

} // namespace heddle::lower
