// Leaves every access to a buffer in registers at a constant slot. Where the slot varies, each slot that it may be is
// read and one is selected. For a shuffle that is also what makes it right: the slot is the reader's choice, but the
// lane that owns the value is the one that evaluates it.
//
//   before:  shuffle(f[(lane + 1) / 32], lane + 1)
//   after:   select((lane + 1) / 32 == 0, shuffle(f[0], lane + 1), shuffle(f[1], lane + 1))
#pragma once

#include "ir/stmt.h"

namespace heddle::gpu {

/// After unrolling.
ir::Stmt resolve_registers(const ir::Stmt &stmt);

} // namespace heddle::gpu
