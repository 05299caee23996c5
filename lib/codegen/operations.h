// Instructions with the meanings of ir/op.h, given the operands' values. All have the same number of lanes, and none
// of these branches. The node supplies the op, the types and the ranges; an index has the width of its value.
#pragma once

#include "codegen/builder.h"

namespace heddle::codegen {

Value *integer_operation(Builder &b, Expr e, llvm::ArrayRef<Value *> operands);
Value *float_operation(Builder &b, Expr e, llvm::ArrayRef<Value *> operands);
/// Cast, SaturatingCast or Reinterpret.
Value *conversion(Builder &b, Expr e, Value *operand);
llvm::Constant *constant(Builder &b, Expr e);

/// Of float32.
Value *inline_exp(Builder &b, Value *x);
Value *inline_log(Builder &b, Value *x);
Value *inline_pow(Builder &b, Value *x, Value *y);

inline Value *real_like(const Value *model, double value) {
    return llvm::ConstantFP::get(model->getType(), value);
}

/// Between a float as it is held and as it is computed, which differ for the 16-bit types.
Value *to_computed(Builder &b, ir::Type type, Value *held);
Value *to_held(Builder &b, ir::Type type, Value *computed);

} // namespace heddle::codegen
