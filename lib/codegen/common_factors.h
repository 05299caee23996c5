// Multiplies once for all the terms of an integer vector sum that have the same constant factor, as the taps of a
// symmetric filter do. Sums and products wrap, so the value is the same.
//
//   before:  3 * a + 5 * b + 3 * c
//   after:   3 * (a + c) + 5 * b
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace heddle::codegen {

/// Before InstCombine, which turns some of the products into shifts.
void take_out_common_factors(llvm::Function &function);

} // namespace heddle::codegen
