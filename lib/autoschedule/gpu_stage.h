// What one warp does in one stage of a kernel: its instructions, its use of the caches, and its waits.
#pragma once

#include "autoschedule/warp.h"

#include <llvm/ADT/DenseSet.h>

namespace heddle::autoschedule {

enum class Home : uint8_t { Registers, Local, Shared, Global };

/// Where each Func is, for the stages of one kernel.
struct Homes {
    const Layout &layout;
    bool root_is_shared = false;
    llvm::SmallDenseSet<int, 4> local;

    Home of(int func) const;
};

/// Over the life of a block.
struct Work {
    double instructions = 0;
    double code = 0;               ///< The instructions as written, which is of one iteration.
    double passes = 0;             ///< Through the first cache, or shared memory's banks.
    double loaded = 0, stored = 0; ///< Sectors of global memory. Stores all go on to the second cache.
    double lines = 0;              ///< That one iteration loads from.
    double waits = 0;              ///< For global memory, one after another.
    double registers = 0;
};

class GpuStage {
public:
    GpuStage(const Layout &layout, const Member &member, int stage, double blocks, int block_width);

    /// Registers have no addresses, so a thread's array that is indexed by anything but constants lives in memory.
    void find_local_arrays(Homes &homes) const;
    Work work(const Homes &homes) const;
    /// How many of the block's warps take part.
    double warps() const;

    const Member &member;
    const Node &node;
    const Stage &stage;
    const Nest &nest;

private:
    struct Vectors {
        double share = 0; ///< Of the elements, the rest being accessed one by one.
        double width = 1;
    };

    /// How often a thread evaluates something that depends on `axes`, which moves out of the loops that it does not.
    double runs_of(Axes axes) const;
    Vectors vectors_in(const ThreadAccess &access, Home home) const;
    const Region &storage_of(int func) const;
    void add_requests(Work &work, const ThreadAccess &access, Home home, bool is_load, double count,
                      double width) const;
    /// Gives the requests of one run.
    double add_access(Work &work, const ThreadAccess &access, Home home, bool is_load) const;

    const Layout &layout_;
    const Gpu &gpu_;
    const ThreadEffort &effort_;
    Warp warp_;
    double block_width_, visits_;
};

} // namespace heddle::autoschedule
