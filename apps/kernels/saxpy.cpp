// A multiple of one float array, plus another.
#include "kernels/sweep.h"

namespace apps {

namespace {

using namespace Halide;

constexpr float scale = 2.5f;

struct Saxpy {
    ImageParam scaled{Float(32), 1, "scaled"}, added{Float(32), 1, "added"};
    Func output{"saxpy"};
    Var x{"x"};

    Saxpy() { output(x) = scale * scaled(x) + added(x); }

    Program swept(int threads, int steps) {
        Sweep{4, threads, steps}.apply(output, x).gpu_blocks(x);
        return {{scaled, added}, output};
    }
};

Expected reference(const Setting &, const std::vector<const void *> &inputs) {
    const auto *scaled = static_cast<const float *>(inputs[0]), *added = static_cast<const float *>(inputs[1]);
    return [=](size_t i) { return double{scale} * scaled[i] + added[i]; };
}

Setting sized(int width, int height) {
    Shape array{Float(32), {width * height}};
    return {{array, array}, array};
}

} // namespace

Workload saxpy() {
    Setting cuda = sized(1 << 14, 1 << 14);
    cuda.peers = {"torch"};
    cuda.variants = {
        variant("1024x1", &Saxpy::swept, 1024, 1), variant("256x1", &Saxpy::swept, 256, 1),
        variant("128x1", &Saxpy::swept, 128, 1),   variant("128x2", &Saxpy::swept, 128, 2),
        variant("256x4", &Saxpy::swept, 256, 4),
    };
    return {"saxpy", {}, cuda, sized, reference, {1e-6}};
}

} // namespace apps
