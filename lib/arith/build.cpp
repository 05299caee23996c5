#include "arith/build.h"

#include "arith/fold.h"
#include "arith/index_ops.h"
#include "arith/linear.h"
#include "arith/rules.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::ir {
namespace {

bool is_comparison(Op op) {
    return op == Op::Eq || op == Op::Lt || op == Op::Le;
}

bool commutes(Op op, Type type) {
    if (op == Op::Min || op == Op::Max) return type.is_integer();
    return op == Op::Add || op == Op::Mul || op == Op::Eq || op == Op::And || op == Op::Or || op == Op::Xor;
}

Type result_type(Op op, llvm::ArrayRef<Expr> operands) {
    if (is_comparison(op)) return bool_type;
    Type type = operands[op == Op::Select ? 1 : 0].type();
    if ((op == Op::Abs || op == Op::AbsDiff) && type.code == TypeCode::Int) type.code = TypeCode::UInt;
    return type;
}

Expr finish(const Node &key) {
    Arena &arena = key.operands[0].arena();
    if (llvm::all_of(key.operands, [](Expr e) { return is_const(e); }))
        if (Expr value = fold(key.op, key.type, key.operands)) return value;
    Expr e = arena.intern(key);
    return e.type().is_integer() && e->range.min == e->range.max ? arena.integer(e.type(), e->range.min) : e;
}

Expr decide_by_range(Op op, Expr a, Expr b) {
    if (!a.type().is_integer() || !a->range.bounded() || !b->range.bounded()) return {};
    Range x = a->range, y = b->range;
    Arena &arena = a.arena();
    switch (op) {
    case Op::Min: return x.max <= y.min ? a : y.max <= x.min ? b : Expr();
    case Op::Max: return x.max <= y.min ? b : y.max <= x.min ? a : Expr();
    case Op::Eq: return x.max < y.min || y.max < x.min ? arena.boolean(false) : Expr();
    case Op::Lt: return x.max < y.min || y.max <= x.min ? arena.boolean(x.max < y.min) : Expr();
    case Op::Le: return x.max <= y.min || y.max < x.min ? arena.boolean(x.max <= y.min) : Expr();
    default: return {};
    }
}

bool is_narrowed_index(Expr e) {
    return e.type() == int32_type && (is_const(e) || (e.op() == Op::Cast && e[0].type().is_index()));
}

/// An int32 operation on coordinates that cannot overflow is done on indices, where more is known.
Expr lift_to_index(Op op, Expr a, Expr b) {
    if (!is_narrowed_index(a) || !is_narrowed_index(b)) return {};
    bool by_constant = (op == Op::Div || op == Op::Mod) && is_const(b) && b->value > 0;
    if (!by_constant && !is_comparison(op) && op != Op::Min && op != Op::Max) return {};
    Expr result = build_index(op, cast(index_type, a), cast(index_type, b));
    return is_comparison(op) ? result : cast(int32_type, result);
}

} // namespace

Expr constant_like(Expr e, int64_t value) {
    return e.type().is_float() ? e.arena().real(e.type(), double(value)) : e.arena().integer(e.type(), value);
}

Expr build(Op op, llvm::ArrayRef<Expr> given, bool strict) {
    Type type = result_type(op, given);
    if (op == Op::Select && is_const(given[0])) return given[is_true(given[0]) ? 1 : 2];
    if (given.size() == 2 && given[0].type().is_index()) return build_index(op, given[0], given[1]);
    if (op == Op::Not && given[0].op() == Op::Le && given[0][0].type().is_index()) return le(1, given[0][0]);
    if (op == Op::Abs && given[0].type().code == TypeCode::UInt) return given[0];

    llvm::SmallVector<Expr, 3> operands(given);
    if (commutes(op, given[0].type()) && is_const(given[0])) std::swap(operands[0], operands[1]);
    if (llvm::all_of(given, [](Expr e) { return is_const(e); }))
        if (Expr value = fold(op, type, given)) return value;
    if (operands.size() == 2) {
        if (Expr decided = decide_by_range(op, operands[0], operands[1])) return decided;
        if (Expr lifted = lift_to_index(op, operands[0], operands[1])) return lifted;
    }
    if (Expr rewritten = apply_rules(op, type, operands)) return rewritten;
    if (op == Op::Select && type.is_index()) return select_index(operands[0], operands[1], operands[2]);
    strict &= operands.back().type().is_float() && op != Op::Select;
    return finish({.op = op, .type = type, .strict = strict, .operands = operands});
}

