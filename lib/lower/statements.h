// Spells the plan out as statements over flat buffers. Thread loops become guards on a launch's thread indices.
#pragma once

#include "lower/flatten.h"

namespace heddle::lower {

ir::Stmt build_statements(plan::Plan &plan);

/// A loop to emit: one of the plan's, or a copy or invention of a regrouped reduction.
struct Loop {
    const ir::Symbol *counter;
    ir::Expr value, trip_count;
    ir::LoopKind kind;
    int axis = -1;
    bool is_reduced = false;
    std::vector<ir::Expr> guards;
    plan::Level *level = nullptr; ///< Whose producers go at the start of each iteration.
};

class StatementBuilder {
public:
    explicit StatementBuilder(plan::Plan &plan) : plan(plan), storage(plan) {}

    /// `body` after the level's producers and inside its allocations.
    ir::Stmt with_producers(const plan::Level &level, ir::Stmt body);

    /// `body` inside `loops`, which are listed outermost first. The outermost block loop launches `kernel`.
    ir::Stmt wrap(llvm::ArrayRef<Loop> loops, ir::Stmt body, const plan::Kernel *kernel, const plan::Stage &stage);

    plan::Plan &plan;
    const StorageMap storage;

private:
    ir::Stmt build_nest(const plan::Nest &nest);
    ir::Stmt launch(llvm::ArrayRef<Loop> loops, ir::Stmt body, const plan::Kernel &kernel, const plan::Stage &stage);
};

/// Whether iterations of these loops may update one element at the same time, and `nest` asked for atomics then.
bool needs_atomics(const plan::Nest &nest, llvm::ArrayRef<Loop> loops);

} // namespace heddle::lower
