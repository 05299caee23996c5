// The loop nest that most memory-bound kernels want, and other pieces that they share.
#pragma once

#include "kernels/kernels.h"

#include <type_traits>

namespace apps {

/// A block's threads take neighbouring vectors, so that their accesses coalesce. They do so `steps` times, unrolled,
/// so that each has several loads in flight.
struct Sweep {
    int lanes, threads, steps;

    int points() const { return lanes * threads * steps; }

    /// Afterwards `loop`, a Var or an RVar, counts whole sweeps.
    template <typename Loop>
    Halide::Stage apply(Halide::Stage stage, const Loop &loop) const {
        Loop step("step"), thread("thread"), lane("lane");
        stage.split(loop, loop, step, points()).split(step, step, lane, lanes).split(step, step, thread, threads);
        return stage.reorder(lane, step, thread).vectorize(lane).unroll(step).gpu_threads(thread);
    }
};

/// Says that an array's coordinates start at 0.
inline void start_at_zero(const Halide::OutputImageParam &array) {
    for (int i = 0; i < array.dimensions(); i++) array.dim(i).set_min(0);
}

/// The variant that `schedule` makes of a new App, given these arguments.
template <typename App, typename... Parameters>
Variant variant(std::string name, Program (App::*schedule)(Parameters...),
                std::type_identity_t<Parameters>... arguments) {
    return {std::move(name), [=](const Halide::Target &) { return (App().*schedule)(arguments...); }, true};
}

} // namespace apps
