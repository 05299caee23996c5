// Finds the plan's GPU kernels, gives their loops axes, and decides how their threads share storage.
//
// A stage's outermost gpu_blocks loop starts a kernel. All thread loops inside it, of whichever stage, run on the
// same threads: the innermost on x, at the largest extent of any.
#pragma once

#include "arith/prover.h"
#include "plan/plan.h"

namespace heddle::plan {

inline constexpr int warp_size = 32, max_block_threads = 1024;

/// Before regions are known. Refuses loops that are nested in a way that a device cannot run.
void find_kernels(Plan &plan);

/// Once every loop has its extent. Refuses a block with too many threads.
void size_kernels(Plan &plan);

/// A kernel of at least these sizes, padded to whole warps if it `shuffles` and that fits.
Kernel shape_kernel(std::array<ir::Expr, 3> threads, bool shuffles);

/// At least `e` in every iteration of the loops from `level` up to but without `outer`: a constant if one no greater
/// than `constant_limit` is found.
ir::Expr bound_over_loops(ir::Expr e, Level *level, const Level *outer, int64_t constant_limit);

/// The outermost loop of the kernel that `level` is in.
Level *kernel_start(Level *level);

} // namespace heddle::plan
