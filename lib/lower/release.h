// Gives each buffer's memory back after its last use, if something is allocated later.
//
//   before:  allocate a: make a; allocate b: make b from a; allocate c: make c from b
//   after:   allocate a: make a; allocate b: make b from a; release a; allocate c: make c from b
#pragma once

#include "ir/stmt.h"

namespace heddle::lower {

ir::Stmt release_early(const ir::Stmt &stmt);

} // namespace heddle::lower
