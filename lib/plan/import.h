// Brings the user's expressions into a compilation's arena, folded, with coordinates as indices.
#pragma once

#include "lang/walk.h"
#include "plan/signature.h"

namespace heddle::plan {

class Importer {
public:
    /// Gives the value of what only a stage knows: a Var, RVar, Placeholder, Random, Extern or any kind of call. A
    /// call's operands arrive as indices.
    using Resolver = std::function<ir::Expr(const lang::Node &, llvm::ArrayRef<ir::Expr> operands)>;

    explicit Importer(Signature &signature, Resolver resolve = {}, bool strict_float = false);

    /// `node` must outlive the importer. The result may be an Undef (plan/undefined.h), and may hold effects; with no
    /// resolver, those go to the entry checks instead.
    ir::Expr value(const lang::Node &node);
    ir::Expr index(const lang::Node &node);

private:
    ir::Expr convert(const lang::Node &node, std::vector<ir::Expr> operands);
    ir::Expr compare(ir::Op op, ir::Expr a, ir::Expr b);
    ir::Expr to_index(ir::Expr integer);

    Signature &signature_;
    Resolver resolve_;
    bool strict_float_;
    lang::Fold<ir::Expr> values_;
    llvm::DenseMap<ir::Expr, ir::Expr> indices_;
    ir::Rewriter make_strict_;
};

} // namespace heddle::plan
