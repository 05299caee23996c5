// What one iteration of a stage does in a GPU thread. Lanes and unrolled steps are all copies of the body there, and
// what the copies have in common counts once.
#pragma once

#include "autoschedule/graph.h"
#include "autoschedule/hardware.h"

namespace heddle::autoschedule {

struct ThreadArithmetic {
    Axes axes;
    std::array<double, InstructionCount> counts{};
};

/// Loads or stores of one Func that differ only by their offsets.
struct ThreadAccess {
    int func, bytes;
    Reaches coordinates;
    Axes axes = 0;
    int count = 0;
    int rows = 0;  ///< Each needs an address of its own.
    int depth = 0; ///< How many loads, one after another, its address waits for.
};

struct ThreadEffort {
    llvm::SmallVector<ThreadArithmetic, 6> arithmetic;
    std::vector<ThreadAccess> loads, stores;
};

/// `body` and each of its copies have the roots of `stage`. The copies span `steps` steps of its RVars.
ThreadEffort find_thread_effort(const Node &node, const Stage &stage, llvm::ArrayRef<ir::Expr> body,
                                llvm::ArrayRef<std::vector<ir::Expr>> copies, int steps, ReachAnalysis &reach);

/// That of `count` neighbouring points, each of which adds as much as the second does to the first.
ThreadEffort extrapolate(const ThreadEffort &one, ThreadEffort two, int count);

} // namespace heddle::autoschedule
