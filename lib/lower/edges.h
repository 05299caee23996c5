// Finds the edge handling in a loop's body: guards, clamps and likely() selects that the steady state does not need.
#pragma once

#include "arith/interval.h"
#include "lower/typical.h"

namespace heddle::lower {

inline constexpr int64_t longest_tile_loop = 64;

struct Edge {
    ir::Expr node, steady_value;
    /// Says that `node` is `steady_value` in every iteration of the loops inside the body.
    ir::Expr condition;
    bool is_hot = false;       ///< The innermost loop, or a vector's lanes or a block's threads, pay for it.
    bool in_long_loop = false; ///< It depends on a long loop inside the body, which can be partitioned itself.
};

/// The edges that depend on any of `counters`. `lanes` are further symbols to hold for, with their ranges.
/// `typical` has entered every loop around `body`, and enters those within.
std::vector<Edge> find_edges(const ir::Stmt &body, llvm::ArrayRef<const ir::Symbol *> counters,
                             llvm::ArrayRef<const ir::Symbol *> lanes, TypicalIteration &typical);

ir::Stmt without_edges(const ir::Stmt &body, llvm::ArrayRef<Edge> edges);

} // namespace heddle::lower
