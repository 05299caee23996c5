// Sees a tile of a buffer as the bulk copy engine does: as part of a matrix whose rows are `stride` elements apart.
//
//   a[64*ko + k + (128*yo + y)*s]   ->   stride s, column 64*ko, row 128*yo
#pragma once

#include "plan/assumptions.h"

namespace heddle::lower {

struct BulkSource {
    const ir::Buffer *buffer;
    ir::Expr stride, column, row;
    ir::Expr is_valid; ///< The tile's rows do not wrap around.
};

/// `along` and `down` count the tile's columns and rows. What does not depend on `step` may be costly to compute.
/// Nothing unless `value` is a load of device memory in whole, aligned pieces.
std::optional<BulkSource> find_bulk_source(ir::Expr value, const ir::Symbol *along, const ir::Symbol *down,
                                           const ir::Symbol *step, const plan::Assumptions &assumptions);

} // namespace heddle::lower
