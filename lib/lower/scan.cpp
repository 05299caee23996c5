#include "lower/scan.h"

#include "arith/build.h"
#include "lower/look_back.h"
#include "lower/scan_tile.h"
#include "plan/kernels.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

/// Other blocks wait for one that has no points, so what guards the RVar may guard only its accesses.
std::vector<Loop> with_guards_innermost(const plan::Scan &scan, std::vector<Loop> loops) {
    if (!scan.tasks || scan.tasks->kind != LoopKind::GpuBlock) return loops;
    for (Loop &loop : llvm::drop_end(loops)) {
        llvm::erase_if(loop.guards, [&](Expr guard) {
            if (guard->depends_on(scan.tasks->counter)) loops.back().guards.push_back(guard);
            return guard->depends_on(scan.tasks->counter);
        });
    }
    return loops;
}

class Scanner {
public:
    Scanner(StatementBuilder &builder, const plan::Nest &nest, const plan::Scan &scan, llvm::ArrayRef<Loop> loops)
        : builder_(builder), arena_(builder.plan.arena), nest_(nest), scan_(scan), loops_(loops), steps_(scan),
          flatten_(builder.storage, nest, thread_position(nest.loops.back())),
          digits_(llvm::ArrayRef(scan.digits).take_front(scan.tile_digits)),
          first_(position([](const Loop &loop) { return loop.level->is_scanned && loop.kind != LoopKind::GpuBlock; })),
          first_of_tile_(position([&](const Loop &loop) { return llvm::is_contained(digits_, loop.level); })),
          chains_(slot_loops(pure_loops(nest, loops.drop_front(first_)))),
          chain_(slot_of(chains_, vectors_around(first_), arena_)) {
        const Symbol *r = builder.plan.program.reduction_variables[0];
        for (const plan::Scan::Element &element : scan.elements)
            seed_.push_back(flatten_(substitute(element.previous, r, nest.stage->domain[0].min)));
    }

    Stmt run() {
        if (scan_.tasks && scan_.tasks->kind == LoopKind::GpuBlock) return across_blocks();
        if (scan_.tasks) return wrap(loops_.take_front(first_), across_tasks());
        const Cells state = new_carry(seed_);
        const Stmt start = with_guards(state.store(chain_.index, seed_));
        return wrap(loops_.take_front(first_), state.allocate(block({start, sweep(first_, state, true)})));
    }

private:
    size_t position(llvm::function_ref<bool(const Loop &)> matches) const {
        return llvm::find_if(loops_, matches) - loops_.begin();
    }

    std::vector<Slice> vectors_around(size_t at) const {
        return vector_slices(at ? nest_.loops[at - 1] : nest_.instance->compute);
    }

    Stmt wrap(llvm::ArrayRef<Loop> loops, Stmt body) {
        return builder_.wrap(loops, std::move(body), nest_.loops.back()->kernel, *nest_.stage);
    }

    /// For each chain that exists.
    Stmt with_guards(Stmt body) { return wrap(pure_loops(nest_, loops_.drop_front(first_)), std::move(body)); }

    Cells new_carry(const Partial &like) const {
        return {nest_.stage->name + ".carry", like, Memory::Stack, chain_.count};
    }

    ScanTile read_tile() {
        ScanTile tile(builder_, nest_, steps_, loops_.drop_front(first_of_tile_), digits_,
                      vectors_around(first_of_tile_));
        Partial point = steps_.point();
        for (Expr &value : point) value = flatten_(value);
        tile.go_up(point, builder_.with_effects(nest_, flatten_, nullptr));
        return tile;
    }

    void store_tile(ScanTile &tile, const Partial &state) {
        tile.come_down(state, [&](const Partial &values) {
            return guard(flatten_.storing_threads(),
                         block({builder_.tracer.stores(nest_, flatten_, nest_.stage->coordinates, values),
                                flatten_.store(values)}));
        });
    }

    /// The loops from `from` inwards. `carry` is a state if they store, and otherwise the stretch so far.
    Stmt sweep(size_t from, const Cells &carry, bool stores) {
        ScanTile tile = read_tile();
        const Partial before = carry.load(chain_.index);
        if (stores) store_tile(tile, before);
        tile.for_each_chain(carry.store(chain_.index, stores ? steps_.apply(tile.total(), before)
                                                             : steps_.compose(before, tile.total())));
        return wrap(loops_.slice(from, first_of_tile_ - from), tile.finish());
    }

