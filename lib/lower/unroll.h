// Replaces each Unrolled loop by copies of its body. So too a short serial loop whose counter picks among registers,
// since registers cannot be indexed.
#pragma once

#include "ir/stmt.h"

namespace heddle::lower {

ir::Stmt unroll_loops(const ir::Stmt &stmt);

} // namespace heddle::lower
