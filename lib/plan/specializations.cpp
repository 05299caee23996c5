#include "plan/specializations.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "plan/import.h"
#include "support/diagnostics.h"

namespace heddle::plan {

using namespace ir;

std::vector<Branch> branches_of(const lang::Definition &definition, const std::string &name, Signature &signature) {
    // Each branch takes its share of what its parent has left. A parent always comes before its children.
    std::vector<Branch> branches{{nullptr, signature.arena().boolean(true)}};
    for (const lang::Specialization &each : definition.specializations) {
        Expr left = branches[each.parent + 1].taken;
        Expr condition = each.condition ? Importer(signature).value(each.condition) : signature.arena().boolean(true);
        branches[each.parent + 1].taken = both(left, negate(condition));
        branches.push_back({&each, each.condition ? both(left, condition) : signature.arena().boolean(false)});
        if (!each.condition)
            signature.require(negate(left), ErrorKind::Argument, each.where,
                              {fmt::format("no specialization of {} applies: {}", name, each.failure)});
    }
    Branch general = branches[0];
    std::erase_if(branches, [](const Branch &branch) { return is_false(branch.taken); });
    // If all fail, the Func still needs a stage for its loops to be named by.
    return branches.empty() ? std::vector{general} : branches;
}

Rewriter assuming(Expr condition) {
    auto known = std::make_shared<llvm::DenseMap<Expr, Expr>>();
    Arena &arena = condition.arena();
    for (Expr part : conjuncts(condition)) {
        if (is_const(part)) continue;
        (*known)[part] = arena.boolean(true);
        (*known)[negate(part)] = arena.boolean(false);
        if (part.op() != Op::Eq || !part[0].type().is_integer() || !is_const(part[1])) continue;
        // An index comparison reads e == 0.
        Expr offset = part[0].op() == Op::Sum ? arena.index(part[0]->value) : constant_like(part[0], 0);
        if (Expr fixed = part[0] - offset; fixed.op() == Op::Symbol) (*known)[fixed] = part[1] - offset;
    }
    return {[known](Expr) { return !known->empty(); },
            [known](Expr original, Expr rebuilt) { return known->contains(original) ? known->at(original) : rebuilt; }};
}

void simplify_for_branch(Stage &stage) {
    Rewriter simplify = assuming(stage.taken);
    for (std::vector<Expr> *list : {&stage.conditions, &stage.factors})
        for (Expr &e : *list) e = simplify(e);
    for (Expr *e : stage.stored_coordinates()) *e = simplify(*e);
    for (Expr *e : stage.results()) *e = simplify(*e);
    for (Interval &range : stage.domain) range = {simplify(range.min), simplify(range.max)};
}

} // namespace heddle::plan
