#include "plan/skipping.h"

#include "arith/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

/// A stage with more is a table or a sorting network, whose conditions would only grow the code.
constexpr int64_t max_selects = 32;

/// A likely condition marks a boundary, which whole regions seldom lie beyond.
bool is_switch(Expr e) {
    return e.op() == Op::Select && !e[0]->varies_in_time && e[0].op() != Op::Likely;
}

void find_conditions(Stage &stage, const Program &program) {
    std::vector<Expr> roots, nodes;
    for (const Expr *e : stage.results()) roots.push_back(*e);
    for (const Expr *e : stage.stored_coordinates()) roots.push_back(*e);
    post_order(roots, [](Expr e) { return e->varies_in_time; }, [&](Expr e) { nodes.push_back(e); });
    int64_t switches = llvm::count_if(nodes, is_switch);
    if (switches == 0 || switches > max_selects) return;

    Expr always = stage.data_condition.arena().boolean(true);
    llvm::DenseMap<Expr, Expr> needed;
    auto widen = [](Expr &known, Expr more) { known = known ? either(known, more) : more; };
    for (Expr root : roots) needed[root] = always;
    for (Expr e : llvm::reverse(nodes)) {
        // An extern function sees its arguments whether or not its result is used.
        Expr when = e.op() == Op::Extern ? always : needed.at(e);
        if (e.op() == Op::Call) widen(stage.needed_when[e->callee], when);
        for (size_t i = 0; i < e->operands.size(); i++) {
            if (!e[i]->varies_in_time) continue;
            widen(needed[e[i]], is_switch(e) ? both(when, i == 1 ? e[0] : negate(e[0])) : when);
        }
    }
    std::erase_if(stage.needed_when,
                  [&](const auto &entry) { return is_true(entry.second) || program.funcs[entry.first].is_input(); });
}

bool is_logical(Expr e) {
    return e.type().is_bool() && (e.op() == Op::And || e.op() == Op::Or || e.op() == Op::Not);
}

} // namespace

void find_conditional_uses(Program &program) {
    for (Func &func : program.funcs)
        for (Stage &stage : func.stages)
            if (!func.is_inlined) find_conditions(stage, program);
}

Expr may_hold(Expr condition, const Program &program, const Nest &nest, const Region &box) {
    SymbolIntervals intervals;
    size_t dimensions = nest.stage->coordinates.size();
    for (const auto &[i, range] : llvm::enumerate(box.dimensions))
        if (range.bounded())
            intervals[i < dimensions ? program.variables[i] : program.reduction_variables[i - dimensions]] = range;
    IntervalAnalysis analysis(intervals);

    struct Outcomes {
        Expr may_hold, may_fail;
    };
    Expr yes = condition.arena().boolean(true);
    llvm::DenseMap<Expr, Outcomes> known;
    auto of = [&](Expr e) -> Outcomes {
        if (is_logical(e)) return known.at(e);
        if (llvm::none_of(e->free_symbols, [&](const Symbol *s) { return intervals.contains(s); }))
            return {e, negate(e)};
        if ((e.op() != Op::Le && e.op() != Op::Eq) || !e[0].type().is_index()) return {yes, yes};
        Interval range = analysis(e[0]);
        if (!range.bounded()) return {yes, yes};
        if (e.op() == Op::Le) return {le(range.min, 0), lt(0, range.max)};
        return {both(le(range.min, 0), le(0, range.max)), either(lt(range.min, 0), lt(0, range.max))};
    };
    post_order(condition, is_logical, [&](Expr e) {
        Outcomes a = of(e[0]), b = of(e->operands.back());
        known[e] = e.op() == Op::Not   ? Outcomes{a.may_fail, a.may_hold}
                   : e.op() == Op::And ? Outcomes{both(a.may_hold, b.may_hold), either(a.may_fail, b.may_fail)}
                                       : Outcomes{either(a.may_hold, b.may_hold), both(a.may_fail, b.may_fail)};
    });
    return of(condition).may_hold;
}

} // namespace heddle::plan
