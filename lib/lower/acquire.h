// Wraps an Acquire around the largest statements that use an Argument or Mirrored buffer on one side only, so that
// copies between host and device happen as seldom as they can.
#pragma once

#include "ir/stmt.h"

namespace heddle::lower {

ir::Stmt acquire_buffers(const ir::Stmt &stmt);

} // namespace heddle::lower
