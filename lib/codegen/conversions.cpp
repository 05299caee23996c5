#include "codegen/operations.h"

#include <cmath>

namespace heddle::codegen {
namespace {

constexpr int64_t float_infinity = 0x7f800000;
/// The difference between the exponent biases of float32 and float16, in float32's exponent field.
constexpr int64_t half_rebias = (127 - 15) << 23;

Value *as_float(Builder &b, Value *bits) {
    return b.CreateBitCast(bits, shaped_like(bits, b.getFloatTy()));
}

Value *as_bits(Builder &b, Value *real) {
    return b.CreateBitCast(real, shaped_like(real, b.getIntNTy(bits_of(real))));
}

Value *absolute(Builder &b, Value *real) {
    return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, real);
}

/// bits >> count, rounded to nearest even.
Value *shift_rounding(Builder &b, Value *bits, int count) {
    Value *odd = b.CreateAnd(b.CreateLShr(bits, count), 1);
    return b.CreateLShr(b.CreateAdd(b.CreateAdd(bits, integer_like(bits, (1 << (count - 1)) - 1)), odd), count);
}

Value *widen_half_in_software(Builder &b, Value *half) {
    Value *bits = b.resize(half, 32, false), *size = b.CreateAnd(bits, 0x7fff), *moved = b.CreateShl(size, 13);
    Value *count = b.CreateSIToFP(size, shaped_like(size, b.getFloatTy()));
    Value *denormal = as_bits(b, b.CreateFMul(count, real_like(count, 0x1p-24)));
    Value *result = b.CreateAdd(moved, integer_like(bits, half_rebias));
    result = b.CreateSelect(b.CreateICmpSLT(size, integer_like(bits, 0x400)), denormal, result);
    Value *not_finite = b.CreateOr(moved, float_infinity);
    result = b.CreateSelect(b.CreateICmpSGE(size, integer_like(bits, 0x7c00)), not_finite, result);
    return as_float(b, b.CreateOr(result, b.CreateShl(b.CreateAnd(bits, 0x8000), 16)));
}

Value *round_to_half_in_software(Builder &b, Value *real) {
    Value *bits = as_bits(b, real), *size = b.CreateAnd(bits, 0x7fffffff);
    Value *result = shift_rounding(b, b.CreateSub(size, integer_like(bits, half_rebias)), 13);
    // Adding 0.5 leaves a denormal's digits, rounded, at the bottom of the sum.
    Value *denormal = b.CreateAnd(as_bits(b, b.CreateFAdd(as_float(b, size), real_like(real, 0.5))), 0x7ff);
    result = b.CreateSelect(b.CreateICmpSLT(size, integer_like(bits, 0x38800000)), denormal, result);
    result = b.minimum(result, integer_like(bits, 0x7c00));
    result =
        b.CreateSelect(b.CreateICmpSGT(size, integer_like(bits, float_infinity)), integer_like(bits, 0x7e00), result);
    return b.resize(b.CreateOr(result, b.CreateAnd(b.CreateLShr(bits, 16), 0x8000)), 16);
}

/// To float32, truncating and setting the last bit if that lost anything, so that rounding again is rounding once.
Value *round_to_odd(Builder &b, Value *wide) {
    Value *nearest = b.CreateFPTrunc(wide, shaped_like(wide, b.getFloatTy()));
    Value *back = absolute(b, b.CreateFPExt(nearest, wide->getType())), *size = absolute(b, wide);
    Value *went_up = b.resize(b.CreateFCmpOGT(back, size), 32, false);
    Value *inexact = b.resize(b.CreateFCmpONE(back, size), 32, false);
    return as_float(b, b.CreateOr(b.CreateSub(as_bits(b, nearest), went_up), inexact));
}

/// Makes a 64-bit integer exact as a double, without changing how it rounds to a bfloat16.
Value *drop_low_digits(Builder &b, Value *x, bool is_signed) {
    Value *sticky = b.CreateShl(b.resize(b.CreateIsNotNull(b.CreateAnd(x, 0xfff)), 64, false), 11);
    Value *coarse = b.CreateOr(b.CreateAnd(x, integer_like(x, ~int64_t{0xfff})), sticky);
    Value *size = is_signed ? b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, x, b.getFalse()) : x;
    return b.CreateSelect(b.CreateIsNull(b.CreateLShr(size, 53)), x, coarse);
}

