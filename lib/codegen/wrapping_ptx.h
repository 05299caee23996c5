// Respells the PTX instructions that NVIDIA's assembler takes never to overflow. It assumes that `abs` is not negative,
// and keeps a 16-bit `abs` or negation in 32 bits, so the most negative value does not wrap. Unsigned instructions do.
//
//   before:  abs.s16 %rs2, %rs1;
//   after:   { .reg .b16 %negated; sub.u16 %negated, 0, %rs1; min.u16 %rs2, %rs1, %negated; }
#pragma once

#include <string>
#include <string_view>

namespace heddle::codegen {

/// On the text, since LLVM's instruction selection also makes these out of other operations.
std::string with_wrapping_signs(std::string_view ptx);

} // namespace heddle::codegen
