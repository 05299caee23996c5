// Removes the guards that enclosing loops and guards already decide, moves a guard out of a loop that it does not
// depend on, and turns one that only cuts a loop short into that loop's bounds.
//
//   before:  for x in [0, 8): if 8*xo + x < E: ...
//   after:   for x in [0, min(8, E - 8*xo)): ...
#pragma once

#include "ir/stmt.h"

namespace heddle::lower {

ir::Stmt simplify_guards(const ir::Stmt &stmt);

} // namespace heddle::lower
