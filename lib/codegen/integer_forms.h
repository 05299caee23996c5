// Reads integer expressions as the fixed-point operations that they spell out. Nothing here emits code.
#pragma once

#include "ir/expr.h"

#include <optional>

namespace heddle::codegen {

/// Neither a bool nor an index.
bool is_plain_integer(ir::Type type);

/// `e` without the casts around it that keep its value.
ir::Expr unwrapped(ir::Expr e);

/// Whether `e` is `op`, one of Add, Sub and Mul, and cannot wrap.
bool is_exact(ir::Expr e, ir::Op op);

/// absd(a, b) if `e` is abs(a - b) and that cannot wrap. Otherwise `e`.
ir::Expr as_distance(ir::Expr e);

/// A shift right by a constant, or a division by a power of two.
struct RightShift {
    ir::Expr value;
    int count;
    bool rounds; ///< Half of the divisor is added to `value` first, without wrapping.
};
std::optional<RightShift> as_right_shift(ir::Expr e);

/// `value`, clamped to the range of `type`, which is narrower than its own and does not hold all its values.
struct Saturation {
    ir::Expr value;
    ir::Type type;
};
/// Finds it in any chain of saturating casts, minima and maxima.
std::optional<Saturation> as_saturation(ir::Expr e);

/// Whether `e` is what rounding_shift_right() makes of a count that is not constant. Then e[0] is the plain shift.
bool is_variable_rounding_shift(ir::Expr e);

} // namespace heddle::codegen
