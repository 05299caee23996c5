// Loads of every second, third, ... element, as dense loads and shuffles.
//
// One such load may touch nothing past its own last element, but its neighbours often show that more is there:
//
//     a = in[0], in[2], ..., in[30]         all = in[0 .. 31]
//     b = in[1], in[3], ..., in[31]         a = even lanes of all;  b = odd lanes of all
//
// So each is first emitted in a form that is right but slow, and those of one block are then rewritten together.
#pragma once

#include "codegen/addresses.h"

namespace heddle::codegen {

constexpr int longest_stride = 8;

/// `count` elements, `step` apart, on a CPU. Both are at least 2.
Value *strided_load(Builder &b, const ir::Buffer *buffer, Address first, int step, int count);

/// Neighbours come to repeat the same loads, which a later pass merges where no store forbids it.
void expand_strided_loads(llvm::Function &function);

} // namespace heddle::codegen
