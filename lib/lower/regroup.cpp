#include "lower/regroup.h"

#include "arith/build.h"
#include "lower/accumulate.h"
#include "plan/kernels.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace heddle::lower {

using namespace ir;

namespace {

class Regrouper {
public:
    Regrouper(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops)
        : builder_(builder), arena_(builder.plan.arena), nest_(nest), stage_(*nest.stage),
          regrouping_(*nest.regrouping), kernel_(nest.loops.back()->kernel), loops_(loops),
          combiner_(nest, builder.plan.program), position_(thread_position(nest.loops.back(), false)),
          result_(builder.storage, nest, position_) {}

    Stmt run() {
        if (regrouping_.has_tasks()) return wrap(loops_.take_front(regrouping_.first_task), through_tasks());
        std::vector<Loop> remaining(loops_.take_front(regrouping_.first_private));
        for (const Loop &loop : loops_.drop_front(regrouping_.first_private))
            if (!loop.is_reduced) remaining.push_back(loop);
        bool atomically = needs_atomics(nest_, remaining);
        Stmt body = accumulate_points(result_.storing_threads(),
                                      [&](const Partial &total) { return finish(total, atomically); });
        return wrap(loops_.take_front(regrouping_.first_private), body);
    }

private:
    Stmt wrap(llvm::ArrayRef<Loop> loops, Stmt body) { return builder_.wrap(loops, std::move(body), kernel_, stage_); }

    plan::Level *level_around(size_t position) const {
        return position ? nest_.loops[position - 1] : nest_.instance->compute;
    }

    /// An allocation inside a vector has one size for all lanes.
    Expr most_in_any_lane(Expr count) const {
        plan::Level *level = level_around(regrouping_.first_task);
        const std::vector<plan::Level *> around = plan::levels_between(level, nullptr);
        for (const plan::Level *loop : llvm::reverse(around))
            if (loop->kind == LoopKind::Vectorized) return plan::bound_over_loops(count, level, loop->parent, 0);
        return count;
    }

    Stmt finish(const Partial &total, bool atomically) {
        std::vector<Expr> old;
        for (size_t i = 0; i < stage_.values.size(); i++) old.push_back(result_.stored_value(int(i)));
        std::vector<Expr> values = combiner_.finish(old, total);
        Stmt trace = builder_.tracer.stores(nest_, result_, stage_.coordinates, values);
        return block({trace, atomically ? result_.store_atomically(values) : result_.store(values)});
    }

    Stmt accumulate_points(Expr receivers, std::function<Stmt(const Partial &)> deliver) {
        Flattener flatten(builder_.storage, nest_, thread_position(nest_.loops.back()));
        Partial contribution = combiner_.contribution();
        for (Expr &element : contribution) element = flatten(element);
        // Threads on an axis that the stage lacks would only repeat the work of those that store it.
        Expr condition = flatten(stage_.data_condition);
        if (nest_.instance->sharing != plan::Sharing::Distributed && !condition->varies_in_time)
            condition = both(flatten.storing_threads(), condition);
        size_t first = regrouping_.first_private;
        return accumulate(builder_, {stage_, combiner_, kernel_, vector_slices(level_around(first)),
                                     loops_.drop_front(first), condition, contribution, receivers, std::move(deliver),
                                     builder_.with_effects(nest_, flatten, nullptr)});
    }

    Stmt through_tasks() {
        llvm::ArrayRef<Loop> all = loops_.drop_front(regrouping_.first_task);
        llvm::ArrayRef<Loop> tasks = all.take_front(regrouping_.end_of_tasks - regrouping_.first_task);
        llvm::ArrayRef<Loop> between =
            loops_.slice(regrouping_.end_of_tasks, regrouping_.first_private - regrouping_.end_of_tasks);
        std::vector<Loop> elements = without_reduced(all);
        std::vector<Slice> element_digits = vector_slices(level_around(regrouping_.first_task)), task_digits;
        for (const Loop &loop : llvm::reverse(elements)) element_digits.push_back({loop.value, loop.trip_count});
        for (const Loop &loop : llvm::reverse(tasks))
            if (loop.is_reduced) task_digits.push_back({loop.value, loop.trip_count});
        Slice element = combine_slices(element_digits, arena_), task = combine_slices(task_digits, arena_);
        Partials partials(stage_.name + ".tasks", combiner_, kernel_ ? Memory::Device : Memory::Heap,
                          max(most_in_any_lane(element.count * task.count), 0));
        Expr cell = element.index + task.index * element.count, writers = first_thread(kernel_, position_, arena_);

        // Usually each cell is written exactly once. Otherwise it starts from the identity.
        auto is_reduced_guard = [&](Expr guard) {
            return llvm::any_of(all,
                                [&](const Loop &loop) { return loop.is_reduced && guard->depends_on(loop.counter); });
        };
        bool once =
            llvm::none_of(
                all,
                [&](const Loop &loop) { return !loop.is_reduced && llvm::any_of(loop.guards, is_reduced_guard); }) &&
            llvm::none_of(between, [](const Loop &loop) { return loop.is_reduced; }) &&
            llvm::none_of(all.take_front(regrouping_.first_private - regrouping_.first_task), [&](const Loop &loop) {
                return llvm::any_of(loop.guards, is_reduced_guard) || (loop.is_reduced && !loop.guards.empty());
            });
        std::vector<Stmt> steps;
        if (!once) {
            std::vector<Loop> cells;
            for (const Loop &loop : all)
                if (&loop < tasks.end() || !loop.is_reduced)
                    cells.push_back({loop.counter, loop.value, loop.trip_count, loop.kind, loop.axis});
            steps.push_back(wrap(cells, guard(writers, partials.store(cell, combiner_.identity()))));
        }
        Stmt body = accumulate_points(writers, [&](const Partial &total) {
            return once ? partials.store(cell, total) : partials.merge_in(cell, total);
        });
        steps.push_back(wrap(all.take_front(regrouping_.first_private - regrouping_.first_task), body));
        steps.push_back(merge_tasks(std::move(elements), task.count,
                                    [&](Expr index) { return partials.load(element.index + index * element.count); }));
        return partials.allocate(block(std::move(steps)));
    }

