// An index expression taken apart into its normal form, and put together again.
#pragma once

#include "ir/arena.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace heddle::ir {

struct Term {
    Expr atom;
    int64_t coefficient;
};

/// constant + the sum of the terms, which are sorted by atom id and have no zero coefficient.
struct Linear {
    int64_t constant = 0;
    llvm::SmallVector<Term, 6> terms;

    Linear() = default;
    explicit Linear(Expr index);

    /// Adds scale * other. A coefficient that overflows is the user's error.
    void add(const Linear &other, int64_t scale = 1);
    /// The same, but says whether it fitted; if not, this is left meaningless.
    bool try_add(const Linear &other, int64_t scale = 1);
    int64_t coefficient_of(Expr atom) const;
    /// The greatest common divisor of the coefficients; 0 without terms.
    int64_t content() const;
    Range range() const;
    Expr to_expr(Arena &arena) const;
};

/// e = matching + rest, where `matching` has the terms whose atoms satisfy the predicate, and `rest` the constant.
struct SplitSum {
    Expr matching, rest;
};
SplitSum split_sum(Expr e, llvm::function_ref<bool(Expr atom)> matches);

} // namespace heddle::ir
