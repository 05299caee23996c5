// Instructions with the meanings of ir/op.h, given the operands' values. All have the same number of lanes.
// The node supplies the op, the types and the ranges; an index has the width of its value.
#pragma once

#include "codegen/builder.h"

namespace heddle::codegen {

Value *integer_operation(Builder &b, Expr e, llvm::ArrayRef<Value *> operands);
Value *float_operation(Builder &b, Expr e, llvm::ArrayRef<Value *> operands);
/// Cast, SaturatingCast or Reinterpret.
Value *conversion(Builder &b, Expr e, Value *operand);
/// Clamps to the range of `to` in the operand's own width, the form in which back ends recognise a saturating pack.
Value *saturate(Builder &b, ir::Type from, ir::Type to, Value *x);
llvm::Constant *constant(Builder &b, Expr e);

/// A math function from libm, or on a GPU from libdevice, one lane at a time.
Value *call_library(Builder &b, Op op, llvm::ArrayRef<Value *> operands);

inline Value *real_like(const Value *model, double value) {
    return llvm::ConstantFP::get(model->getType(), value);
}

/// Between a float as it is held and as it is computed, which differ for the 16-bit types.
Value *to_computed(Builder &b, ir::Type type, Value *held);
Value *to_held(Builder &b, ir::Type type, Value *computed);

} // namespace heddle::codegen
