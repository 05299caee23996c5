// float32 math functions as arithmetic that runs on whole vectors of a CPU. A scalar takes the same steps, so that
// vectorizing changes no result. Special values are as in C. test/correctness/elementary.cpp measures the errors.
#pragma once

#include "codegen/operations.h"

namespace heddle::codegen {

/// Null if `op` is no such function. `y` is the second operand, if there is one.
Value *elementary_function(Builder &b, Op op, Value *x, Value *y);

// The parts of that. No step has fast-math flags, so none is reordered.

/// Fused exactly if the processor can, also when LLVM folds it.
Value *multiply_add(Builder &b, Value *x, Value *y, Value *z);
/// The coefficients start with the highest power's.
Value *polynomial(Builder &b, Value *x, std::initializer_list<double> coefficients);
/// x + x^3 * P(x^2)
Value *odd_polynomial(Builder &b, Value *x, std::initializer_list<double> coefficients);

inline Value *absolute(Builder &b, Value *x) {
    return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
}
inline Value *square_root(Builder &b, Value *x) {
    return b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x);
}

/// exp(x) * 2^scale, where `scale` is 0 or -1.
Value *inline_exp(Builder &b, Value *x, int scale = 0);
Value *inline_log(Builder &b, Value *x);
/// Sin, Cos, Tan, Asin, Acos, Atan or Atan2.
Value *inline_trigonometry(Builder &b, Op op, Value *x, Value *y);
/// Sinh, Cosh, Tanh, Asinh, Acosh, Atanh or Erf.
Value *inline_hyperbolic(Builder &b, Op op, Value *x);

} // namespace heddle::codegen
