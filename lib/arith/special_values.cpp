#include "arith/special_values.h"

#include "arith/build.h"
#include "ir/walk.h"

#include <llvm/ADT/DenseMap.h>

#include <cmath>

namespace heddle::ir {
namespace {

bool follows_operands(Expr e) {
    switch (e.op()) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::Abs:
    case Op::Min:
    case Op::Max:
    case Op::Select:
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Trunc:
    case Op::Sin:
    case Op::Cos:
    case Op::Tanh:
    case Op::Erf: return true;
    case Op::Div: return is_ordinary_constant(e[1]);
    case Op::Cast: return e.type().bits >= 32;
    default: return false;
    }
}

Expr is_ordinary(Expr root, bool allows_nan) {
    llvm::SmallDenseMap<Expr, Expr, 16> found;
    Arena &arena = root.arena();
    auto condition_of = [&](Expr e) {
        if (!e.type().is_float()) return arena.boolean(true);
        if (follows_operands(e)) return found.at(e);
        Expr size = build(Op::Abs, e), infinity = arena.real(e.type(), INFINITY);
        return allows_nan ? negate(eq(size, infinity)) : lt(size, infinity);
    };
    auto from_operands = [&](Expr e) {
        if (e.op() == Op::Select) return select(e[0], condition_of(e[1]), condition_of(e[2]));
        Expr last = condition_of(e->operands.back());
        // A min or max passes on a NaN only from its second operand.
        return !allows_nan && (e.op() == Op::Min || e.op() == Op::Max) ? last : both(condition_of(e[0]), last);
    };
    post_order(
        root, [](Expr e) { return e.type().is_float() && follows_operands(e); },
        [&](Expr e) {
            Expr condition = from_operands(e);
            found[e] = condition;
        });
    return condition_of(root);
}

} // namespace

Expr never_infinite(Expr e) {
    return is_ordinary(e, true);
}

Expr never_nan(Expr e) {
    return is_ordinary(e, false);
}

bool is_ordinary_constant(Expr e) {
    return is_const(e) && std::isnormal(e->float_value());
}

} // namespace heddle::ir
