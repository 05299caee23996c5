#include "lower/statements.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "gpu/launch.h"
#include "lower/regroup.h"
#include "plan/specializations.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::Instance;
using plan::Level;
using plan::Nest;

bool needs_atomics(const Nest &nest, llvm::ArrayRef<Loop> loops) {
    return nest.may_use_atomics && llvm::any_of(loops, [&](const Loop &loop) {
               return loop.kind != LoopKind::Serial && loop.kind != LoopKind::Unrolled &&
                      nest.schedule().variables[loop.level->variable].is_reduction;
           });
}

Stmt StatementBuilder::with_producers(const Level &level, Stmt body) {
    for (const Instance *instance : llvm::reverse(level.computed)) {
        std::vector<Stmt> stages;
        for (const Nest &nest : instance->nests)
            stages.push_back(guard(nest.box.used, is_true(nest.stage->taken)
                                                      ? build_nest(nest)
                                                      : plan::assuming(nest.stage->taken)(build_nest(nest))));
        body = block({make(Produce{instance->func->name, block(std::move(stages))}), body});
        if (instance->hoist == &level) body = storage.allocate(*instance, body);
    }
    for (const Instance *instance : level.stored)
        if (instance->compute != &level && instance->hoist == &level) body = storage.allocate(*instance, body);
    for (const Instance *instance : level.hoisted) body = storage.allocate(*instance, body);
    return body;
}

Stmt StatementBuilder::launch(llvm::ArrayRef<Loop> loops, Stmt body, const plan::Kernel &kernel,
                              const plan::Stage &stage) {
    Launch launch{
        .name = stage.name, .thread_index = kernel.thread_index, .threads = kernel.threads, .body = std::move(body)};
    for (const Loop &loop : loops) {
        if (loop.kind != LoopKind::GpuBlock) continue;
        launch.block_index[loop.axis] = loop.counter;
        launch.blocks[loop.axis] = loop.trip_count;
    }
    return gpu::finish_launch(std::move(launch), plan.request.cuda_capability, stage.source->where);
}

Stmt StatementBuilder::wrap(llvm::ArrayRef<Loop> loops, Stmt body, const plan::Kernel *kernel,
                            const plan::Stage &stage) {
    const Loop *first_block = llvm::find_if(loops, [](const Loop &loop) { return loop.kind == LoopKind::GpuBlock; });
    for (const Loop &loop : llvm::reverse(loops)) {
        if (loop.level) body = with_producers(*loop.level, body);
        body = guard(all_of(loop.guards, plan.arena), body);
        if (loop.kind == LoopKind::GpuThread || loop.kind == LoopKind::GpuLane) {
            Expr thread = kernel->thread_index[loop.axis]->expr;
            Expr extent = min(loop.trip_count, most_iterations(loop.counter));
            body = guard(lt(thread, extent), substitute(body, loop.counter, thread));
        } else if (&loop == first_block) {
            body = launch(loops, body, *kernel, stage);
        } else if (loop.kind != LoopKind::GpuBlock && !is_const(loop.value)) {
            body = make(For{loop.counter, plan.arena.index(0), loop.trip_count, loop.kind, body});
        }
    }
    return body;
}

Stmt StatementBuilder::build_nest(const Nest &nest) {
    std::vector<Loop> loops;
    for (Level *level : nest.loops) {
        loops.push_back({level->counter, level->value, level->trip_count, level->kind, level->axis, level->is_reduced,
                         level->guards, level});
        // A device has no atomics on a thread's own memory, and runs a vector's lanes in turn anyway.
        if (level->kind == LoopKind::Vectorized && nest.instance->sharing == plan::Sharing::Private &&
            !level->is_reduced && needs_atomics(nest, loops.back()))
            loops.back().kind = LoopKind::Unrolled;
    }
    if (nest.regrouping) return regroup(*this, nest, loops);

    const plan::Stage &stage = *nest.stage;
    Flattener flatten(storage, nest, thread_position(nest.loops.back()));
    std::vector<Expr> values;
    values.reserve(stage.values.size());
    for (Expr value : stage.values) values.push_back(flatten(value));
    Stmt point = flatten.store(values);
    if (needs_atomics(nest, loops)) {
        const Symbol *old = plan.arena.new_symbol("old", values[0].type());
        point = flatten.atomic_update(old, replace(values[0], flatten.stored_value(0), old->expr));
    }
    point = guard(flatten.storing_threads(), guard(flatten(stage.data_condition), point));
    return wrap(loops, point, nest.loops.back()->kernel, stage);
}

Stmt build_statements(plan::Plan &plan) {
    return StatementBuilder(plan).with_producers(plan.root(), nullptr);
}

} // namespace heddle::lower
