#include "lower/scan_tile.h"

#include "arith/build.h"
#include "plan/kernels.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lower {

using namespace ir;

/// Unrolled, all parts are loaded at once, each into registers of its own.
constexpr int64_t most_unrolled_parts = 16;

std::vector<Loop> pure_loops(const plan::Nest &nest, llvm::ArrayRef<Loop> loops) {
    std::vector<Loop> kept;
    for (const Loop &loop : loops) {
        if (loop.level->is_scanned) continue;
        kept.push_back(loop);
        kept.back().level = nullptr;
        llvm::erase_if(kept.back().guards, [&](Expr guard) {
            return llvm::any_of(
                nest.loops, [&](plan::Level *other) { return other->is_scanned && guard->depends_on(other->counter); });
        });
    }
    return kept;
}

std::vector<Loop> slot_loops(llvm::ArrayRef<Loop> loops) {
    std::vector<Loop> found;
    for (const Loop &loop : loops)
        if (!loop.is_thread()) found.push_back({loop.counter, loop.value, most_iterations(loop.counter), loop.kind});
    return found;
}

Slice slot_of(llvm::ArrayRef<Loop> loops, llvm::ArrayRef<Slice> vectors, Arena &arena) {
    std::vector<Slice> digits;
    for (const Loop &loop : llvm::reverse(loops)) digits.push_back({loop.value, loop.trip_count});
    llvm::append_range(digits, vectors);
    return combine_slices(digits, arena);
}

ScanTile::ScanTile(StatementBuilder &builder, const plan::Nest &nest, const Steps &steps, llvm::ArrayRef<Loop> loops,
                   llvm::ArrayRef<plan::Level *> digits, std::vector<Slice> vectors)
    : builder_(builder), arena_(builder.plan.arena), nest_(nest), kernel_(nest.loops.back()->kernel), algebra_(steps),
      loops_(loops), vectors_(std::move(vectors)), lanes_{arena_.index(0), arena_.index(1)},
      is_leader_(arena_.boolean(true)), is_first_(is_leader_) {
    for (size_t axis = 0; axis < 3; axis++)
        apart_[axis] = kernel_ ? Slice{kernel_->thread_index[axis]->expr, kernel_->threads[axis]} : lanes_;
    for (const plan::Level *digit : digits) {
        if (!digit->is_thread()) {
            const Way way = digit->kind == LoopKind::Vectorized && !kernel_ ? Way::Vector : Way::Serial;
            digits_.push_back({way, {digit->value, most_iterations(digit->counter)}, digit->counter});
            continue;
        }
        Slice threads = apart_[digit->axis];
        if (digit->axis == 0 && kernel_->whole_warps) {
            lanes_ = {threads.index % kernel_->lane_group, arena_.index(kernel_->lane_group)};
            digits_.push_back({Way::Lanes, lanes_, nullptr});
            threads = {threads.index / kernel_->lane_group, threads.count / kernel_->lane_group};
        }
        if (!is_const(threads.count, 1)) digits_.push_back({Way::Shared, threads, nullptr});
        is_leader_ = both(is_leader_, le(threads.index, 0));
        apart_[digit->axis] = {arena_.index(0), arena_.index(1)};
    }
}

const ScanTile::Table &ScanTile::new_table(const Partial &like, std::vector<Loop> loops) {
    const Slice slot = slot_of(loops, vectors_, arena_);
    return tables_.emplace_back(
        Table{{nest_.stage->name + ".scan", like, Memory::Stack, slot.count}, std::move(loops), slot.index});
}

/// With a cell for each thread that is not known to hold the same.
const ScanTile::Table &ScanTile::new_shared_table(const std::vector<Loop> &loops, Slice part) {
    std::vector<Slice> digits(apart_.begin(), apart_.end());
    for (const Digit &digit : digits_)
        if (!digit.counter && !digit.parts) digits.push_back(digit.place);
    digits.push_back(slot_of(loops, {}, arena_));
    digits.push_back(part);
    const Slice cell = combine_slices(digits, arena_);
    return tables_.emplace_back(
        Table{{nest_.stage->name + ".threads", algebra_.identity(), Memory::Shared, cell.count}, loops, cell.index});
}

void ScanTile::emit(llvm::ArrayRef<Loop> loops, Stmt body) {
    steps_.push_back(builder_.wrap(loops, std::move(body), kernel_, *nest_.stage));
}

void ScanTile::set(const Table &table, const Partial &value) {
    emit(table.loops, table.cells.store(table.slot, value));
}

void ScanTile::for_each_chain(Stmt body) {
    emit(top_->loops, std::move(body));
}

