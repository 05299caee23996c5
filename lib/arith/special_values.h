// Conditions that rule out infinities and NaN.
//
// They look through arithmetic, which is taken not to overflow, to the values that it starts from. So they seldom
// depend on a loop's counter, and a bound that is chosen by one can itself be bounded tightly.
#pragma once

#include "ir/expr.h"

namespace heddle::ir {

/// Enough for the float `e` not to be infinite. It may be NaN.
Expr never_infinite(Expr e);
/// Enough for the float `e` not to be NaN.
Expr never_nan(Expr e);

/// A constant by which any number can be multiplied or divided without making a NaN.
bool is_ordinary_constant(Expr e);

} // namespace heddle::ir
