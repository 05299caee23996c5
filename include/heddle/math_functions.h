// Mathematical functions. Those on floats make an integer argument a float32, and all but round a bfloat16 too.
#pragma once

#include <heddle/expr.h>

namespace heddle {

/// Of a signed integer, these have the unsigned type of the same width.
HEDDLE_EXPORT Expr abs(Expr a);
HEDDLE_EXPORT Expr absd(Expr a, Expr b);
/// C's integer division and remainder, except that a divisor of 0 gives 0.
HEDDLE_EXPORT Expr div_round_to_zero(Expr a, Expr b);
HEDDLE_EXPORT Expr mod_round_to_zero(Expr a, Expr b);
HEDDLE_EXPORT Expr popcount(Expr a);
HEDDLE_EXPORT Expr count_leading_zeros(Expr a);
HEDDLE_EXPORT Expr count_trailing_zeros(Expr a);

/// `zero` at a weight of 0, and `one` at 1.0 or at the largest value of an unsigned weight. Integers round to nearest.
HEDDLE_EXPORT Expr lerp(Expr zero, Expr one, Expr weight);

HEDDLE_EXPORT Expr floor(Expr a);
HEDDLE_EXPORT Expr ceil(Expr a);
/// Ties go to even.
HEDDLE_EXPORT Expr round(Expr a);
HEDDLE_EXPORT Expr trunc(Expr a);
/// Keeps the sign of `a`.
HEDDLE_EXPORT Expr fract(Expr a);

HEDDLE_EXPORT Expr sqrt(Expr a);
HEDDLE_EXPORT Expr exp(Expr a);
HEDDLE_EXPORT Expr log(Expr a);
HEDDLE_EXPORT Expr sin(Expr a);
HEDDLE_EXPORT Expr cos(Expr a);
HEDDLE_EXPORT Expr tan(Expr a);
HEDDLE_EXPORT Expr asin(Expr a);
HEDDLE_EXPORT Expr acos(Expr a);
HEDDLE_EXPORT Expr atan(Expr a);
HEDDLE_EXPORT Expr sinh(Expr a);
HEDDLE_EXPORT Expr cosh(Expr a);
HEDDLE_EXPORT Expr tanh(Expr a);
HEDDLE_EXPORT Expr asinh(Expr a);
HEDDLE_EXPORT Expr acosh(Expr a);
HEDDLE_EXPORT Expr atanh(Expr a);
HEDDLE_EXPORT Expr erf(Expr a);
HEDDLE_EXPORT Expr atan2(Expr y, Expr x);
HEDDLE_EXPORT Expr hypot(Expr x, Expr y);
/// `a * b + c`, rounded once.
HEDDLE_EXPORT Expr fma(Expr a, Expr b, Expr c);
/// With a constant signed integer exponent this multiplies, in the type of `base`.
HEDDLE_EXPORT Expr pow(Expr base, Expr exponent);

// These test the bits, so they hold under fast_math too.
HEDDLE_EXPORT Expr is_nan(Expr a);
HEDDLE_EXPORT Expr is_inf(Expr a);
HEDDLE_EXPORT Expr is_finite(Expr a);

/// float32, with a relative error under 5e-6 for `a` in [-87, 88]. Gives 0 below about -87.7, infinity above 88.4.
HEDDLE_EXPORT Expr fast_exp(Expr a);
/// float32, with an absolute error under 1e-5 + 2e-7 |log a| for positive, finite, normal `a`.
HEDDLE_EXPORT Expr fast_log(Expr a);
/// fast_exp(fast_log(base) * exponent), and 0 for a base of 0.
HEDDLE_EXPORT Expr fast_pow(Expr base, Expr exponent);
/// With an absolute error under 2e-6 + 2e-7 |a|, in float32 and float64 alike.
HEDDLE_EXPORT Expr fast_sin(Expr a);
HEDDLE_EXPORT Expr fast_cos(Expr a);
/// float32, with a relative error of at most 2^-11.
HEDDLE_EXPORT Expr fast_inverse(Expr a);
HEDDLE_EXPORT Expr fast_inverse_sqrt(Expr a);

/// A hash of the int32 `seed`, the point being defined and the call's place in its pipeline. Floats are in [0, 1).
HEDDLE_EXPORT Expr random_float(Expr seed = Expr(), SourceLocation where = SourceLocation::here());
HEDDLE_EXPORT Expr random_uint(Expr seed = Expr(), SourceLocation where = SourceLocation::here());
HEDDLE_EXPORT Expr random_int(Expr seed = Expr(), SourceLocation where = SourceLocation::here());

} // namespace heddle
