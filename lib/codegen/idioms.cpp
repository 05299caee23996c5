#include "codegen/idioms.h"

#include "arith/build.h"
#include "codegen/held_values.h"
#include "codegen/integer_forms.h"
#include "codegen/lane_instructions.h"
#include "codegen/memory.h"
#include "codegen/values.h"

#include <llvm/Analysis/VectorUtils.h>

namespace heddle::codegen {
namespace {

using ir::Type;
using ir::TypeCode;

/// `value`, which is a `type`, in the type of `e`.
Value *result(Context &cx, Expr e, Value *value, Type type) {
    return value ? cx.b.resize(value, e.type().bits, type.is_signed()) : nullptr;
}

Value *saturating_sum(Context &cx, Expr sum, Type type) {
    bool adds = is_exact(sum, Op::Add);
    if (!adds && !is_exact(sum, Op::Sub)) return nullptr;
    Expr second = sum[1];
    if (is_const(second) && second->range.max < 0 && !type.is_signed()) {
        second = ir::constant_like(second, -second->value);
        adds = !adds;
    }
    if (!is_held_in(cx, sum[0], type) || !is_held_in(cx, second, type)) return nullptr;
    const auto instruction = type.is_signed() ? (adds ? llvm::Intrinsic::sadd_sat : llvm::Intrinsic::ssub_sat)
                                              : (adds ? llvm::Intrinsic::uadd_sat : llvm::Intrinsic::usub_sat);
    Value *first = held_as(cx, sum[0], type);
    return cx.b.CreateBinaryIntrinsic(instruction, first, held_as(cx, second, type));
}

/// The product of two signed fractions of the width of `type`.
Value *product_of_fractions(Context &cx, Expr e, Type type, Overflow overflow) {
    const std::optional<RightShift> shift = as_right_shift(e);
    if (!shift || shift->count != type.bits - 1 || !type.is_signed() || !is_exact(shift->value, Op::Mul))
        return nullptr;
    const Expr product = shift->value;
    if (!is_held_in(cx, product[0], type) || !is_held_in(cx, product[1], type)) return nullptr;
    Value *first = held_as(cx, product[0], type);
    return fraction_product(cx.b, first, held_as(cx, product[1], type), shift->rounds, overflow);
}

Value *saturated(Context &cx, Expr e) {
    const std::optional<Saturation> found = as_saturation(e);
    if (!found) return nullptr;
    const auto [value, type] = *found;
    if (Value *sum = saturating_sum(cx, value, type)) return result(cx, e, sum, type);
    if (Value *product = product_of_fractions(cx, value, type, Overflow::Saturates))
        return result(cx, e, product, type);
    // A pack pays only if the result stays narrow.
    if (e.type().bits != type.bits) return nullptr;
    const Type held = holding_type(cx, value, type.bits, value.type().bits).value_or(value.type());
    return saturating_narrow(cx.b, held_as(cx, value, held), held, type);
}

/// The form that LLVM knows as NEON's rshrn. If the addition wraps, it changes no bit that is kept.
Value *rounded_and_truncated(Context &cx, Expr e, Expr wide) {
    const int bits = e.type().bits;
    const std::optional<RightShift> shift = as_right_shift(wide);
    if (!shift || !shift->rounds || shift->count > bits || shift->count == 1) return nullptr;
    const std::optional<Type> type = holding_type(cx, shift->value, bits, 2 * bits);
    if (!type || type->bits == bits) return nullptr;
    Value *x = held_as(cx, shift->value, *type),
          *sum = cx.b.CreateAdd(x, integer_like(x, int64_t{1} << (shift->count - 1)));
    return cx.b.resize(cx.b.CreateLShr(sum, shift->count), bits);
}

Value *truncated(Context &cx, Expr e) {
    if (!is_plain_integer(e[0].type()) || e.type().bits >= e[0].type().bits) return nullptr;
    const Expr wide = unwrapped(e[0]);
    const Type fraction{TypeCode::Int, e.type().bits};
    const Overflow overflow = wide->range.fits(fraction) ? Overflow::Impossible : Overflow::Wraps;
    if (Value *product = product_of_fractions(cx, wide, fraction, overflow)) return product;
    if (!cx.b.traits.x86) return rounded_and_truncated(cx, e, wide);
    // Knowing that nothing is lost spares x86 a mask before its pack. A range need not hold in a masked lane.
    if (cx.mask || !e->varies_in_time || !wide->range.fits(e.type())) return nullptr;
    Value *held = held_as(cx, wide, holding_type(cx, wide, e.type().bits, wide.type().bits).value_or(wide.type()));
    return cx.b.CreateTrunc(held, shaped_like(held, cx.b.register_type(e.type())), "", !e.type().is_signed(),
                            e.type().is_signed());
}

Value *shifted(Context &cx, Expr e) {
    const std::optional<RightShift> shift = as_right_shift(e);
    if (!shift) return nullptr;
    const auto [value, count, rounds] = *shift;
    if (const Type fraction{TypeCode::Int, static_cast<uint8_t>(count + 1)};
        (count == 15 || count == 31) && e->range.fits(fraction)) {
        if (Value *product = product_of_fractions(cx, e, fraction, Overflow::Impossible)) {
            return result(cx, e, product, fraction);
        }
    }
    if (count == 1 && !rounds && is_exact(value, Op::Sub)) {
        const std::optional<Type> type = holding_type(cx, value->operands, 8, value.type().bits / 2);
        if (!type) return nullptr;
        Value *first = held_as(cx, value[0], *type);
        return result(cx, e, halving_difference(cx.b, first, held_as(cx, value[1], *type), type->is_signed()),
                      ir::int32_type);
    }
    // LLVM finds the averages.
    if (!rounds || (count == 1 && value.op() == Op::Add)) return nullptr;
    const std::optional<Type> type = holding_type(cx, value, 8, e.type().bits);
    if (!type || count > type->bits || (cx.b.traits.x86 && e[0]->range.fits(*type))) return nullptr;
    return result(cx, e, rounding_shift(cx.b, held_as(cx, value, *type), count, type->is_signed()), *type);
}

Value *shifted_by_variable(Context &cx, Expr e) {
    if (cx.b.traits.x86 || !is_variable_rounding_shift(e)) return nullptr;
    Builder &b = cx.b;
    const Expr value = e[0][0], count = e[0][1];
    // The instruction sees one signed byte, and all counts past the width mean the same.
    Value *counts = evaluate_lanes(cx, count), *most = integer_like(counts, e.type().bits + 1);
    counts = b.minimum(counts, most, count.type().is_signed());
    if (count.type().is_signed()) counts = b.maximum(counts, b.CreateNeg(most));
    return rounding_shift_left(b, evaluate_lanes(cx, value), b.CreateNeg(counts), e.type().is_signed());
}

/// The same operation in a narrower type.
Value *narrowed(Context &cx, Expr e) {
    const llvm::ArrayRef<Expr> values = e->operands.drop_front(e.op() == Op::Select ? 1 : 0);
    const bool shifts = e.op() == Op::Shl || e.op() == Op::Shr;
    if (!is_plain_integer(values[0].type()) || (shifts && !is_const(e[1]))) return nullptr;
    // x86 can do none of these on bytes.
    const bool needs_words = cx.b.traits.x86 && (shifts || e.op() == Op::Mul || e.op() == Op::Div || e.op() == Op::Mod);
    const bool is_magnitude = e.op() == Op::Abs || e.op() == Op::AbsDiff;
    const std::optional<Type> type = holding_type(cx, values, needs_words ? 16 : 8, values[0].type().bits / 2,
                                                  is_magnitude ? ir::Range{0, 0} : e->range);
    if (!type) return nullptr;
    llvm::SmallVector<Expr, 3> operands(e->operands.drop_back(values.size()));
    for (Expr value : values) operands.push_back(ir::cast(*type, value));
    const Expr narrow = ir::build(e.op(), operands);
    return result(cx, e, evaluate_lanes(cx, narrow), narrow.type());
}

/// Lanes of `first` and `second` in turn, as int16.
Value *interleaved(Context &cx, Expr first, Expr second) {
    first = unwrapped(first);
    if (Value *pairs = load_pairs(cx, first, unwrapped(second)))
        return cx.b.resize(pairs, 16, first.type().is_signed());
    Value *even = held_as(cx, first, int16_type);
    return cx.b.CreateShuffleVector(even, held_as(cx, second, int16_type),
                                    llvm::createInterleaveMask(cx.shape.lanes, 2));
}

/// Two terms of the sum `e` by one instruction: neighbours in memory, or products.
Value *sum_of_two(Context &cx, Expr e, Expr first, Expr second) {
    first = unwrapped(first);
    second = unwrapped(second);
    if (first.type().bits < e.type().bits && has_pair_sums(cx.b.traits, first.type())) {
        if (Value *pairs = load_pairs(cx, first, second)) {
            return result(cx, e, pair_sums(cx.b, pairs, first.type().is_signed()), first.type());
        }
    }
    if (!cx.b.traits.x86 || e.type().bits != 32 || e->range.max - e->range.min <= UINT16_MAX ||
        !is_short_product(cx, first) || !is_short_product(cx, second)) {
        return nullptr;
    }
    Value *left = interleaved(cx, first[0], second[0]);
    return pair_products(cx.b, left, interleaved(cx, first[1], second[1]));
}

Value *summed(Context &cx, Expr e) {
    if (Value *sum = sum_of_two(cx, e, e[0], e[1])) return sum;
    if (Value *narrow = narrowed(cx, e)) return narrow;
    if (Value *rounded = shifted_by_variable(cx, e)) return rounded;
    Value *sum = e[0].op() == Op::Add ? sum_of_two(cx, e, e[0][1], e[1]) : nullptr;
    return sum ? cx.b.CreateAdd(evaluate_lanes(cx, e[0][0]), sum) : nullptr;
}

} // namespace

Value *compute_idiom(Context &cx, Expr e) {
    if (cx.b.traits.gpu) return nullptr;
    if (e.op() == Op::Eq || e.op() == Op::Lt || e.op() == Op::Le) return narrowed(cx, e);
    if (!is_plain_integer(e.type())) return nullptr;
    Value *value = nullptr;
    switch (e.op()) {
    case Op::SaturatingCast: return saturated(cx, e);
    case Op::Cast: value = saturated(cx, e); return value ? value : truncated(cx, e);
    case Op::Abs:
        if (const Expr distance = as_distance(e); distance != e) value = held_as(cx, distance, e.type());
        break;
    case Op::Add: return summed(cx, e);
    case Op::Min:
    case Op::Max: value = saturated(cx, e); break;
    case Op::Div:
    case Op::Shr: value = shifted(cx, e); break;
    case Op::Sub:
    case Op::Mul:
    case Op::Mod:
    case Op::Shl:
    case Op::AbsDiff:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Select: break;
    default: return nullptr;
    }
    return value ? value : narrowed(cx, e);
}

} // namespace heddle::codegen