    Loop new_reduced_loop(Expr count, LoopKind kind, int axis) {
        const Symbol *counter =
            arena_.new_symbol(stage_.name + ".task", index_type, {0, std::max<int64_t>(count->range.max - 1, 0)});
        return {counter, count->range.max <= 1 ? arena_.index(0) : counter->expr, count, kind, axis, true};
    }

    Stmt merge_tasks(std::vector<Loop> elements, Expr task_count, llvm::function_ref<Partial(Expr)> partial_of) {
        Accumulation job{.stage = stage_,
                         .combiner = combiner_,
                         .condition = arena_.boolean(true),
                         .receivers = arena_.boolean(true),
                         .deliver = [&](const Partial &total) { return finish(total, false); }};
        std::optional<plan::Kernel> kernel;
        if (kernel_) {
            kernel = merging_kernel(elements, task_count, job);
            job.kernel = &*kernel;
        } else {
            job.loops = {new_reduced_loop(task_count, LoopKind::Serial, -1)};
            for (const Loop &loop : llvm::reverse(elements))
                if (loop.kind == LoopKind::Vectorized) job.enclosing_vectors.push_back({loop.value, loop.trip_count});
            llvm::append_range(job.enclosing_vectors, vector_slices(level_around(regrouping_.first_task)));
        }
        Expr index = job.loops[0].value;
        if (job.loops.size() == 2) {
            index = index + job.loops[1].value * job.loops[0].trip_count;
            job.loops[1].guards = {lt(index, task_count)};
        }
        job.contribution = partial_of(index);
        return builder_.wrap(elements, accumulate(builder_, job), job.kernel, stage_);
    }

    /// The elements keep their blocks and threads, and the block's spare threads share out the partial results.
    plan::Kernel merging_kernel(std::vector<Loop> &elements, Expr task_count, Accumulation &job) {
        std::array<Expr, 3> threads;
        threads.fill(arena_.index(1));
        int thread_axes = 0, block_axes = 0;
        int64_t spare = plan::max_block_threads;
        for (Loop &loop : llvm::reverse(elements)) {
            if (loop.kind == LoopKind::Vectorized) loop.kind = LoopKind::Unrolled;
            if (loop.kind == LoopKind::GpuBlock) loop.axis = block_axes++;
            if (loop.kind != LoopKind::GpuThread && loop.kind != LoopKind::GpuLane) continue;
            threads[thread_axes] = kernel_->threads[loop.axis];
            spare /= int64_t(std::bit_ceil(uint64_t(threads[thread_axes]->range.max)));
            loop.axis = thread_axes++;
        }
        if (block_axes == 0)
            elements.insert(elements.begin(), new_reduced_loop(arena_.index(1), LoopKind::GpuBlock, 0));
        spare = std::min<int64_t>({spare, thread_axes == 2 ? 64 : spare,
                                   int64_t(std::bit_floor(uint64_t(std::max<int64_t>(task_count->range.max, 1))))});
        bool shares = thread_axes < 3 && spare > 1 && llvm::all_of(threads, [](Expr e) { return is_const(e); });
        if (shares) {
            threads[thread_axes] = arena_.index(spare);
            job.loops.push_back(new_reduced_loop(threads[thread_axes], LoopKind::GpuThread, thread_axes));
        }
        job.loops.push_back(
            new_reduced_loop(shares ? ceil_div(task_count, arena_.index(spare)) : task_count, LoopKind::Serial, -1));
        plan::Kernel kernel = plan::shape_kernel(threads, shares);
        ThreadPosition position;
        for (int axis = 0; axis < thread_axes; axis++) position[axis] = kernel.thread_index[axis]->expr;
        job.receivers = first_thread(&kernel, position, arena_);
        return kernel;
    }

    StatementBuilder &builder_;
    Arena &arena_;
    const plan::Nest &nest_;
    const plan::Stage &stage_;
    const plan::Regrouping &regrouping_;
    const plan::Kernel *kernel_;
    llvm::ArrayRef<Loop> loops_;
    Combiner combiner_;
    ThreadPosition position_;
    Flattener result_;
};

} // namespace

Stmt regroup(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops) {
    return Regrouper(builder, nest, loops).run();
}

} // namespace heddle::lower
