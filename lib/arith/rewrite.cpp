#include "arith/rewrite.h"

#include "arith/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::ir {

Expr Rewriter::operator()(Expr root) {
    auto result_of = [&](Expr e) {
        const Expr known = results_.lookup(e);
        return known ? known : e;
    };
    llvm::SmallVector<Expr, 8> operands;
    post_order(
        root, [&](Expr e) { return !results_.contains(e) && enter_(e); },
        [&](Expr e) {
            operands.clear();
            for (Expr operand : e->operands) operands.push_back(result_of(operand));
            Expr result = finish_(e, rebuild(e, operands));
            results_[e] = result;
        });
    return result_of(root);
}

Stmt Rewriter::operator()(const Stmt &stmt) {
    return map_expressions(stmt, [this](Expr e) { return (*this)(e); });
}

Rewriter substitution(Bindings bindings) {
    auto shared = std::make_shared<const Bindings>(std::move(bindings));
    return {
        [shared](Expr e) {
            return llvm::any_of(e->free_symbols, [&](const Symbol *symbol) { return shared->contains(symbol); });
        },
        [shared](Expr original, Expr rebuilt) { return original->symbol ? shared->at(original->symbol) : rebuilt; }};
}

Expr substitute(Expr e, const Symbol *symbol, Expr value) {
    return e->depends_on(symbol) ? substitution({{symbol, value}})(e) : e;
}

Stmt substitute(const Stmt &stmt, const Symbol *symbol, Expr value) {
    return substitution({{symbol, value}})(stmt);
}

Expr replace(Expr e, Expr from, Expr to) {
    // A node is always newer than its operands.
    return Rewriter([&](Expr node) { return node->id >= from->id; },
                    [&](Expr original, Expr rebuilt) { return original == from ? to : rebuilt; })(e);
}

} // namespace heddle::ir
