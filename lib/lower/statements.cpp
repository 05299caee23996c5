#include "lower/statements.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "gpu/launch.h"
#include "lower/hold_patch.h"
#include "lower/matrix_product.h"
#include "lower/pipeline.h"
#include "lower/prefetch.h"
#include "lower/regroup.h"
#include "lower/scan.h"
#include "lower/threads.h"
#include "lower/whole_regions.h"
#include "plan/async.h"
#include "plan/effects.h"
#include "plan/pairing.h"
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

Loop loop_for(Level &level) {
    Arena &arena = level.extent.arena();
    if (level.shared)
        return {level.counter, arena.index(0), arena.index(1), LoopKind::Serial, -1, false, level.guards, &level};
    return {level.counter, level.value,      level.trip_count, level.kind,
            level.axis,    level.is_reduced, level.guards,     &level};
}

Stmt StatementBuilder::produce(llvm::ArrayRef<Instance *> cluster) {
    std::vector<Stmt> stages;
    for (const Nest *nest : plan::running_order(cluster)) {
        Stmt stage = build_stage(*nest, 0);
        if (nest->matrix_tile && nest->matrix_tile->absorbs_start) {
            stage = make(If{nest->box.used, stage, stages.back()});
            stages.pop_back();
        }
        stages.push_back(std::move(stage));
    }
    Stmt all = block(std::move(stages));
    for (const Instance *instance : llvm::reverse(cluster)) {
        all = make(meters.production(*instance, instance == cluster[0], tracer.production(*instance, all)));
        all = block(
            {block(instance->checks), memoized(plan, storage, *instance, all), after_production(storage, *instance)});
    }
    return all;
}

/// An async Func may be the only one to touch what is computed inside it, and then its thread allocates that.
Stmt StatementBuilder::with_storage(const Level &level, const Instance &instance, Stmt body) {
    if (belongs_to_another_thread(instance, level)) return body;
    if (instance.store == &level) body = tracer.realization(instance, body);
    return instance.hoist == &level ? storage.allocate(instance, body) : body;
}

Stmt StatementBuilder::with_producers(const Level &level, Stmt body) {
    body = with_threads(*this, level, {}, body);
    std::vector<llvm::ArrayRef<Instance *>> clusters = plan::clusters_of(level);
    for (llvm::ArrayRef<Instance *> cluster : llvm::reverse(clusters)) {
        for (const Instance *instance : cluster) body = tracer.consumption(*instance, body);
        if (!cluster[0]->async && !cluster[0]->runs_ahead) body = block({produce(cluster), body});
        body = with_threads(*this, level, cluster, body);
        for (const Instance *instance : cluster) body = with_storage(level, *instance, body);
    }
    for (const Instance *instance : level.stored)
        if (instance->compute != &level) body = with_storage(level, *instance, body);
    for (const Instance *instance : level.hoisted) body = with_storage(level, *instance, body);
    return block({announce_iteration(level, plan::thread_of(&level)), prefetches(plan, storage, level), body});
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

Stmt StatementBuilder::run_ahead(const Loop &loop, const Stmt &body) {
    Pipeline pipeline{loop.counter, loop.trip_count, loop.kind, std::numeric_limits<int>::max()};
    for (Instance *instance : loop.level->computed) {
        if (!instance->runs_ahead) continue;
        pipeline.stages = int(std::min<int64_t>(pipeline.stages, instance->func->ring->value));
        pipeline.fill = block({pipeline.fill, guard(all_of(loop.guards, plan.arena), produce(instance))});
    }
    pipeline.use = body;
    return software_pipeline(pipeline);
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
        } else if (loop.level && llvm::any_of(loop.level->computed, std::mem_fn(&Instance::runs_ahead))) {
            body = run_ahead(loop, body);
        } else if (loop.kind != LoopKind::GpuBlock && !is_const(loop.value)) {
            body = make(For{loop.counter, plan.arena.index(0), loop.trip_count, loop.kind, body});
        }
    }
    return body;
}

