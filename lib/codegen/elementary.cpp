// exp, log and pow, and the arithmetic that the other functions share.
#include "codegen/elementary.h"

#include <cmath>
#include <numbers>

namespace heddle::codegen {
namespace {

/// ln 2 in two parts, the first so short that its product with any exponent is exact.
constexpr double ln2_high = 0x1.62ep-1, ln2_low = std::numbers::ln2 - ln2_high;
constexpr int fraction_bits = 23, exponent_bias = 127;

constexpr int double_fraction_bits = 52, double_exponent_bias = 1023;

/// Of a positive, normal float64, to about 2^-40. The method is inline_log's.
Value *wide_log2(Builder &b, Value *x) {
    llvm::Type *integers = shaped_like(x, b.getInt64Ty());
    Value *root_half = b.CreateBitCast(real_like(x, std::numbers::sqrt2 / 2), integers);
    Value *bits = b.CreateSub(b.CreateBitCast(x, integers), root_half);
    Value *high_half = b.CreateTrunc(b.CreateLShr(bits, 32), shaped_like(x, b.getInt32Ty()));
    Value *n = b.CreateSIToFP(b.CreateAShr(high_half, double_fraction_bits - 32), x->getType());
    Value *fraction = b.CreateAnd(bits, (uint64_t{1} << double_fraction_bits) - 1);
    Value *mantissa = b.CreateBitCast(b.CreateAdd(fraction, root_half), x->getType());
    Value *s = b.CreateFDiv(b.CreateFSub(mantissa, real_like(x, 1)), b.CreateFAdd(mantissa, real_like(x, 1)));
    Value *series = polynomial(b, b.CreateFMul(s, s), {2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2});
    return multiply_add(b, b.CreateFMul(s, real_like(x, std::numbers::log2e)), series, n);
}

/// Of a float64 that is NaN or within a thousand of 0, to about 2^-36. The method is inline_exp's.
Value *wide_exp2(Builder &b, Value *x) {
    Value *rounder = real_like(x, 0x1.8p52 + double_exponent_bias), *shifted = b.CreateFAdd(x, rounder);
    Value *r = b.CreateFMul(b.CreateFSub(x, b.CreateFSub(shifted, rounder)), real_like(x, std::numbers::ln2));
    Value *series =
        polynomial(b, r, {1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1});
    Value *power = b.CreateShl(b.CreateBitCast(shifted, shaped_like(x, b.getInt64Ty())), double_fraction_bits);
    return b.CreateFMul(series, b.CreateBitCast(power, x->getType()));
}

/// A positive, finite float32 as 2^n * (1 + f), where 1 + f is within a factor of sqrt(2) of 1. Gives n and f.
std::pair<Value *, Value *> take_apart(Builder &b, Value *x) {
    llvm::Type *integers = shaped_like(x, b.getInt32Ty());
    Value *is_denormal = b.CreateFCmpOLT(x, real_like(x, 0x1p-126));
    Value *normal = b.CreateSelect(is_denormal, b.CreateFMul(x, real_like(x, 0x1p23)), x);
    Value *root_half = b.CreateBitCast(real_like(x, std::numbers::sqrt2 / 2), integers);
    Value *bits = b.CreateSub(b.CreateBitCast(normal, integers), root_half);
    Value *scaled_by = b.CreateSelect(is_denormal, integer(integers, 23), integer(integers, 0));
    Value *n = b.CreateSIToFP(b.CreateSub(b.CreateAShr(bits, fraction_bits), scaled_by), x->getType());
    Value *mantissa = b.CreateAdd(b.CreateAnd(bits, (1 << fraction_bits) - 1), root_half);
    return {n, b.CreateFSub(b.CreateBitCast(mantissa, x->getType()), real_like(x, 1))};
}

/// size^y = 2^(y * log2 size), in float64 so that a result that float32 can hold is exact.
Value *exact_power(Builder &b, Value *size, Value *y) {
    llvm::Type *wide = shaped_like(y, b.getDoubleTy());
    Value *exponent = b.CreateFMul(b.CreateFPExt(y, wide), wide_log2(b, b.CreateFPExt(size, wide)));
    Value *lowest = real_like(exponent, -200), *highest = real_like(exponent, 200);
    exponent = b.CreateSelect(b.CreateFCmpOGT(lowest, exponent), lowest, exponent);
    exponent = b.CreateSelect(b.CreateFCmpOLT(highest, exponent), highest, exponent);
    Value *result = b.CreateFPTrunc(wide_exp2(b, exponent), y->getType());

    Value *zero = real_like(y, 0), *one = real_like(y, 1);
    Value *is_ordinary = b.CreateAnd(b.CreateFCmpOLT(size, real_like(y, INFINITY)), b.CreateFCmpONE(size, zero));
    Value *at_extreme = b.CreateSelect(b.CreateFCmpOLT(y, zero), b.CreateFDiv(one, size), size);
    result = b.CreateSelect(b.CreateFCmpUNO(y, y), y, b.CreateSelect(is_ordinary, result, at_extreme));
    return b.CreateSelect(b.CreateOr(b.CreateFCmpOEQ(size, one), b.CreateFCmpOEQ(y, zero)), one, result);
}

/// In float32, so the error grows with the logarithm of the result. A result that would be denormal is 0.
Value *quick_power(Builder &b, Value *size, Value *y) {
    const auto [n, f] = take_apart(b, size);
    Value *series = polynomial(b, f,
                               {0.125804633, -0.206781119, 0.215492114, -0.239016145, 0.287952453, -0.360700518,
                                0.48090899, -0.721347392, 1.44269502});
    Value *exponent = b.CreateFMul(y, multiply_add(b, f, series, n));
    // At these limits, the power of two has the bits of 0 and of infinity.
    Value *lowest = real_like(y, -exponent_bias), *highest = real_like(y, exponent_bias + 1);
    exponent = b.CreateSelect(b.CreateFCmpOGT(exponent, lowest), exponent, lowest);
    exponent = b.CreateSelect(b.CreateFCmpOLT(exponent, highest), exponent, highest);
    Value *whole = b.CreateUnaryIntrinsic(llvm::Intrinsic::floor, exponent);
    Value *power = b.CreateFPToSI(whole, shaped_like(y, b.getInt32Ty()));
    power = b.CreateShl(b.CreateAdd(power, integer_like(power, exponent_bias)), fraction_bits);
    Value *rest = polynomial(b, b.CreateFSub(exponent, whole),
                             {0.00186695252, 0.00901748054, 0.0557995141, 0.240164593, 0.693151295, 1});
    Value *zero = real_like(y, 0), *result = b.CreateFMul(rest, b.CreateBitCast(power, y->getType()));
    return b.CreateSelect(b.CreateAnd(b.CreateFCmpOEQ(size, zero), b.CreateFCmpOGT(y, zero)), zero, result);
}

Value *inline_pow(Builder &b, Value *x, Value *y) {
    Value *size = absolute(b, x), *result = b.traits.fast_math ? quick_power(b, size, y) : exact_power(b, size, y);
    auto is_whole = [&](Value *v) { return b.CreateFCmpOEQ(b.CreateUnaryIntrinsic(llvm::Intrinsic::floor, v), v); };
    Value *is_odd = b.CreateAnd(is_whole(y), b.CreateNot(is_whole(b.CreateFMul(y, real_like(x, 0.5)))));
    result = b.CreateSelect(is_odd, b.CreateCopySign(result, x), result);
    Value *has_no_value = b.CreateAnd(
        {b.CreateFCmpOLT(x, real_like(x, 0)), b.CreateFCmpOLT(size, real_like(x, INFINITY)), b.CreateNot(is_whole(y))});
    return b.CreateSelect(has_no_value, real_like(x, NAN), result);
}

} // namespace

Value *multiply_add(Builder &b, Value *x, Value *y, Value *z) {
    if (!b.traits.fused_multiply_add) return b.CreateFAdd(b.CreateFMul(x, y), z);
    return b.CreateIntrinsic(llvm::Intrinsic::fma, {x->getType()}, {x, y, z});
}

Value *polynomial(Builder &b, Value *x, std::initializer_list<double> coefficients) {
    Value *sum = nullptr;
    for (const double coefficient : coefficients) {
        sum = sum ? multiply_add(b, sum, x, real_like(x, coefficient)) : real_like(x, coefficient);
    }
    return sum;
}

Value *odd_polynomial(Builder &b, Value *x, std::initializer_list<double> coefficients) {
    Value *square = b.CreateFMul(x, x), *cube = b.CreateFMul(x, square);
    return multiply_add(b, cube, polynomial(b, square, coefficients), x);
}

/// exp(x) = 2^n * exp(r), where |r| <= ln(2) / 2.
Value *inline_exp(Builder &b, Value *x, int scale) {
    llvm::Type *integers = shaped_like(x, b.getInt32Ty());
    // Past these the result is 0 or infinite anyway. NaN goes through.
    Value *lowest = real_like(x, -105), *highest = real_like(x, 90);
    x = b.CreateSelect(b.CreateFCmpOGT(lowest, x), lowest, x);
    x = b.CreateSelect(b.CreateFCmpOLT(highest, x), highest, x);

    // Adding this rounds to an integer, and leaves it in the low bits.
    Value *rounder = real_like(x, 0x1.8p23);
    Value *shifted = multiply_add(b, x, real_like(x, std::numbers::log2e), rounder),
          *n = b.CreateFSub(shifted, rounder);
    Value *r = multiply_add(b, n, real_like(x, -ln2_low), multiply_add(b, n, real_like(x, -ln2_high), x));
    Value *result = polynomial(b, r, {1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1});

    // In two factors, as 2^n itself may be out of range.
    Value *exponent = b.CreateSub(b.CreateBitCast(shifted, integers), b.CreateBitCast(rounder, integers));
    if (scale != 0) exponent = b.CreateAdd(exponent, integer(integers, scale));
    Value *half = b.CreateAShr(exponent, 1);
    for (Value *part : {half, b.CreateSub(exponent, half)}) {
        Value *power = b.CreateShl(b.CreateAdd(part, integer(integers, exponent_bias)), fraction_bits);
        result = b.CreateFMul(result, b.CreateBitCast(power, x->getType()));
    }
    return result;
}

/// log(2^n * (1 + f)) = n * ln(2) + 2 * atanh(f / (2 + f))
Value *inline_log(Builder &b, Value *x) {
    const auto [n, f] = take_apart(b, x);
    // 2 * s = f - s * f, which keeps the largest term exact.
    Value *s = b.CreateFDiv(f, b.CreateFAdd(f, real_like(x, 2))), *square = b.CreateFMul(s, s);
    Value *series = polynomial(b, square, {2. / 9, 2. / 7, 2. / 5, 2. / 3});
    Value *tail = multiply_add(b, series, square, b.CreateFNeg(f));
    Value *small = multiply_add(b, s, tail, b.CreateFMul(n, real_like(x, ln2_low)));
    Value *result = multiply_add(b, n, real_like(x, ln2_high), b.CreateFAdd(f, small));

    result = b.CreateSelect(b.CreateFCmpOLT(x, real_like(x, INFINITY)), result, x);
    Value *undefined = b.CreateSelect(b.CreateFCmpOEQ(x, real_like(x, 0)), real_like(x, -INFINITY), real_like(x, NAN));
    return b.CreateSelect(b.CreateFCmpOLE(x, real_like(x, 0)), undefined, result);
}

Value *elementary_function(Builder &b, Op op, Value *x, Value *y) {
    if (op == Op::Exp) return inline_exp(b, x);
    if (op == Op::Log) return inline_log(b, x);
    if (op == Op::Pow) return inline_pow(b, x, y);
    if (op >= Op::Sin && op <= Op::Atan2) return inline_trigonometry(b, op, x, y);
    return op >= Op::Sinh && op <= Op::Erf ? inline_hyperbolic(b, op, x) : nullptr;
}

} // namespace heddle::codegen
