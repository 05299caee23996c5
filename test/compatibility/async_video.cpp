// Temporal denoising and motion detection in a clip, with producers running ahead on threads of their own.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

enum class Plan { Serial, FoldedFrames, RingOfTiles, NestedProducers };

Func build(const Buffer<uint8_t> &clip, Plan plan) {
    Var x("x"), y("y"), t("t"), xo("xo"), yo("yo"), xi("xi"), yi("yi");
    Func source = BoundaryConditions::repeat_edge(clip);
    Func linear("linear"), smooth("smooth"), steady("steady"), motion("motion");
    linear(x, y, t) = widening_mul(source(x, y, t), source(x, y, t)) >> 4;
    smooth(x, y, t) = (linear(x - 1, y, t) + linear(x + 1, y, t) + linear(x, y - 1, t) + linear(x, y + 1, t)) / 4;
    Expr before = smooth(x, y, t - 1), now = smooth(x, y, t), after = smooth(x, y, t + 1);
    steady(x, y, t) = max(min(before, now), min(max(before, now), after));
    motion(x, y, t) = u8_sat(absd(steady(x, y, t), steady(x + 1, y + 1, t)) / 8 + absd(now, steady(x, y, t)) / 4);

    switch (plan) {
    case Plan::Serial: smooth.compute_at(motion, t).hoist_storage_root(); break;
    case Plan::FoldedFrames:
        motion.vectorize(x, 16);
        smooth.store_root().compute_at(motion, t).fold_storage(t, 4).vectorize(x, 16).async();
        linear.compute_at(smooth, t).vectorize(x, 16);
        steady.store_at(motion, t).compute_at(motion, y).vectorize(x, 16);
        break;
    case Plan::RingOfTiles:
        motion.tile(x, y, xo, yo, xi, yi, 32, 16).vectorize(xi, 16).parallel(t);
        smooth.compute_at(motion, xo).hoist_storage(motion, yo).ring_buffer(2).vectorize(x, 8).async();
        linear.compute_at(smooth, t).vectorize(x, 8);
        break;
    case Plan::NestedProducers:
        motion.tile(x, y, xo, yo, xi, yi, 16, 16, TailStrategy::GuardWithIf).vectorize(xi);
        steady.compute_at(motion, xo).hoist_storage(motion, yo).ring_buffer(3).async();
        smooth.compute_root().parallel(y, 8).vectorize(x, 8).async();
        linear.compute_root().parallel(t).async();
        break;
    }
    return motion;
}

} // namespace

int main() {
    const int width = 83, height = 53, frames = 11;
    Buffer<uint8_t> clip(width, height, frames);
    for (int t = 0; t < frames; t++) clip.sliced(2, t).copy_from(*photo({width, height}, 41 + 5 * t).get());

    const std::pair<const char *, Plan> plans[] = {{"serial", Plan::Serial},
                                                   {"folded_frames", Plan::FoldedFrames},
                                                   {"ring_of_tiles", Plan::RingOfTiles},
                                                   {"nested_producers", Plan::NestedProducers}};
    for (const auto &[name, plan] : plans) {
        Buffer<uint8_t> result = build(clip, plan).realize({width, height, frames});
        digest(name, result);
    }
    return 0;
}
