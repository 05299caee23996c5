#include "codegen/integer_forms.h"

#include "arith/build.h"

#include <bit>

namespace heddle::codegen {

using ir::Expr;
using ir::Op;
using ir::Range;

namespace {

/// The bounds that `e` puts on its first operand, if that is all that it does.
std::optional<Range> limits_of(Expr e) {
    if (e->operands.empty() || !is_plain_integer(e[0].type())) return std::nullopt;
    if (e.op() == Op::SaturatingCast) return Range::of(e.type());
    if ((e.op() != Op::Min && e.op() != Op::Max) || !is_const(e[1]) || !e[1]->range.bounded()) return std::nullopt;
    return e.op() == Op::Min ? Range{.max = e[1]->value} : Range{.min = e[1]->value};
}

} // namespace

bool is_plain_integer(ir::Type type) {
    return type.is_integer() && !type.is_bool() && !type.is_index();
}

Expr unwrapped(Expr e) {
    while (e.op() == Op::Cast && is_plain_integer(e[0].type()) && e[0]->range.fits(e.type())) e = e[0];
    return e;
}

bool is_exact(Expr e, Op op) {
    if (e.op() != op) return false;
    const Range a = e[0]->range, b = e[1]->range;
    return (op == Op::Mul ? a * b : a + (op == Op::Add ? b : b * Range{-1, -1})).fits(e.type());
}

Expr as_distance(Expr e) {
    if (e.op() != Op::Abs || !is_exact(unwrapped(e[0]), Op::Sub)) return e;
    return ir::build(Op::AbsDiff, unwrapped(e[0])->operands);
}

std::optional<RightShift> as_right_shift(Expr e) {
    if ((e.op() != Op::Shr && e.op() != Op::Div) || !is_const(e[1]) || e[1]->value < 1) return std::nullopt;
    const auto amount = static_cast<uint64_t>(e[1]->value);
    if (e.op() == Op::Div ? amount == 1 || !std::has_single_bit(amount) : amount >= e.type().bits) return std::nullopt;
    const int count = e.op() == Op::Div ? std::countr_zero(amount) : static_cast<int>(amount);
    const Expr value = unwrapped(e[0]);
    const bool rounds = is_exact(value, Op::Add) && is_const(value[1], int64_t{1} << (count - 1));
    return RightShift{rounds ? unwrapped(value[0]) : value, count, rounds};
}

std::optional<Saturation> as_saturation(Expr e) {
    constexpr int longest_chain = 4;
    Range limits;
    Expr value = unwrapped(e);
    for (int depth = 0; depth < longest_chain; depth++) {
        const std::optional<Range> inner = limits_of(value);
        if (!inner) break;
        limits = intersect(limits, *inner);
        value = unwrapped(value[0]);
    }
    const Range reached = intersect(limits, value->range);
    if (!value->range.bounded() || reached.min > reached.max) return std::nullopt;
    for (uint8_t bits = 8; bits < value.type().bits; bits *= 2) {
        for (const ir::Type type : {ir::Type{ir::TypeCode::UInt, bits}, ir::Type{ir::TypeCode::Int, bits}}) {
            const Range saturated = intersect(Range::of(type), value->range);
            if (saturated.min == reached.min && saturated.max == reached.max && !value->range.fits(type)) {
                return Saturation{value, type};
            }
        }
    }
    return std::nullopt;
}

bool is_variable_rounding_shift(Expr e) {
    if (e.op() != Op::Add || e[0].op() != Op::Shr || (e[1].op() != Op::Select && e[1].op() != Op::And)) return false;
    const Expr value = e[0][0], count = e[0][1], one = ir::constant_like(count, 1);
    const Expr one_short = ir::build(Op::Shr, {value, ir::build(Op::Sub, {ir::build(Op::Max, {count, one}), one})});
    const Expr drops = ir::build(Op::Lt, {ir::constant_like(count, 0), count});
    const Expr last_dropped = ir::build(Op::And, {one_short, ir::constant_like(value, 1)});
    if (e[1] == ir::build(Op::Select, {drops, last_dropped, ir::constant_like(value, 0)})) return true;
    // An int32 that is not read from memory is compared as an index.
    return e[1].op() == Op::Select && e[1][1] == last_dropped && is_const(e[1][2], 0) &&
           e[1][0] == ir::lt(e.arena().index(0), ir::cast(ir::index_type, count));
}

} // namespace heddle::codegen
