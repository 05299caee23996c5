// The fixed-point instructions of x86 and NEON that LLVM does not find by itself, on vectors of any length.
// Those that may give null do so where the processor has nothing better than the plain arithmetic.
#pragma once

#include "codegen/builder.h"

namespace heddle::codegen {

/// (x - y) >> 1, as a signed value even if they are unsigned.
Value *halving_difference(Builder &b, Value *x, Value *y, bool is_signed);

/// (x + 2^(count - 1)) >> count, without overflow. `count` is from 1 to the width.
Value *rounding_shift(Builder &b, Value *x, int count, bool is_signed);
/// Likewise by a vector of counts from -128 to 127, where a positive one shifts left. May give null.
Value *rounding_shift_left(Builder &b, Value *x, Value *counts, bool is_signed);

/// (x * y) >> (width - 1) of signed values, rounded if asked. If both are the lowest value it overflows, and the caller
/// says what it wants then. May give null.
enum class Overflow : uint8_t { Impossible, Wraps, Saturates };
Value *fraction_product(Builder &b, Value *x, Value *y, bool rounds, Overflow overflow);

/// Clamps to the range of `to`, which is no wider than `from`, and narrows to it.
Value *saturating_narrow(Builder &b, Value *x, ir::Type from, ir::Type to);

/// x[2i] + x[2i + 1], at twice the width. Needs has_pair_sums().
Value *pair_sums(Builder &b, Value *x, bool is_signed);
bool has_pair_sums(const Traits &traits, ir::Type type);

/// On x86, the sum of |x[i] - y[i]| over each eight unsigned bytes, in 64 bits.
Value *sums_of_distances(Builder &b, Value *x, Value *y);

/// On x86, x[2i] * y[2i] + x[2i + 1] * y[2i + 1] of int16 values, modulo 2^32.
Value *pair_products(Builder &b, Value *x, Value *y);

} // namespace heddle::codegen
