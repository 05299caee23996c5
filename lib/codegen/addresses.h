// From offsets to addresses, and what the lanes of a vector offset have in common.
#pragma once

#include "codegen/context.h"

namespace heddle::codegen {

struct Address {
    Value *pointer;
    llvm::Align alignment;
};

/// Of the element at the scalar offset `base + extra`.
Address address_of(Context &cx, const ir::Buffer *buffer, Expr base, int64_t extra = 0);

/// A vector offset as one pointer and a vector of element counts from it.
struct Scattered {
    Value *pointer, *offsets;
};
Scattered scattered_addresses(Context &cx, const ir::Buffer *buffer, Expr offset);

/// Sorts the lanes by what is left of their offsets without the constant, leaving out those that a constant `mask`
/// clears. `y * stride + x` over 2 by 4 lanes has two groups, and so has `(start + x) / 2`. Gives nothing when the
/// offsets are better computed as a vector.
std::optional<LaneGroups> group_lanes(Context &cx, Expr offset, Value *mask);

/// An offset that in lane i is base + min(max(start + step * i, low), high). One of the bounds may be null.
struct ClampedRamp {
    Expr base, start, low, high;
    int64_t step = 1;
};
std::optional<ClampedRamp> as_clamped_ramp(Context &cx, Expr offset);

/// How many of the `available` elements from `address` on a kernel can move with one instruction.
int device_access_lanes(const ir::Buffer *buffer, Address address, int64_t available);

/// Says which buffer an access or an alloca belongs to, and returns it.
Value *annotate(Builder &b, Value *access, const ir::Buffer *buffer);

} // namespace heddle::codegen
