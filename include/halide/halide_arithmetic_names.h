// Part of Halide.h: the fixed-point, bit and approximate functions.
#pragma once

#include <heddle/heddle.h>

namespace Halide {

using heddle::concat_bits;
using heddle::extract_bits;
using heddle::fast_cos;
using heddle::fast_integer_divide;
using heddle::fast_integer_divide_round_to_zero;
using heddle::fast_integer_modulo;
using heddle::fast_sin;
using heddle::halving_add;
using heddle::halving_sub;
using heddle::mul_shift_right;
using heddle::rounding_halving_add;
using heddle::rounding_mul_shift_right;
using heddle::rounding_shift_left;
using heddle::rounding_shift_right;
using heddle::saturating_add;
using heddle::saturating_sub;
using heddle::saturating_sum;
using heddle::widen_right_add;
using heddle::widen_right_mul;
using heddle::widen_right_sub;
using heddle::widening_add;
using heddle::widening_mul;
using heddle::widening_shift_left;
using heddle::widening_shift_right;
using heddle::widening_sub;

} // namespace Halide
