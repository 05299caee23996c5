// tensor_core(): checks that an update is a matrix product whose tile the matrix units can take.
//
//   c(x, y) += cast<float>(a(r, y)) * cast<float>(b(x, r))   ->   left = a(r, y), right = b(x, r)
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

/// Four warps take each 64 rows of the tile.
inline constexpr int64_t warpgroup_rows = 64, warpgroup_threads = 128;
/// Each side of an operand's tile is a whole number of rows of shared memory's banks.
inline constexpr int64_t panel_bytes = 128;

/// The size of its factors if the stage is a product that the matrix units can take, and otherwise 0.
int matrix_factor_bytes(const Stage &stage);

/// Once the nest's loops have their extents.
void settle_matrix_tile(const Plan &plan, Nest &nest);

std::vector<const Nest *> matrix_tiles_in(const Plan &plan, const Kernel &kernel);

/// `threads`, which the kernel's other stages need, grown to as many as the product needs if that is possible.
std::array<ir::Expr, 3> threads_for_product(const Nest &nest, std::array<ir::Expr, 3> threads);
void check_threads_for_product(const Nest &nest, const std::array<ir::Expr, 3> &threads);

inline int64_t size_of(const Level *tile_loop) {
    return tile_loop->counter->expr->range.max + 1;
}

} // namespace heddle::plan
