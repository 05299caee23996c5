// Runs the filling of a ring in shared memory some iterations ahead of its use. With three stages:
//
//   before:  for k: fill(k); use(k)
//   after:   fill(0); fill(1); for k: await fill(k); barrier; fill(k + 2); use(k)
//
// The one barrier says both that everyone's part of k has landed, and that everyone is done with k - 1, whose place
// k + 2 takes.
#pragma once

#include "ir/stmt.h"

namespace heddle::lower {

struct Pipeline {
    const ir::Symbol *counter;
    ir::Expr trip_count;
    ir::LoopKind kind;
    int stages;
    ir::Stmt fill, use;
    /// If `use` only starts a product by warpgroups: what that adds to. The filling then overlaps with it.
    const ir::Buffer *accumulators = nullptr;
    ir::Stmt await_bulk; ///< For what `fill` leaves to the bulk copy engine, if anything.
};

ir::Stmt software_pipeline(const Pipeline &pipeline);

} // namespace heddle::lower