    Stmt across_tasks() {
        Loop tasks = loops_[first_];
        const Loop within{tasks.counter,
                          arena_.index(0),
                          arena_.index(1),
                          LoopKind::Serial,
                          -1,
                          false,
                          std::exchange(tasks.guards, {}),
                          std::exchange(tasks.level, nullptr)};
        plan::Level *outermost_vector = nullptr;
        for (plan::Level *loop : plan::levels_between(within.level, nullptr))
            if (loop->kind == LoopKind::Vectorized) outermost_vector = loop;
        const Expr most = outermost_vector ? plan::bound_over_loops(tasks.trip_count, within.level->parent,
                                                                    outermost_vector->parent, 0)
                                           : tasks.trip_count;
        const Expr cell = chain_.index + tasks.value * chain_.count, size = max(most, 0) * chain_.count;
        const Cells totals(nest_.stage->name + ".totals", steps_.identity(), Memory::Heap, size);
        const Cells states(nest_.stage->name + ".states", seed_, Memory::Heap, size);
        const Cells stretch = new_carry(steps_.identity()), running = new_carry(seed_), state = new_carry(seed_);

        const Stmt measure = block({wrap(chains_, stretch.store(chain_.index, steps_.identity())),
                                    wrap(within, sweep(first_ + 1, stretch, false)),
                                    wrap(chains_, totals.store(cell, stretch.load(chain_.index)))});
        Loop in_order = tasks;
        in_order.kind = LoopKind::Serial;
        const Partial so_far = running.load(chain_.index);
        const Stmt advance =
            block({states.store(cell, so_far), running.store(chain_.index, steps_.apply(totals.load(cell), so_far))});
        const Stmt connect =
            block({with_guards(running.store(chain_.index, seed_)), wrap(in_order, with_guards(advance))});
        const Stmt finish = block(
            {with_guards(state.store(chain_.index, states.load(cell))), wrap(within, sweep(first_ + 1, state, true))});
        return totals.allocate(states.allocate(block(
            {wrap(tasks, stretch.allocate(measure)), running.allocate(connect), wrap(tasks, state.allocate(finish))})));
    }

    Stmt across_blocks() {
        const size_t start = position([](const Loop &loop) { return loop.kind == LoopKind::GpuBlock; });
        const Slice block_number{scan_.tasks->value, scan_.tasks->trip_count};
        ScanTile tile = read_tile();
        const LookBack look_back(builder_, *nest_.stage, steps_, block_number,
                                 slot_of(pure_loops(nest_, loops_.drop_front(start)), {}, arena_), tile.lanes());
        const auto [share, before] = tile.broadcast();
        // Each lane of a vector has a chain of its own to wait for.
        std::vector<Loop> chains = pure_loops(nest_, loops_.drop_front(first_));
        for (Loop &loop : chains)
            if (loop.kind == LoopKind::Vectorized) loop.kind = LoopKind::Unrolled;
        tile.add(
            wrap(chains, look_back.exchange(tile.total(), both(tile.is_leader(), flatten_.storing_threads()), share)));
        const Cells state = new_carry(seed_);
        tile.add(wrap(chains, state.store(chain_.index, steps_.apply(before, seed_))));
        store_tile(tile, state.load(chain_.index));

        std::vector<Loop> in_kernel(loops_.begin() + start, loops_.begin() + first_);
        for (Loop &loop : in_kernel)
            if (loop.kind == LoopKind::Vectorized) loop.kind = LoopKind::Unrolled;
        return wrap(loops_.take_front(start), look_back.around(wrap(in_kernel, state.allocate(tile.finish()))));
    }

    StatementBuilder &builder_;
    Arena &arena_;
    const plan::Nest &nest_;
    const plan::Scan &scan_;
    llvm::ArrayRef<Loop> loops_;
    Steps steps_;
    Flattener flatten_;
    llvm::ArrayRef<plan::Level *> digits_;
    size_t first_, first_of_tile_;
    std::vector<Loop> chains_; ///< The pure loops inside the RVar. Each iteration is a recurrence of its own.
    Slice chain_;
    Partial seed_;
};

} // namespace

Stmt scan(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops) {
    const plan::Scan &recurrence = *nest.scan; // NOLINT(bugprone-unchecked-optional-access)
    return Scanner(builder, nest, recurrence, with_guards_innermost(recurrence, loops.vec())).run();
}

} // namespace heddle::lower
