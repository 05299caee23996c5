// Integer arithmetic on a CPU's vectors, in the narrowest lanes and by the processor's fixed-point instructions.
//
// Programs widen so that nothing overflows, and often further than they need. Every node has a constant range, so
//
//     uint8((int32(a) + 2 * int32(b) + int32(c) + 2) / 4)     is computed in 16 bits, and
//     uint8(min(int32(a) + int32(b), 255))                    is one saturating addition.
//
// A node still gives a value of its own type, as the extension of a narrow one, which its users look through.
#pragma once

#include "codegen/context.h"
#include "ir/stmt.h"

namespace heddle::codegen {

/// The value of the vector `e`, or null if its plain instruction is as good.
Value *compute_idiom(Context &cx, Expr e);

/// What to store for `sums[i] += terms[i]` where only the total matters, so that neighbouring terms may be added up
/// first, as psadbw, pmaddwd and uadalp do. Null if that gains nothing.
Value *compute_partial_sum(Context &cx, const ir::Write &write);

} // namespace heddle::codegen
