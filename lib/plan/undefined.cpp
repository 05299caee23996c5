#include "plan/undefined.h"

#include "arith/build.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::plan {

using namespace ir;

namespace {

bool is_partial(Expr e) {
    return e.op() == Op::Undef;
}

/// Where `e` is defined; it becomes its value there.
Expr strip(Expr &e) {
    if (!is_partial(e)) return e.arena().boolean(true);
    Expr defined = e[1];
    e = e[0];
    return defined;
}

} // namespace

Expr defined_where(Expr condition, Expr value) {
    condition = both(condition, strip(value));
    if (is_true(condition)) return value;
    if (is_false(condition)) value = zero_of(value.arena(), value.type());
    return opaque(value.arena(), Op::Undef, value.type(), {value, condition});
}

Expr strip_undefined(Op op, std::vector<Expr> &operands) {
    if (llvm::none_of(operands, is_partial)) return {};
    Expr defined = strip(operands[0]);
    if (op != Op::Select) {
        for (Expr &operand : operands) defined = both(defined, strip(operand));
        return defined;
    }
    Expr then_defined = strip(operands[1]), else_defined = strip(operands[2]), condition = operands[0];
    if (is_false(then_defined)) operands[1] = operands[2];
    if (is_false(else_defined)) operands[2] = operands[1];
    return both(defined, either(both(condition, then_defined), both(negate(condition), else_defined)));
}

bool drop_undefined_stores(Stage &stage, int func) {
    auto any_partial = [](const std::vector<Expr *> &list) {
        return llvm::any_of(list, [](const Expr *e) { return is_partial(*e); });
    };
    if (!any_partial(stage.results()) && !any_partial(stage.stored_coordinates())) return false;
    if (!stage.earlier_stores.empty())
        refuse(ErrorKind::Definition, stage.source->where,
               fmt::format("{} uses both undef() and scatter() or gather().", stage.name),
               "Store the old value where it is to be kept.");
    Arena &arena = stage.data_condition.arena();
    stage.reduction.reset();
    Expr stores = strip(stage.data_condition), any = arena.boolean(false);
    for (Expr &coordinate : stage.coordinates) stores = both(stores, strip(coordinate));
    std::vector<Expr> defined;
    for (Expr &value : stage.values) {
        defined.push_back(strip(value));
        any = either(any, defined.back());
    }
    for (auto [element, value] : llvm::enumerate(stage.values))
        if (defined[element] != any)
            value = select(defined[element], value, call(arena, func, int(element), value.type(), stage.coordinates));
    stage.data_condition = both(stage.data_condition, both(stores, any));
    return true;
}

} // namespace heddle::plan
