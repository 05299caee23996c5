// Fixed-point arithmetic and bit fields. docs/arithmetic.md has the types and the instructions.
// Operands are promoted as by operator+, except that a bare int is an int32. No step before the last overflows.
#pragma once

#include <heddle/expr.h>

namespace heddle {

// The result has twice the width, so operands have at most 32 bits.
HEDDLE_EXPORT Expr widening_add(Expr a, Expr b);
/// Signed, even if the operands are not.
HEDDLE_EXPORT Expr widening_sub(Expr a, Expr b);
/// Exact even if only one operand is signed.
HEDDLE_EXPORT Expr widening_mul(Expr a, Expr b);
HEDDLE_EXPORT Expr widening_shift_left(Expr a, Expr count);
HEDDLE_EXPORT Expr widening_shift_left(Expr a, int count);
HEDDLE_EXPORT Expr widening_shift_right(Expr a, Expr count);
HEDDLE_EXPORT Expr widening_shift_right(Expr a, int count);

// `narrow` has the signedness of `wide` and half its width.
HEDDLE_EXPORT Expr widen_right_add(Expr wide, Expr narrow);
HEDDLE_EXPORT Expr widen_right_sub(Expr wide, Expr narrow);
HEDDLE_EXPORT Expr widen_right_mul(Expr wide, Expr narrow);

// These clamp to the range of the type.
HEDDLE_EXPORT Expr saturating_add(Expr a, Expr b);
HEDDLE_EXPORT Expr saturating_sub(Expr a, Expr b);

/// `(a + b) / 2`
HEDDLE_EXPORT Expr halving_add(Expr a, Expr b);
/// `(a - b) / 2`, which wraps if it is negative and the type unsigned.
HEDDLE_EXPORT Expr halving_sub(Expr a, Expr b);
/// `(a + b + 1) / 2`
HEDDLE_EXPORT Expr rounding_halving_add(Expr a, Expr b);

// A shift to the right rounds to nearest, ties upwards. A negative count shifts the other way.
HEDDLE_EXPORT Expr rounding_shift_left(Expr a, Expr count);
HEDDLE_EXPORT Expr rounding_shift_left(Expr a, int count);
HEDDLE_EXPORT Expr rounding_shift_right(Expr a, Expr count);
HEDDLE_EXPORT Expr rounding_shift_right(Expr a, int count);

// The exact product, shifted by an unsigned count, and clamped to the range of the type.
HEDDLE_EXPORT Expr mul_shift_right(Expr a, Expr b, Expr count);
HEDDLE_EXPORT Expr mul_shift_right(Expr a, Expr b, int count);
HEDDLE_EXPORT Expr rounding_mul_shift_right(Expr a, Expr b, Expr count);
HEDDLE_EXPORT Expr rounding_mul_shift_right(Expr a, Expr b, int count);

// An integer of up to 32 bits, by a uint8 or a literal. A denominator of 0 gives 0.
HEDDLE_EXPORT Expr fast_integer_divide(Expr numerator, Expr denominator);
HEDDLE_EXPORT Expr fast_integer_divide_round_to_zero(Expr numerator, Expr denominator);
HEDDLE_EXPORT Expr fast_integer_modulo(Expr numerator, Expr denominator);

/// The bits of `a` from bit `lowest` up, as a `type`. Bits that `a` lacks are 0.
HEDDLE_EXPORT Expr extract_bits(Type type, Expr a, Expr lowest);
/// Joins values of one type into a wider one of that kind. The first has the lowest bits.
HEDDLE_EXPORT Expr concat_bits(const std::vector<Expr> &parts, SourceLocation where = SourceLocation::here());

template <typename T>
Expr extract_bits(Expr a, Expr lowest) {
    return extract_bits(type_of<T>(), std::move(a), std::move(lowest));
}

} // namespace heddle
