// Runs the loops of a reduction on private accumulators, then merges those across vector lanes, warp lanes and threads.
//
//   before:  for r in threads(256): f += in[r]
//   after:   own = 0;  own += in[thread];  own += shuffle(own, lane ^ 16) ... ^ 1
//            if lane == 0: warps[thread / 32] = own
//            if thread == 0: f += warps[0] + ... + warps[7]
//
// The order of the merges is fixed, so a floating-point result is the same from run to run.
#pragma once

#include "lower/partial.h"
#include "lower/statements.h"

namespace heddle::lower {

struct Accumulation {
    const plan::Stage &stage;
    const Combiner &combiner;
    const plan::Kernel *kernel;
    std::vector<Slice> enclosing_vectors;
    std::vector<Loop> loops; ///< None is a block or parallel loop.
    ir::Expr condition;      ///< Which points contribute.
    Partial contribution;
    ir::Expr receivers; ///< Which threads need the total.
    std::function<ir::Stmt(const Partial &total)> deliver;
    ir::Stmt effects; ///< Of each point, before it contributes.
};

ir::Stmt accumulate(StatementBuilder &builder, const Accumulation &accumulation);

/// The loops that are not reduced, without producers, and with only the guards that need no reduced loop.
std::vector<Loop> without_reduced(llvm::ArrayRef<Loop> loops);

} // namespace heddle::lower
