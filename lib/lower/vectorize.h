// Makes the loops inside a vectorized loop run alike for all lanes, as ir::For demands. The rest of vectorization
// needs no pass: a value is a vector because it depends on the lane.
//
//   before:  vectorized x in [0, 4): for r in [0, x): ...
//   after:   vectorized x in [0, 4): for r in [0, 3): if r < x: ...
#pragma once

#include "ir/stmt.h"

namespace heddle::lower {

ir::Stmt unify_vector_loops(const ir::Stmt &stmt);

} // namespace heddle::lower
