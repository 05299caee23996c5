// Spells the plan out as statements over flat buffers. Thread loops become guards on a launch's thread indices.
#pragma once

#include "lower/meters.h"
#include "lower/tracing.h"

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

    bool is_thread() const { return kind == ir::LoopKind::GpuThread || kind == ir::LoopKind::GpuLane; }
};

/// For a loop that is shared, the member's own Level gives only its guards.
Loop loop_for(plan::Level &level);

class StatementBuilder {
public:
    explicit StatementBuilder(plan::Plan &plan) : plan(plan), storage(plan), tracer(plan), meters(plan, storage) {}

    /// `body` after the level's producers and inside its allocations.
    ir::Stmt with_producers(const plan::Level &level, ir::Stmt body);

    /// `body` inside `loops`, which are listed outermost first. The outermost block loop launches `kernel`.
    ir::Stmt wrap(llvm::ArrayRef<Loop> loops, ir::Stmt body, const plan::Kernel *kernel, const plan::Stage &stage);

    /// Computes one Func, or several that share loops.
    ir::Stmt produce(llvm::ArrayRef<plan::Instance *> cluster);

    /// `point` with the stage's effects before it, all under the stage's predicate.
    ir::Stmt with_effects(const plan::Nest &nest, Flattener &flatten, ir::Stmt point);

    plan::Plan &plan;
    const StorageMap storage;
    Tracer tracer;
    const Meters meters;

private:
    ir::Stmt with_storage(const plan::Level &level, const plan::Instance &instance, ir::Stmt body);
    ir::Stmt build_stage(const plan::Nest &nest, size_t position);
    ir::Stmt run_ahead(const Loop &loop, const ir::Stmt &body);
    ir::Stmt build_nest(const plan::Nest &nest);
    ir::Stmt build_point(const plan::Nest &nest, bool atomically);
    ir::Stmt launch(llvm::ArrayRef<Loop> loops, ir::Stmt body, const plan::Kernel &kernel, const plan::Stage &stage);
};

/// Whether iterations of these loops may update one element at the same time, and `nest` asked for atomics then.
bool needs_atomics(const plan::Nest &nest, llvm::ArrayRef<Loop> loops);

} // namespace heddle::lower