Expr convert(Op op, Type type, Expr value) {
    Type from = value.type();
    if (from == type) return value;
    bool integers = from.is_integer() && type.is_integer();
    if (op == Op::SaturatingCast && (!integers || value->range.fits(type))) op = Op::Cast;
    if (op == Op::Reinterpret && integers) op = Op::Cast;
    if (op == Op::Cast && integers && value.op() == Op::Cast && value[0].type().is_integer()) {
        Expr inner = value[0];
        bool inner_keeps_value = inner->range.fits(from) || (is_narrowed_index(value) && type.is_index());
        // A cast from index to int32 claims that the value fits, so it must not arise from one that wraps.
        bool would_claim = inner.type().is_index() && type == int32_type && !inner->range.fits(type);
        if ((inner_keeps_value || (type.bits <= from.bits && !type.is_index())) && !would_claim)
            return cast(type, inner);
    }
    return finish({.op = op, .type = type, .operands = value});
}

Expr call(Arena &arena, int callee, int element, Type type, llvm::ArrayRef<Expr> coordinates) {
    return arena.intern({.op = Op::Call, .type = type, .value = element, .callee = callee, .operands = coordinates});
}

Expr load(const Buffer *buffer, Expr offset, Expr mask) {
    Arena &arena = offset.arena();
    if (mask && is_false(mask)) return zero_of(arena, buffer->type);
    llvm::SmallVector<Expr, 2> operands{offset};
    if (mask && !is_true(mask)) operands.push_back(mask);
    return arena.intern({.op = Op::Load, .type = buffer->type, .buffer = buffer, .operands = operands});
}

Expr shuffle(Expr value, Expr lane, int group_size) {
    if (is_const(value) || group_size == 1) return value;
    return value.arena().intern(
        {.op = Op::Shuffle, .type = value.type(), .value = group_size, .operands = {value, lane}});
}

Expr opaque(Arena &arena, Op op, Type type, llvm::ArrayRef<Expr> operands, int64_t value) {
    return arena.intern({.op = op, .type = type, .value = value, .operands = operands});
}

Expr zero_of(Arena &arena, Type type) {
    return type.is_float() ? arena.real(type, 0) : arena.integer(type, 0);
}

Expr rebuild(Expr original, llvm::ArrayRef<Expr> operands) {
    if (operands == original->operands) return original;
    switch (original.op()) {
    case Op::Sum: {
        Linear sum;
        sum.constant = original->value;
        for (size_t i = 0; i < operands.size(); i++) sum.add(Linear(operands[i]), original->coefficients[i]);
        return sum.to_expr(original.arena());
    }
    case Op::Cast:
    case Op::SaturatingCast:
    case Op::Reinterpret: return convert(original.op(), original.type(), operands[0]);
    case Op::Call: return call(original.arena(), original->callee, int(original->value), original.type(), operands);
    case Op::Load: return load(original->buffer, operands[0], operands.size() > 1 ? operands[1] : Expr());
    case Op::Shuffle: return shuffle(operands[0], operands[1], int(original->value));
    case Op::Extern:
    case Op::Print:
    case Op::Require:
    case Op::Undef:
    case Op::Query:
    case Op::Answer: return opaque(original.arena(), original.op(), original.type(), operands, original->value);
    default: return build(original.op(), operands, original->strict);
    }
}

} // namespace heddle::ir
