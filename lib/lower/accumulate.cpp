#include "lower/accumulate.h"

#include "arith/build.h"
#include "plan/kernels.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

class Accumulator {
public:
    Accumulator(StatementBuilder &builder, const Accumulation &job)
        : builder_(builder), job_(job), arena_(builder.plan.arena), slot_loops_(find_slot_loops(job)),
          slot_(slot_of(job, slot_loops_, arena_)),
          own_(job.stage.name + ".partial", job.combiner, Memory::Stack, slot_.count,
               job.enclosing_vectors.empty() && llvm::all_of(slot_loops_, std::mem_fn(&Loop::is_reduced))) {}

    Stmt run() {
        emit(slot_loops_, own_.store(slot_.index, job_.combiner.identity()));
        emit(job_.loops, block({job_.effects, guard(job_.condition, own_.merge_in(slot_.index, job_.contribution))}));
        merge_vector_lanes();
        for (const Loop &loop : job_.loops)
            if (loop.is_reduced && loop.is_thread()) is_reduced_axis_[loop.axis] = true;
        std::array<int64_t, 3> merged = merge_warp_lanes();
        deliver_across_warps(merged);
        return own_.allocate(block(std::move(steps_)));
    }

private:
    /// A thread has an accumulator for each iteration of these.
    static std::vector<Loop> find_slot_loops(const Accumulation &job) {
        std::vector<Loop> found;
        for (const Loop &loop : job.loops) {
            if (loop.is_thread() || (loop.is_reduced && loop.kind != LoopKind::Vectorized)) continue;
            found.push_back({loop.counter, loop.value, most_iterations(loop.counter), loop.kind, -1, loop.is_reduced});
        }
        return found;
    }

    static Slice slot_of(const Accumulation &job, llvm::ArrayRef<Loop> loops, Arena &arena) {
        std::vector<Slice> digits;
        for (const Loop &loop : llvm::reverse(loops)) digits.push_back({loop.value, loop.trip_count});
        llvm::append_range(digits, job.enclosing_vectors);
        return combine_slices(digits, arena);
    }

    void emit(llvm::ArrayRef<Loop> loops, Stmt body) {
        steps_.push_back(builder_.wrap(loops, std::move(body), job_.kernel, job_.stage));
    }

    /// Folds the upper half of each reduced vector onto the lower, until lane 0 has it all.
    void merge_vector_lanes() {
        for (size_t i = slot_loops_.size(); i-- > 0;) {
            if (!slot_loops_[i].is_reduced) continue;
            const Symbol *counter = slot_loops_[i].counter;
            for (int64_t lanes = slot_loops_[i].trip_count->value; lanes > 1; lanes = (lanes + 1) / 2) {
                const Symbol *lane = arena_.new_symbol("lane", index_type, {0, lanes / 2 - 1});
                Expr value = lanes / 2 == 1 ? arena_.index(0) : lane->expr;
                slot_loops_[i] = {lane, value, arena_.index(lanes / 2), LoopKind::Vectorized};
                Partial upper = own_.load(substitute(slot_.index, counter, value + (lanes + 1) / 2));
                emit(slot_loops_, own_.merge_in(substitute(slot_.index, counter, value), upper));
            }
            slot_.index = substitute(slot_.index, counter, arena_.index(0));
            slot_loops_.erase(slot_loops_.begin() + ptrdiff_t(i));
        }
    }

    Expr thread(size_t axis) const { return job_.kernel->thread_index[axis]->expr; }
    int64_t threads(size_t axis) const { return job_.kernel->threads[axis]->value; }

