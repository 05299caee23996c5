// Where the 32 lanes of a warp point when they make one access, and so what it takes of the caches and banks.
//
//   f(2 * x, y), floats, in a block of 16 x 8 threads   ->   2 lines, 8 sectors; in shared memory, up to 2 passes
#pragma once

#include "autoschedule/layout.h"
#include "plan/kernels.h"

namespace heddle::autoschedule {

inline constexpr int sector_bytes = 32, line_bytes = 128;

struct Footprint {
    double lines = 0, sectors = 0;
    double passes = 0;     ///< The most words in any one bank.
    double places = 0;     ///< How many different addresses there are.
    bool is_guess = false; ///< The data decides them.
};

class Warp {
public:
    /// One that runs the stage, in a block that is `block_width` threads wide.
    Warp(const Layout &layout, const Member &member, int stage, int block_width);

    /// Each lane takes `bytes` from its address, in a dense array that holds `storage`.
    Footprint footprint(const ThreadAccess &access, const Region &storage, int bytes) const;
    /// The most elements, up to `most`, of which every lane's first coordinate is a multiple apart.
    int alignment(const ThreadAccess &access, int most) const;
    /// The nest whose thread loops are around the stage.
    const Nest &threaded() const { return *threaded_; }

private:
    /// How the stage's axes move from one thread of a loop to the next.
    struct Motion {
        uint32_t weight; ///< Tells its threads from those of the other loops.
        std::array<uint8_t, plan::warp_size> thread_of{};
        llvm::SmallVector<Reach::Slope, 2> steps;
        Axes scrambled = 0;

        double step_of(const Reach &coordinate) const;
        bool scrambles(const Reach &coordinate) const;
    };

    const Nest *threaded_;
    llvm::SmallVector<Motion, 3> motions_; ///< The fastest first.
};

} // namespace heddle::autoschedule
