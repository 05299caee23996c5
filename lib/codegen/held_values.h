// How narrow a vector of integers really is. Its value is often just the extension of a narrower one.
#pragma once

#include "codegen/context.h"

namespace heddle::codegen {

inline constexpr ir::Type int16_type{ir::TypeCode::Int, 16};

/// Whether `e` can be had as a `type` for nothing: it fits, and is a scalar or was computed no wider.
bool is_held_in(Context &cx, Expr e, ir::Type type);

/// The narrowest type of `least` to `most` bits in which all of `values` are held, and that `result` fits.
std::optional<ir::Type> holding_type(Context &cx, llvm::ArrayRef<Expr> values, int least, int most,
                                     ir::Range result = {0, 0});

/// `e` as a vector of a type in which it is held.
Value *held_as(Context &cx, Expr e, ir::Type type);

/// Whether `e` is a vector product of two values that are held in int16.
bool is_short_product(Context &cx, Expr e);

} // namespace heddle::codegen