Value *integer_to_float(Builder &b, Expr from, ir::Type to, Value *x) {
    bool is_signed = from.type().is_signed();
    if (bits_of(x) >= 32 && from->range.fits(ir::int32_type)) {
        x = b.resize(x, 32);
        is_signed = true;
    }
    auto convert = [&](llvm::Type *real) {
        return is_signed ? b.CreateSIToFP(x, shaped_like(x, real)) : b.CreateUIToFP(x, shaped_like(x, real));
    };
    if (to.bits > 16) return convert(b.register_type(to));
    // An integer that float32 must round is past float16's range anyway.
    if (to.code == ir::TypeCode::Float || bits_of(x) <= 16) return to_held(b, to, convert(b.getFloatTy()));
    if (bits_of(x) == 64) x = drop_low_digits(b, x, is_signed);
    return to_held(b, to, round_to_odd(b, convert(b.getDoubleTy())));
}

/// What clamping by constants shows of a float.
struct FloatBounds {
    double low = -INFINITY, high = INFINITY;
    bool may_be_nan = true;
};

FloatBounds float_bounds(Expr e, int depth = 4) {
    if (is_const(e) && !std::isnan(e->float_value())) return {e->float_value(), e->float_value(), false};
    if (depth == 0) return {};
    if (e.op() == Op::Floor || e.op() == Op::Ceil || e.op() == Op::Round || e.op() == Op::Trunc) {
        const FloatBounds x = float_bounds(e[0], depth - 1);
        return {std::floor(x.low), std::ceil(x.high), x.may_be_nan};
    }
    if (e.op() != Op::Min && e.op() != Op::Max) return {};
    // Where either operand is NaN, the result is the second.
    const FloatBounds x = float_bounds(e[0], depth - 1), y = float_bounds(e[1], depth - 1);
    const bool ordered = !x.may_be_nan;
    if (e.op() == Op::Min) return {std::min(x.low, y.low), ordered ? std::min(x.high, y.high) : y.high, y.may_be_nan};
    return {ordered ? std::max(x.low, y.low) : y.low, std::max(x.high, y.high), y.may_be_nan};
}

Value *float_to_integer(Builder &b, Expr e, Value *x) {
    const ir::Type to = e.type();
    if (to.is_bool()) return b.CreateFCmpUNE(x, real_like(x, 0));
    llvm::Type *type = shaped_like(x, b.register_type(to));
    const bool is_signed = to.is_signed();
    auto truncate = [&](Value *real) {
        if (!b.traits.x86 || !lanes_of(x) || to.bits >= 32) {
            return is_signed ? b.CreateFPToSI(real, type) : b.CreateFPToUI(real, type);
        }
        // The saturating packs are the quickest way to narrow.
        Value *wide = b.CreateFPToSI(real, shaped_like(x, b.getInt32Ty()));
        return b.CreateTrunc(saturate(b, ir::int32_type, to, wide), type);
    };

    const double past_max = std::ldexp(1, to.bits - is_signed), min = is_signed ? -past_max : 0;
    const FloatBounds known = float_bounds(e[0]);
    const bool may_underflow = known.may_be_nan || known.low < min, may_overflow = known.high >= past_max;
    if (!may_underflow && !may_overflow) return truncate(x);
    if (b.traits.fast_math && !e->strict) return b.traits.gpu ? truncate(x) : b.CreateFreeze(truncate(x));
    if (!b.traits.x86) {
        const auto id = is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
        return b.CreateIntrinsic(id, {type, x->getType()}, {x});
    }

    // LLVM would take a saturating conversion apart into scalars here.
    Value *clamped = x;
    Value *floor = real_like(x, is_signed ? min : -0.5); // With a bound of 0, it would not select one instruction.
    if (may_underflow) clamped = b.CreateSelect(b.CreateFCmpOGT(x, floor), x, floor);
    Value *result = nullptr;
    if (!may_overflow) {
        result = truncate(clamped);
    } else if (to.bits < x->getType()->getScalarType()->getFPMantissaWidth()) {
        Value *max = real_like(x, past_max - 1);
        result = truncate(b.CreateSelect(b.CreateFCmpOLT(clamped, max), clamped, max));
    } else {
        const auto max = is_signed ? llvm::APInt::getSignedMaxValue(to.bits) : llvm::APInt::getMaxValue(to.bits);
        result = truncate(clamped);
        result = b.CreateSelect(b.CreateFCmpOGE(x, real_like(x, past_max)), llvm::ConstantInt::get(type, max), result);
    }
    if (!is_signed || !known.may_be_nan) return result;
    return b.CreateSelect(b.CreateFCmpORD(x, x), result, integer(type, 0));
}

} // namespace

