// Looks up a vector of entries in a small table by permuting the table's registers, where that beats a load per lane.
#pragma once

#include "codegen/addresses.h"

namespace heddle::codegen {

/// Null if it would not pay. Lanes whose offset is outside the buffer get any value, so it needs no mask.
Value *look_up_in_registers(Context &cx, const ir::Buffer *buffer, Expr offset);

} // namespace heddle::codegen
