#include "lower/flatten.h"

#include "arith/build.h"
#include "gpu/layout.h"
#include "ir/walk.h"
#include "plan/splits.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;
using plan::Instance;
using plan::Level;
using plan::Sharing;

ThreadPosition thread_position(Level *level, bool reduced) {
    ThreadPosition position;
    for (const Level *loop : plan::levels_between(level, nullptr)) {
        const plan::Nest *nest = level->nest;
        bool is_summed = !reduced && loop->nest == nest && loop->is_reduced &&
                         llvm::is_contained(llvm::drop_begin(nest->loops, nest->regrouping->first_private), loop);
        if (loop->is_thread() && !is_summed) position[loop->axis] = loop->value;
    }
    return position;
}

Expr first_thread(const plan::Kernel *kernel, const ThreadPosition &position, Arena &arena) {
    Expr is_first = arena.boolean(true);
    for (size_t axis = 0; kernel && axis < 3; axis++)
        if (!position[axis]) is_first = both(is_first, le(kernel->thread_index[axis]->expr, 0));
    return is_first;
}

Flattener::Flattener(const StorageMap &storage, const plan::Nest &nest, const ThreadPosition &position)
    : storage_(storage), nest_(nest), kernel_(nest.loops.back()->kernel), position_(position),
      bind_(substitution(nest.bindings)),
      lower_calls_([](Expr e) { return e->varies_in_time; },
                   [this](Expr, Expr e) {
                       return e.op() == Op::Call ? read(*nest_.producers.at(e->callee), int(e->value), e->operands) : e;
                   }) {
    Arena &arena = nest.box.used.arena();
    Sharing sharing = nest.instance->sharing;
    bool is_replicated = sharing == Sharing::Private || sharing == Sharing::Distributed;
    storing_threads_ = is_replicated ? arena.boolean(true) : first_thread(kernel_, position_, arena);
    for (Expr &value : position_)
        if (!value && !is_replicated && !nest.regrouping) value = arena.index(0);
    for (Expr coordinate : nest.stage->coordinates) coordinates_.push_back((*this)(coordinate));
    if (sharing == Sharing::Distributed) claim_own_register();
}

bool Flattener::is_this_thread(int axis, Expr owner) {
    Expr self = position_[axis] ? position_[axis] : kernel_->thread_index[axis]->expr;
    if (owner == self) return true;
    Prover prover;
    for (const Level *loop : plan::levels_between(nest_.loops.back(), nullptr)) {
        if (!loop->nest) continue;
        prover.assume(lt(loop->value, loop->extent));
        for (Expr guard : loop->guards) prover.assume(guard);
    }
    return prover.proves(eq(owner, self));
}

void Flattener::claim_own_register() {
    const Instance &instance = *nest_.instance;
    gpu::Place place =
        &nest_ == instance.layout ? gpu::own_place(nest_) : gpu::place_of(*instance.layout, coordinates_);
    own_slot_ = place.slot;
    storing_threads_ = place.exists;
    ThreadPosition outside = thread_position(instance.store);
    for (int axis = 0; axis < 3; axis++) {
        Expr owner = place.owner[axis];
        if (owner && !position_[axis]) {
            storing_threads_ = both(storing_threads_, eq(owner, kernel_->thread_index[axis]->expr));
            if (!nest_.regrouping) position_[axis] = owner;
            continue;
        }
        auto is_summed = [&](const Level *loop) { return loop->is_thread() && loop->axis == axis && loop->is_reduced; };
        if (llvm::any_of(nest_.loops, is_summed) || outside[axis] || !position_[axis]) continue;
        if (!owner || !is_this_thread(axis, owner))
            refuse(ErrorKind::Schedule, nest_.stage->source->where,
                   fmt::format(
                       "{} stores to a register that another thread owns: {} is spread over threads as {} computes it.",
                       nest_.stage->name, instance.func->name, instance.layout->stage->name),
                   fmt::format(
                       "Give both stages the same splits and thread loops, or use {}.store_in(MemoryType::GPUShared).",
                       instance.func->name));
    }
}

Expr Flattener::read(const Instance &instance, int element, llvm::ArrayRef<Expr> coordinates) {
    const Buffer *buffer = storage_[instance].buffers[element];
    if (instance.sharing != Sharing::Distributed) return load(buffer, storage_.offset(instance, element, coordinates));
    if (&instance == nest_.instance) return load(buffer, own_slot_);
    gpu::Place place = gpu::place_of(*instance.layout, coordinates);
    Expr value = load(buffer, place.slot);
    for (int axis = 0; axis < 3; axis++) {
        if (!place.owner[axis] || is_this_thread(axis, place.owner[axis])) continue;
        // Lanes reach only their own warp, and just the block's first holds the data.
        bool in_first_warp =
            (position_[0] ? position_[0] : kernel_->thread_index[0]->expr)->range.max < kernel_->lane_group;
        if (axis > 0 || !place.by_lanes || !in_first_warp)
            refuse(ErrorKind::Schedule, instance.func->source->schedule.compute_where,
                   fmt::format("{} reads {} from the registers of a thread that may be outside its warp.",
                               nest_.stage->name, instance.func->name),
                   fmt::format("Spread both over gpu_lanes, have each thread read only what it computed, or use "
                               "{}.store_in(MemoryType::GPUShared).",
                               instance.func->name));
        value = shuffle(value, place.owner[axis], kernel_->lane_group);
    }
    return value;
}

Expr Flattener::stored_offset(int element) {
    return own_slot_ ? own_slot_ : storage_.offset(*nest_.instance, element, coordinates_);
}

Expr Flattener::stored_value(int element) {
    return load(storage_[*nest_.instance].buffers[element], stored_offset(element));
}

Stmt Flattener::store(llvm::ArrayRef<Expr> values) {
    Store store;
    bool follows_others = !nest_.stage->earlier_stores.empty();
    for (const auto &[i, value] : llvm::enumerate(values))
        if (follows_others || value != stored_value(int(i)))
            store.writes.push_back({storage_[*nest_.instance].buffers[i], stored_offset(int(i)), value});
    return make(std::move(store));
}

std::vector<Write> Flattener::writes(const plan::PointStore &earlier) {
    std::vector<Expr> place;
    place.reserve(earlier.coordinates.size());
    for (Expr coordinate : earlier.coordinates) place.push_back((*this)(coordinate));
    std::vector<Write> all;
    for (const auto &[i, value] : llvm::enumerate(earlier.values))
        all.push_back({storage_[*nest_.instance].buffers[i],
                       own_slot_ ? own_slot_ : storage_.offset(*nest_.instance, int(i), place), (*this)(value)});
    return all;
}

Stmt Flattener::store_atomically(llvm::ArrayRef<Expr> values) {
    const std::vector<const Buffer *> &buffers = storage_[*nest_.instance].buffers;
    std::vector<Stmt> updates;
    for (const auto &[i, value] : llvm::enumerate(values)) {
        const Symbol *old = value.arena().new_symbol("old", value.type());
        Expr updated = replace(value, stored_value(int(i)), old->expr);
        auto is_own = [&](Expr load) { return llvm::is_contained(buffers, load->buffer); };
        if (llvm::any_of(find_all(updated, Op::Load), is_own)) {
            Reference place{buffers[0], stored_offset(0), true};
            return block({make(Invoke{"heddle_rt_lock", {Expr()}, {place}}), store(values),
                          make(Invoke{"heddle_rt_unlock", {Expr()}, {place}})});
        }
        updates.push_back(make(AtomicUpdate{buffers[i], stored_offset(int(i)), old, updated}));
    }
    return block(std::move(updates));
}

} // namespace heddle::lower
