// Answers questions about index expressions under scoped facts, within a fixed budget of work. "No" always means
// "not proved", so every caller needs a safe fallback.
//
// It bounds a sum by eliminating one atom at a time, and only then looks at ranges, so that what is common cancels:
// min(8*xo + 7, E - 1) - 8*xo is at most 7 by taking the first arm, though neither term has a small bound.
#pragma once

#include "arith/linear.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <vector>

namespace heddle::ir {

class Prover {
public:
    /// Facts assumed while a Scope lives are forgotten with it.
    class Scope {
    public:
        explicit Scope(Prover &prover) : prover_(prover), size_(prover.facts_.size()) {}
        ~Scope() { prover_.forget_after(size_); }
        Scope(const Scope &) = delete;
        Scope &operator=(const Scope &) = delete;

    private:
        Prover &prover_;
        size_t size_;
    };

    void assume(Expr condition);
    void assume_loop(const Symbol *counter, Expr begin, Expr end);

    bool proves(Expr condition) { return proves(condition, true, 0); }
    bool disproves(Expr condition) { return proves(condition, false, 0); }
    /// The least constant bound that it finds, or Range::no_max.
    int64_t upper_bound(Expr index);
    int64_t lower_bound(Expr index);

    /// min(a, b) and max(a, b), or just the one that is proved to win.
    Expr least(Expr a, Expr b);
    Expr greatest(Expr a, Expr b);
    /// `e` without the comparisons, mins and maxes that the facts decide.
    Expr simplify(Expr e);

private:
    friend class BoundSearch;

    /// at_most_zero <= 0, unless it is `condition`, which is not a comparison of indices.
    struct Fact {
        Linear at_most_zero;
        Expr condition;
    };

    bool proves(Expr condition, bool expected, int depth);
    bool at_most(Expr index, int64_t limit);
    void assume_at_most_zero(const Linear &e, int depth);
    void forget_after(size_t size);

    std::vector<Fact> facts_;
    /// Each fact is filed under its newest atom, so that using it leaves only older ones and the search ends.
    llvm::DenseMap<Expr, llvm::SmallVector<size_t, 2>> facts_by_atom_;
    llvm::DenseMap<std::pair<Expr, int64_t>, int64_t> answers_;
};

/// The conditions that must each hold for `condition` to, without Likely.
std::vector<Expr> conjuncts(Expr condition);
Expr all_of(llvm::ArrayRef<Expr> conditions, Arena &arena);

} // namespace heddle::ir
