#include "lower/hold_patch.h"

#include "arith/build.h"
#include "arith/prover.h"
#include "ir/walk.h"
#include "lower/partial.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

namespace {

constexpr int64_t most_held_bytes = 2048; ///< The largest register file.
constexpr int64_t most_held_in_thread = 512;

/// Whether every step reads and writes just its own point, and nothing can tell when.
bool is_plain_update(const plan::Nest &nest) {
    const plan::Stage &stage = *nest.stage;
    const plan::Func &func = *nest.instance->func;
    auto is_traced = [](const auto &producer) { return producer.second->func->tracing.loads; };
    return stage.definition > 0 && !stage.external && llvm::all_of(stage.is_pure, std::identity()) &&
           stage.conditions.empty() && is_true(stage.data_condition) && stage.earlier_stores.empty() &&
           stage.effects.empty() && stage.early_effects.empty() && !func.has_gaps && !func.tracing.stores &&
           llvm::none_of(nest.producers, is_traced) && !nest.may_use_atomics && !nest.schedule().streaming.any() &&
           nest.blended.empty() && !llvm::is_contained(nest.tails, plan::Tail::Shift);
}

bool is_over_rvar(const Loop &loop) {
    return loop.level->nest->schedule().variables[loop.level->variable].is_reduction;
}

/// In a kernel, the patch must be one thread's part of a Func that is in memory.
bool belongs_to_thread(llvm::ArrayRef<Loop> outer, const Buffer &buffer) {
    auto has = [&](LoopKind kind) { return llvm::any_of(outer, [&](const Loop &loop) { return loop.kind == kind; }); };
    return has(LoopKind::GpuThread) && !has(LoopKind::GpuLane) && buffer.memory != Memory::Stack && !buffer.is_staged;
}

/// The innermost loops, from the outermost step that no coordinate depends on. Empty if there is none. On a CPU, steps
/// that are all unrolled are left to LLVM.
llvm::ArrayRef<Loop> steps_and_patch(llvm::ArrayRef<Loop> loops, llvm::ArrayRef<Expr> coordinates, bool is_in_kernel) {
    llvm::ArrayRef<Loop> found;
    for (size_t position = loops.size(); position-- > 0;) {
        const Loop &loop = loops[position];
        if (loop.level->shared) break;
        const bool moves = llvm::any_of(coordinates, [&](Expr e) { return e->depends_on(loop.counter); });
        const bool is_patch = loop.kind == LoopKind::Vectorized || loop.kind == LoopKind::Unrolled;
        if (is_const(loop.value)) continue;
        if (moves ? !is_patch || is_over_rvar(loop) : !loop.level->is_sequential() || !is_over_rvar(loop)) break;
        if (loop.kind == LoopKind::Serial || (is_in_kernel && !moves)) found = loops.drop_front(position);
    }
    return found;
}

/// The loops of `inner` that are not steps, with the guards that keep them within the Func. Nothing, if a guard ties
/// the two kinds together.
std::optional<std::vector<Loop>> patch_loops(llvm::ArrayRef<Loop> inner) {
    auto depends = [&](Expr guard, bool on_steps) {
        return llvm::any_of(
            inner, [&](const Loop &loop) { return is_over_rvar(loop) == on_steps && guard->depends_on(loop.counter); });
    };
    std::vector<Loop> patch;
    for (Loop loop : inner) {
        std::vector<Expr> guards;
        for (Expr guard : loop.guards) {
            if (depends(guard, true) && depends(guard, false)) return {};
            if (!depends(guard, true)) guards.push_back(guard);
        }
        if (is_over_rvar(loop))
            loop.value = loop.value.arena().index(0);
        else if (!is_const(loop.value) && !is_const(loop.trip_count))
            return {};
        patch.push_back({loop.counter, loop.value, loop.trip_count, loop.kind, -1, false, std::move(guards)});
    }
    return patch;
}

/// With the lanes side by side.
Slice cell_of(llvm::ArrayRef<Loop> patch, Arena &arena) {
    std::vector<Slice> digits;
    for (const LoopKind kind : {LoopKind::Vectorized, LoopKind::Unrolled})
        for (const Loop &loop : llvm::reverse(patch))
            if (loop.kind == kind && !is_const(loop.value)) digits.push_back({loop.value, loop.trip_count});
    return combine_slices(digits, arena);
}

/// LLVM does as well by itself, where all offsets differ by constants and none is masked.
bool is_worthwhile(llvm::ArrayRef<Loop> patch, const Buffer &buffer) {
    return llvm::any_of(patch, [&](const Loop &loop) {
        const bool is_apart = loop.kind == LoopKind::Unrolled && buffer.memory != Memory::Stack;
        return !is_const(loop.value) && (is_apart || !is_true(ir::all_of(loop.guards, loop.value.arena())));
    });
}

} // namespace

