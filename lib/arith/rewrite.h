// Rewriting expressions bottom-up, once per node and at any depth. Results are rebuilt through build.h, so they fold.
#pragma once

#include "ir/stmt.h"

#include <llvm/ADT/DenseMap.h>

#include <functional>

namespace heddle::ir {

/// Remembers its results, so apply one Rewriter to many expressions.
class Rewriter {
public:
    /// `enter` says whether a node may change. `finish` gets the original and its rebuilt copy, and gives the result.
    Rewriter(std::function<bool(Expr)> enter, std::function<Expr(Expr original, Expr rebuilt)> finish)
        : enter_(std::move(enter)), finish_(std::move(finish)) {}

    Expr operator()(Expr e);
    Stmt operator()(const Stmt &stmt);

private:
    std::function<bool(Expr)> enter_;
    std::function<Expr(Expr, Expr)> finish_;
    llvm::DenseMap<Expr, Expr> results_;
};

using Bindings = llvm::SmallDenseMap<const Symbol *, Expr, 8>;

/// Replaces all of the symbols at once.
Rewriter substitution(Bindings bindings);
Expr substitute(Expr e, const Symbol *symbol, Expr value);
Stmt substitute(const Stmt &stmt, const Symbol *symbol, Expr value);

/// Replaces each `from` in `e`, which has at least one symbol or reads memory, by `to`.
Expr replace(Expr e, Expr from, Expr to);

} // namespace heddle::ir