/// From the stage's loop at `position` inwards, with all that share those loops.
Stmt StatementBuilder::build_stage(const Nest &nest, size_t position) {
    if (position == nest.loops.size() || !nest.loops[position]->shared) {
        Stmt own = build_nest(nest);
        if (const lang::Streaming &streaming = nest.schedule().streaming; streaming.any()) {
            Produce marked{nest.stage->name + ", streaming", own};
            for (const Instance *source : nest.streamed)
                llvm::append_range(marked.streamed_loads, storage[*source].buffers);
            if (streaming.stores) marked.streamed_stores = storage[*nest.instance].buffers;
            own = make(std::move(marked));
        }
        return guard(nest.box.used, is_true(nest.stage->taken) ? own : plan::assuming(nest.stage->taken)(own));
    }
    // A launch needs all of its block loops at once.
    std::vector<Loop> loops{loop_for(*nest.loops[position]->shared)};
    for (Level *inner = nullptr;
         (inner = plan::next_shared(nest, position)) && inner->members.size() == loops.back().level->members.size();
         position++)
        loops.push_back(loop_for(*inner));
    std::vector<Stmt> members;
    for (const Nest *member : plan::members_in_order(*loops.back().level, position))
        members.push_back(build_stage(*member, position + 1));
    return wrap(loops, block(std::move(members)), loops.back().level->kernel, *nest.stage);
}

Stmt StatementBuilder::build_nest(const Nest &nest) {
    std::vector<Loop> loops;
    for (Level *level : nest.loops) {
        if (level->in_extern) break;
        loops.push_back(loop_for(*level));
        // A device has no atomics on a thread's own memory, and runs a vector's lanes in turn anyway.
        if (level->kind == LoopKind::Vectorized && nest.instance->sharing == plan::Sharing::Private &&
            !level->is_reduced && needs_atomics(nest, loops.back()))
            loops.back().kind = LoopKind::Unrolled;
    }
    if (nest.scan) return scan(*this, nest, loops);
    if (nest.matrix_tile) return matrix_product(*this, nest, loops);
    if (nest.regrouping) return regroup(*this, nest, loops);
    if (Stmt held = hold_patch(*this, nest, loops)) return held;
    Stmt point =
        nest.stage->external ? call_extern_stage(plan, storage, nest) : build_point(nest, needs_atomics(nest, loops));
    return wrap(loops, point, nest.loops.back()->kernel, *nest.stage);
}

Stmt StatementBuilder::build_point(const Nest &nest, bool atomically) {
    const plan::Stage &stage = *nest.stage;
    Flattener flatten(storage, nest, thread_position(nest.loops.back()));
    Store store;
    std::vector<Stmt> steps;
    for (const plan::PointStore &earlier : stage.earlier_stores) {
        llvm::append_range(store.writes, flatten.writes(earlier));
        steps.push_back(tracer.stores(nest, flatten, earlier.coordinates, earlier.values));
    }
    steps.push_back(guard(nest.is_new_point, tracer.stores(nest, flatten, stage.coordinates, stage.values)));
    std::vector<Expr> values;
    for (const auto &[i, value] : llvm::enumerate(stage.values))
        values.push_back(select(nest.is_new_point, flatten(value), flatten.stored_value(int(i))));
    if (atomically) {
        steps.push_back(flatten.store_atomically(values));
    } else if (Stmt last = flatten.store(values)) {
        llvm::append_range(store.writes, as<Store>(last)->writes);
        steps.push_back(make(std::move(store)));
    }
    return guard(flatten.storing_threads(), with_effects(nest, flatten, block(std::move(steps))));
}

Stmt StatementBuilder::with_effects(const Nest &nest, Flattener &flatten, Stmt point) {
    const plan::Stage &stage = *nest.stage;
    auto run = [&](const std::vector<Expr> &effects, bool early) {
        std::vector<Stmt> all{tracer.loads(nest, flatten, early)};
        for (Expr effect : effects) all.push_back(plan::effect_statement(flatten(effect)));
        return guard(nest.is_new_point, block(std::move(all)));
    };
    return block({run(stage.early_effects, true),
                  guard(flatten(stage.data_condition), block({run(stage.effects, false), std::move(point)}))});
}

Stmt build_statements(plan::Plan &plan) {
    StatementBuilder builder(plan);
    Stmt body = link_forks(plan, builder.with_producers(plan.root(), nullptr));
    return builder.tracer.pipeline(with_digests(plan, builder.storage, builder.meters.pipeline(body)));
}

} // namespace heddle::lower