    /// Exchanges along each bit of the lane number that belongs to a reduced axis. Returns how many neighbours on
    /// each axis now hold the same total.
    std::array<int64_t, 3> merge_warp_lanes() {
        std::array<int64_t, 3> merged{1, 1, 1};
        if (!llvm::is_contained(is_reduced_axis_, true) || !job_.kernel->whole_warps) return merged;
        Expr lane = cast(int32_type, (thread(0) + (thread(1) + thread(2) * threads(1)) * threads(0)) % plan::warp_size);
        int64_t bit = 1;
        for (size_t axis = 0; axis < 3; axis++) {
            int64_t covered = 1;
            for (; bit < plan::warp_size && threads(axis) % (covered * 2) == 0; bit *= 2, covered *= 2) {
                if (!is_reduced_axis_[axis]) continue;
                Expr partner = cast(index_type, build(Op::Xor, {lane, arena_.integer(int32_type, bit)}));
                Partial theirs = own_.load(slot_.index);
                for (Expr &element : theirs) element = shuffle(element, partner, plan::warp_size);
                emit(slot_loops_, own_.merge_in(slot_.index, theirs));
                merged[axis] *= 2;
            }
            if (covered != threads(axis)) break;
        }
        return merged;
    }

    void deliver_across_warps(const std::array<int64_t, 3> &merged) {
        std::vector<Slice> kept, groups;
        Expr is_first_of_group = arena_.boolean(true);
        for (const Loop &loop : llvm::reverse(slot_loops_)) kept.push_back({loop.value, loop.trip_count});
        for (size_t axis = 0; axis < 3 && llvm::is_contained(is_reduced_axis_, true); axis++) {
            (is_reduced_axis_[axis] ? groups : kept)
                .push_back({thread(axis) / merged[axis], arena_.index(threads(axis) / merged[axis])});
            is_first_of_group = both(is_first_of_group, le(thread(axis) % merged[axis], 0));
        }
        Slice cell = combine_slices(kept, arena_), group = combine_slices(groups, arena_);
        Stmt delivery = job_.deliver(own_.load(slot_.index));
        if (is_const(group.count, 1)) return emit(without_reduced(job_.loops), guard(job_.receivers, delivery));

        Partials shared(job_.stage.name + ".warps", job_.combiner, Memory::Shared, cell.count * group.count);
        size_t first_step = steps_.size();
        emit(slot_loops_,
             guard(is_first_of_group, shared.store(cell.index + group.index * cell.count, own_.load(slot_.index))));
        const Symbol *other = arena_.new_symbol("warp", index_type, {1, group.count->value - 1});
        LoopKind kind = group.count->value <= plan::warp_size ? LoopKind::Unrolled : LoopKind::Serial;
        Stmt gather = make(For{other, arena_.index(1), group.count, kind,
                               own_.merge_in(slot_.index, shared.load(cell.index + other->expr * cell.count))});
        emit(without_reduced(job_.loops),
             guard(job_.receivers, block({own_.store(slot_.index, shared.load(cell.index)), gather, delivery})));
        Stmt exchange = shared.allocate(block({steps_.begin() + ptrdiff_t(first_step), steps_.end()}));
        steps_.resize(first_step);
        steps_.push_back(exchange);
    }

    StatementBuilder &builder_;
    const Accumulation &job_;
    Arena &arena_;
    std::vector<Loop> slot_loops_;
    Slice slot_;
    Partials own_;
    std::array<bool, 3> is_reduced_axis_{};
    std::vector<Stmt> steps_;
};

} // namespace

std::vector<Loop> without_reduced(llvm::ArrayRef<Loop> loops) {
    std::vector<Loop> kept;
    for (const Loop &loop : loops) {
        if (loop.is_reduced) continue;
        kept.push_back(loop);
        kept.back().level = nullptr;
        llvm::erase_if(kept.back().guards, [&](Expr guard) {
            return llvm::any_of(
                loops, [&](const Loop &other) { return other.is_reduced && guard->depends_on(other.counter); });
        });
    }
    return kept;
}

Stmt accumulate(StatementBuilder &builder, const Accumulation &accumulation) {
    return Accumulator(builder, accumulation).run();
}

} // namespace heddle::lower
