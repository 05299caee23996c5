#include "emulator/races.h"

#include "emulator/memory.h"

#include <bit>

namespace heddle::emulator {

namespace {

bool is(Access access, Action action) {
    return static_cast<Action>(access.action) == action;
}

} // namespace

RaceDetector::RaceDetector(uint64_t bytes, unsigned granule, bool per_block)
    : pages_(bytes / granule / page_cells + 1), shift_(std::countr_zero(granule)), per_block_(per_block) {}

bool RaceDetector::unordered(Access earlier, Access now) const {
    if (earlier.epoch < block_epoch_) return earlier && !per_block_;
    return earlier.epoch == now.epoch && earlier.thread != now.thread;
}

Access RaceDetector::find_unordered(const Witnesses &set, Access now) const {
    for (const Access earlier : {set.latest, set.rival}) {
        if (unordered(earlier, now) && !(is(earlier, Action::Atomic) && is(now, Action::Atomic))) return earlier;
    }
    return {};
}

void RaceDetector::add(Witnesses &set, Access now) const {
    // A rival from another block stays unordered with everything that follows.
    if (!unordered(set.rival, now) && unordered(set.latest, now)) set.rival = set.latest;
    set.latest = now;
}

Access RaceDetector::observe(Cell &cell, Access now) const {
    add(cell.observers, now);
    const bool repeated_in_block = cell.repeat.epoch >= block_epoch_;
    if (is(now, Action::Store)) {
        cell.repeated_by_others = repeated_in_block && (cell.repeated_by_others || cell.repeat.thread != now.thread);
        cell.repeat = now;
        return is(cell.changes.latest, Action::Atomic) ? find_unordered(cell.changes, now) : Access{};
    }
    // After a store of the same value, it no longer matters whether the first store came in time.
    if (repeated_in_block && (cell.repeated_by_others || !unordered(cell.repeat, now))) return {};
    return find_unordered(cell.changes, now);
}

Access RaceDetector::change(Cell &cell, Access now) const {
    if (const Access earlier = find_unordered(cell.changes, now)) return earlier;
    if (const Access earlier = find_unordered(cell.observers, now)) return earlier;
    if (!is(now, Action::Atomic)) cell.changes = {};
    add(cell.changes, now);
    cell.repeat = {};
    return {};
}

Access RaceDetector::record(uint64_t offset, unsigned bytes, Access access, bool changes_memory, uint64_t block_epoch) {
    block_epoch_ = block_epoch;
    for (uint64_t index = offset >> shift_; index <= (offset + bytes - 1) >> shift_; index++) {
        std::unique_ptr<Cell[]> &page = pages_[index / page_cells];
        if (!page) {
            if (++pages_made_ * page_cells * sizeof(Cell) > host_memory_budget()) throw std::bad_alloc();
            page = std::make_unique<Cell[]>(page_cells);
        }
        Cell &cell = page[index % page_cells];
        if (const Access earlier = changes_memory ? change(cell, access) : observe(cell, access)) return earlier;
    }
    return {};
}

} // namespace heddle::emulator