Partial ScanTile::neighbour(const Digit &digit, Expr position) const {
    if (digit.way == Way::Lanes) return shuffle_each(digit.prefixes->value(), position, digit.place.count->value);
    return digit.prefixes->cells.load(substitute(digit.prefixes->slot, digit.counter, max(position, 0)));
}

const ScanTile::Table &ScanTile::compose(Digit &digit) {
    const Table &parts = *digit.parts;
    const auto [position, count] = digit.place;
    std::vector<Loop> others = parts.loops;
    llvm::erase_if(others, [&](const Loop &loop) { return loop.counter == digit.counter; });
    const Table &totals = new_table(algebra_.identity(), others);
    auto fold = [&](Expr i, const Partial &part) {
        return totals.cells.store(totals.slot, select_each(le(i, 0), part, algebra_.compose(totals.value(), part)));
    };
    if (digit.way == Way::Serial) {
        emit(parts.loops, fold(position, parts.value()));
        return totals;
    }
    const Table &prefixes = *(digit.prefixes = &new_table(algebra_.identity(), parts.loops));
    set(prefixes, parts.value());
    if (digit.way == Way::Shared) {
        const Symbol *other = arena_.new_symbol("part", index_type, {0, count->value - 1});
        const Table &shared = new_shared_table(others, {other->expr, count});
        emit(others, guard(is_first_, shared.cells.store(substitute(shared.slot, other, position), parts.value())));
        const Expr is_mine = both(eq(other->expr, position), le(1, other->expr));
        const Stmt each =
            block({prefixes.cells.store(prefixes.slot, select_each(is_mine, totals.value(), prefixes.value())),
                   fold(other->expr, shared.value())});
        const LoopKind kind = count->value <= most_unrolled_parts ? LoopKind::Unrolled : LoopKind::Serial;
        emit(others, make(For{other, arena_.index(0), count, kind, each}));
    } else {
        for (int64_t reach = 1; reach < count->value; reach *= 2)
            set(prefixes,
                select_each(le(reach, position), algebra_.compose(neighbour(digit, position - reach), prefixes.value()),
                            prefixes.value()));
        set(totals, neighbour(digit, count - 1));
    }
    if (!digit.counter) is_first_ = both(is_first_, le(position, 0));
    return totals;
}

void ScanTile::go_up(const Partial &point, const Stmt &effects) {
    std::vector<Loop> slots = slot_loops(loops_);
    // A GPU's vectors are only for its loads and stores.
    for (Loop &loop : slots)
        if (kernel_ && loop.kind == LoopKind::Vectorized) loop.kind = LoopKind::Unrolled;
    top_ = points_ = &new_table(algebra_.identity(), slots);
    set(*points_, algebra_.identity());
    emit(loops_, block({effects, points_->cells.store(points_->slot, point)}));
    for (Digit &digit : digits_) {
        digit.parts = top_;
        top_ = &compose(digit);
    }
    total_ = top_->value();
}

std::pair<std::function<Stmt(const Partial &)>, Partial> ScanTile::broadcast() {
    const Table &table = is_true(is_leader_) ? new_table(algebra_.identity(), top_->loops)
                                             : new_shared_table(top_->loops, {arena_.index(0), arena_.index(1)});
    const Expr writes = is_true(is_leader_) ? is_leader_ : is_first_;
    return {[&table, writes](const Partial &value) { return guard(writes, table.cells.store(table.slot, value)); },
            table.value()};
}

void ScanTile::come_down(const Partial &state, llvm::function_ref<Stmt(const Partial &)> store) {
    const Table *above = &new_table(state, top_->loops), *last_steps = points_;
    set(*above, state);
    for (const Digit &digit : llvm::reverse(digits_)) {
        const Expr position = digit.place.index;
        if (&digit == digits_.data() && (digit.way == Way::Lanes || digit.way == Way::Vector)) {
            last_steps = digit.prefixes;
            break;
        }
        const Table &before = new_table(state, digit.parts->loops);
        if (digit.way == Way::Serial) {
            emit(before.loops,
                 block({before.cells.store(before.slot, above->value()),
                        above->cells.store(above->slot, algebra_.apply(digit.parts->value(), above->value()))}));
        } else {
            const Partial prefix = digit.way == Way::Shared ? digit.prefixes->value() : neighbour(digit, position - 1);
            set(before, select_each(le(position, 0), above->value(), algebra_.apply(prefix, above->value())));
        }
        above = &before;
    }
    std::vector<Loop> without_producers(loops_.begin(), loops_.end());
    for (Loop &loop : without_producers) loop.level = nullptr;
    emit(without_producers, store(algebra_.apply(last_steps->value(), above->value())));
}

Stmt ScanTile::finish() const {
    Stmt all = block(steps_);
    for (const Table &table : tables_) all = table.cells.allocate(all);
    return all;
}

} // namespace heddle::lower
