// A CPU's masked, scattered and clamped accesses: by an instruction where there is one, else by a shared routine.
// Values have the buffer's memory type. A null mask has every lane set, and a lane that is masked off loads 0.
#pragma once

#include "codegen/addresses.h"

namespace heddle::codegen {

Value *masked_load(Builder &b, const ir::Buffer *buffer, Value *pointer, Value *mask);
void masked_store(Builder &b, const ir::Buffer *buffer, Value *pointer, Value *value, Value *mask);

/// These two serve kernels as well. Lanes store in order.
Value *gather(Builder &b, const ir::Buffer *buffer, Scattered from, Value *mask);
void scatter(Builder &b, const ir::Buffer *buffer, Scattered to, Value *value, Value *mask);

/// Lane i gets start[min(max(step * i, low), high)]. The bounds have 64 bits.
Value *clamped_load(Builder &b, const ir::Buffer *buffer, Value *start, Value *low, Value *high, int step, int lanes);

/// One plain access, if `condition` holds or is null. `lanes` is 0 for a scalar.
Value *load_if(Builder &b, const ir::Buffer *buffer, Address address, int lanes, Value *condition = nullptr);
void store_if(Builder &b, const ir::Buffer *buffer, Address address, Value *value, Value *condition = nullptr);

} // namespace heddle::codegen
