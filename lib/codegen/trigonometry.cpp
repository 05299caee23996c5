// The polynomials are minimax fits of the relative error.
#include "codegen/elementary.h"

#include <numbers>

namespace heddle::codegen {
namespace {

constexpr double pi = std::numbers::pi;
/// Up to here, the parts of pi / 2 below are long enough for an angle that is all but a multiple of it.
constexpr double largest_reduced_angle = 0x1p17;

/// angle - n * pi / 2
Value *reduce(Builder &b, Value *angle, Value *n) {
    auto subtract = [&](Value *rest, Value *count, std::initializer_list<double> parts) {
        for (const double part : parts) rest = multiply_add(b, count, real_like(rest, -part), rest);
        return rest;
    };
    if (b.traits.fused_multiply_add) return subtract(angle, n, {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50});
    llvm::Type *wide = shaped_like(angle, b.getDoubleTy());
    Value *rest = b.CreateFPExt(angle, wide);
    rest = subtract(rest, b.CreateFPExt(n, wide), {0x1.921fb544p0, 0x1.0b4611a626331p-34});
    return b.CreateFPTrunc(rest, angle->getType());
}

/// Sin, Cos or Tan, from the sine and cosine of an angle within pi / 4 of 0.
Value *of_moderate_angle(Builder &b, Op op, Value *x) {
    llvm::Type *integers = shaped_like(x, b.getInt32Ty());
    // Adding this rounds to an integer, and leaves it in the low bits.
    Value *rounder = real_like(x, 0x1.8p23), *size = absolute(b, x);
    Value *shifted = multiply_add(b, size, real_like(x, 2 / pi), rounder);
    Value *r = reduce(b, size, b.CreateFSub(shifted, rounder));
    Value *sine = odd_polynomial(b, r, {-0.000194738939, 0.00833184086, -0.166666493});
    Value *cosine = polynomial(b, b.CreateFMul(r, r), {2.43914183e-05, -0.00138869463, 0.0416666381, -0.5, 1});

    Value *quadrant = b.CreateBitCast(shifted, integers);
    if (op == Op::Cos) quadrant = b.CreateAdd(quadrant, integer(integers, 1));
    Value *is_odd = b.CreateIsNotNull(b.CreateAnd(quadrant, 1));
    Value *result = b.CreateSelect(is_odd, cosine, sine);
    if (op == Op::Tan) result = b.CreateFDiv(result, b.CreateSelect(is_odd, sine, cosine));
    Value *sign = b.CreateShl(quadrant, op == Op::Tan ? 31 : 30);
    if (op != Op::Cos) sign = b.CreateXor(sign, b.CreateBitCast(x, integers));
    sign = b.CreateAnd(sign, integer(integers, INT32_MIN));
    return b.CreateBitCast(b.CreateXor(b.CreateBitCast(result, integers), sign), x->getType());
}

/// Huge angles are left to libm. The other lanes keep their own results, whatever they share a vector with.
Value *of_angle(Builder &b, Op op, Value *x) {
    Value *result = of_moderate_angle(b, op, x);
    // A lane may hold what nothing wrote, and is about to be branched on.
    Value *is_huge = b.CreateFCmpOGT(absolute(b, b.CreateFreeze(x)), real_like(x, largest_reduced_angle));
    return b.usually(
        b.CreateNot(lanes_of(x) ? b.any(is_huge) : is_huge), [&] { return result; },
        [&] { return b.CreateSelect(is_huge, call_library(b, op, x), result); });
}

/// `angle` - `x`, with the digits of the angle that a float32 lacks.
Value *subtract_from(Builder &b, double angle, Value *x) {
    const double high = static_cast<float>(angle);
    return b.CreateFAdd(b.CreateFSub(real_like(x, angle - high), x), real_like(x, high));
}

/// Asin or Acos. Past 1/2, asin(a) = pi / 2 - 2 * asin(sqrt((1 - a) / 2)).
Value *of_sine(Builder &b, Op op, Value *x) {
    Value *size = absolute(b, x), *half = real_like(x, 0.5), *is_large = b.CreateFCmpOGT(size, half);
    Value *square = b.CreateSelect(is_large, multiply_add(b, size, real_like(x, -0.5), half), b.CreateFMul(x, x));
    Value *root = b.CreateSelect(is_large, square_root(b, square), size);
    Value *series = polynomial(b, square, {0.0422117971, 0.0241520926, 0.0454760417, 0.0749525204, 0.166667536});
    Value *angle = multiply_add(b, b.CreateFMul(root, square), series, root), *twice = b.CreateFAdd(angle, angle);
    if (op == Op::Asin) return b.CreateCopySign(b.CreateSelect(is_large, subtract_from(b, pi / 2, twice), angle), x);
    Value *outer = b.CreateSelect(b.CreateFCmpOLT(x, half), subtract_from(b, pi, twice), twice);
    return b.CreateSelect(is_large, outer, subtract_from(b, pi / 2, b.CreateCopySign(angle, x)));
}

/// atan(rise / run), of values that are not negative.
Value *of_slope(Builder &b, Value *rise, Value *run) {
    Value *is_steep = b.CreateFCmpOGT(rise, run), *less = b.CreateSelect(is_steep, run, rise);
    Value *slope = b.CreateFDiv(less, b.CreateSelect(is_steep, rise, run));
    if (!llvm::isa<llvm::Constant>(run) || !llvm::cast<llvm::Constant>(run)->isNormalFP()) {
        // Two zeros have a slope of 0, and two infinities of 1.
        Value *zero = real_like(run, 0), *level = b.CreateSelect(b.CreateFCmpOEQ(run, zero), zero, real_like(run, 1));
        slope = b.CreateSelect(b.CreateFCmpOEQ(rise, run), level, slope);
    }
    Value *angle = odd_polynomial(b, slope,
                                  {0.00292035984, -0.0163665209, 0.0432094261, -0.0755199343, 0.106658928, -0.142110243,
                                   0.199937686, -0.333331525});
    return b.CreateSelect(is_steep, subtract_from(b, pi / 2, angle), angle);
}

} // namespace

Value *inline_trigonometry(Builder &b, Op op, Value *x, Value *y) {
    if (op == Op::Asin || op == Op::Acos) return of_sine(b, op, x);
    if (op != Op::Atan && op != Op::Atan2) return of_angle(b, op, x);
    Value *rise = absolute(b, x);
    if (op == Op::Atan) return b.CreateCopySign(of_slope(b, rise, real_like(x, 1)), x);
    Value *angle = of_slope(b, rise, absolute(b, y));
    Value *points_left = b.CreateIsNeg(b.CreateBitCast(y, shaped_like(y, b.getInt32Ty())));
    return b.CreateCopySign(b.CreateSelect(points_left, subtract_from(b, pi, angle), angle), x);
}

} // namespace heddle::codegen
