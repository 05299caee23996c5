// Computes a GPU's chains of 16-bit sums and products in 32 bits, whose low halves are the same. The device has only
// 32-bit arithmetic, and its assembler would otherwise clear the high half after every step.
//
//   before:  %s = add i16 (mul i16 %a, 3), %b
//   after:   %s = trunc (add i32 (mul i32 (zext %a), 3), (zext %b))
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace heddle::codegen {

/// After InstCombine, which would undo it.
void widen_narrow_sums(llvm::Function &kernel);

} // namespace heddle::codegen