Value *saturate(Builder &b, ir::Type from, ir::Type to, Value *x) {
    const int from_digits = bits_of(x) - from.is_signed(), to_digits = to.bits - to.is_signed();
    if (from.is_signed() && !to.is_signed()) x = b.maximum(x, integer_like(x, 0));
    if (to_digits >= from_digits) return x;
    const auto max = static_cast<int64_t>((uint64_t{1} << to_digits) - 1);
    if (from.is_signed() && to.is_signed()) x = b.maximum(x, integer_like(x, -max - 1));
    return b.minimum(x, integer_like(x, max), from.is_signed());
}

Value *to_computed(Builder &b, ir::Type type, Value *held) {
    if (type.bits != 16) return held;
    if (type.code == ir::TypeCode::BFloat) return as_float(b, b.CreateShl(b.resize(held, 32, false), 16));
    if (!b.traits.half_conversions) return widen_half_in_software(b, held);
    return b.CreateFPExt(b.CreateBitCast(held, shaped_like(held, b.getHalfTy())), shaped_like(held, b.getFloatTy()));
}

Value *to_held(Builder &b, ir::Type type, Value *computed) {
    if (type.bits != 16) return computed;
    if (type.code == ir::TypeCode::Float) {
        if (!b.traits.half_conversions) return round_to_half_in_software(b, computed);
        return as_bits(b, b.CreateFPTrunc(computed, shaped_like(computed, b.getHalfTy())));
    }
    if (b.traits.bfloat_rounding) return as_bits(b, b.CreateFPTrunc(computed, shaped_like(computed, b.getBFloatTy())));
    Value *bits = as_bits(b, computed), *rounded = shift_rounding(b, bits, 16);
    Value *quiet = b.CreateOr(b.CreateLShr(bits, 16), 0x40);
    return b.resize(b.CreateSelect(b.CreateFCmpUNO(computed, computed), quiet, rounded), 16);
}

Value *conversion(Builder &b, Expr e, Value *x) {
    const ir::Type from = e[0].type(), to = e.type();
    if (e.op() == Op::Reinterpret) return b.CreateBitCast(x, shaped_like(x, b.register_type(to)));
    if (!from.is_float()) {
        if (to.is_float()) return integer_to_float(b, e[0], to, x);
        if (e.op() == Op::SaturatingCast) x = saturate(b, from, to, x);
        return b.resize(x, to.bits, from.is_signed());
    }
    x = to_computed(b, from, x);
    if (!to.is_float()) return float_to_integer(b, e, x);
    if (to.bits == 16) return to_held(b, to, from.bits == 64 ? round_to_odd(b, x) : x);
    return b.CreateFPCast(x, shaped_like(x, b.register_type(to)));
}

llvm::Constant *constant(Builder &b, Expr e) {
    const ir::Type type = e.type();
    if (!type.is_float()) return integer(b.register_type(type), e->value);
    if (type.bits > 16) return llvm::ConstantFP::get(b.register_type(type), e->float_value());
    llvm::APFloat value(e->float_value());
    bool inexact = false;
    value.convert(type.code == ir::TypeCode::Float ? llvm::APFloat::IEEEhalf() : llvm::APFloat::BFloat(),
                  llvm::APFloat::rmNearestTiesToEven, &inexact);
    return b.getInt(value.bitcastToAPInt());
}

} // namespace heddle::codegen
