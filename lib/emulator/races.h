// Finds data races in one launch. Blocks run one after another, and so do a block's threads between two barriers;
// each such stretch is an epoch. Two accesses are unordered if they are by different blocks, or by different threads
// in one epoch. A store of the value that is already there changes nothing in any order, so it counts as a read.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace heddle::emulator {

enum class Action : uint8_t { Load, Store, Atomic };

struct Access {
    uint64_t epoch : 36 = 0; ///< 0 for no access.
    uint64_t thread : 10 = 0;
    uint64_t buffer : 16 = 0;
    uint64_t action : 2 = 0;

    explicit operator bool() const { return epoch != 0; }
};

class RaceDetector {
public:
    /// Tells accesses apart down to `granule` bytes, a power of two. With `per_block`, each block has its own memory.
    RaceDetector(uint64_t bytes, unsigned granule, bool per_block);

    /// Records `access`, and returns an earlier one that it races with, if any. `block_epoch` is its block's first.
    Access record(uint64_t offset, unsigned bytes, Access access, bool changes_memory, uint64_t block_epoch);

private:
    /// Stands for a set of accesses: a later one that is unordered with any of the set is so with one of these.
    struct Witnesses {
        Access latest, rival;
    };

    struct Cell {
        Witnesses changes; ///< The last plain store that changed it, or the atomics since.
        Witnesses observers;
        Access repeat;           ///< The latest store, since the last change, of the same value.
        bool repeated_by_others; ///< Several threads of `repeat`'s block made such stores.
    };

    bool unordered(Access earlier, Access now) const;
    Access find_unordered(const Witnesses &set, Access now) const;
    void add(Witnesses &set, Access now) const;
    Access observe(Cell &cell, Access now) const;
    Access change(Cell &cell, Access now) const;

    static constexpr uint64_t page_cells = 512;
    std::vector<std::unique_ptr<Cell[]>> pages_; ///< Made on first use, as a kernel may touch little of a large buffer.
    uint64_t pages_made_ = 0;
    unsigned shift_;
    bool per_block_;
    uint64_t block_epoch_ = 0;
};

} // namespace heddle::emulator