Stmt hold_patch(StatementBuilder &builder, const plan::Nest &nest, llvm::ArrayRef<Loop> loops) {
    if (!is_plain_update(nest)) return nullptr;
    const plan::Stage &stage = *nest.stage;
    Arena &arena = builder.plan.arena;
    Flattener flatten(builder.storage, nest, {});
    std::vector<Expr> coordinates;
    for (Expr coordinate : stage.coordinates) coordinates.push_back(flatten(coordinate));
    const plan::Kernel *kernel = nest.loops.back()->kernel;
    const bool is_in_kernel = kernel || nest.on_device();
    const llvm::ArrayRef<Loop> inner = steps_and_patch(loops, coordinates, is_in_kernel);
    const llvm::ArrayRef<Loop> outer = loops.drop_back(inner.size());
    auto may_race = [](const Loop &loop) { return !loop.level->is_sequential() && is_over_rvar(loop); };
    if (inner.empty() || llvm::any_of(outer, may_race) || !vector_slices(inner[0].level).empty()) return nullptr;
    const std::vector<const Buffer *> &buffers = builder.storage[*nest.instance].buffers;
    if (is_in_kernel && !belongs_to_thread(outer, *buffers[0])) return nullptr;
    std::optional<std::vector<Loop>> patch = patch_loops(inner);
    if (!patch || !is_worthwhile(*patch, *buffers[0])) return nullptr;

    const Slice cell = cell_of(*patch, arena);
    Partial stored, zeros, values;
    int64_t bytes = 0;
    for (const auto [i, buffer] : llvm::enumerate(buffers)) {
        if (buffer->may_alias) return nullptr;
        stored.push_back(flatten.stored_value(int(i)));
        zeros.push_back(cast(buffer->type, arena.index(0)));
        bytes += cell.count->value * buffer->type.bytes();
    }
    if (bytes > (is_in_kernel ? most_held_in_thread : most_held_bytes)) return nullptr;
    Cells cells(stage.name + ".held", stored, Memory::Stack, cell.count);
    cells.do_without_masks();
    const Partial held = cells.load(cell.index);
    auto is_own = [&](Expr load) { return llvm::is_contained(buffers, load->buffer); };
    for (Expr value : stage.values) {
        value = flatten(value);
        for (const auto &[from, to] : llvm::zip_equal(stored, held)) value = replace(value, from, to);
        if (llvm::any_of(find_all(value, Op::Load), is_own)) return nullptr;
        values.push_back(value);
    }

    auto wrap = [&](llvm::ArrayRef<Loop> around, Stmt body) {
        return builder.wrap(around, std::move(body), kernel, stage);
    };
    // Lanes that are masked off compute too, so they need a value.
    std::vector<Loop> whole = *patch;
    for (Loop &loop : whole) loop.guards.clear();
    return wrap(outer, cells.allocate(block(
                           {wrap(whole, cells.store(cell.index, zeros)), wrap(*patch, cells.store(cell.index, stored)),
                            wrap(inner, cells.store(cell.index, values)), wrap(*patch, flatten.store(held))})));
}

} // namespace heddle::lower
