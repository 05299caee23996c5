// The sum of a float array.
#include "kernels/sweep.h"

#include <numeric>

namespace apps {

namespace {

using namespace Halide;

struct Sum {
    ImageParam input{Float(32), 1, "input"};
    Func total{"total"};
    RDom r{0, input.width(), "r"};
    RVar block{"block"}, pass{"pass"};

    Sum() {
        start_at_zero(input);
        total() = 0.0f;
        total() += input(r);
    }

    /// Each block sums `passes` sweeps, and a second kernel sums the blocks' results.
    Program merged(int threads, int steps, int passes) {
        Sweep sweep{4, threads, steps};
        total.gpu_single_thread();
        sweep.apply(total.update().split(r, block, pass, sweep.points() * passes), pass).gpu_blocks(block);
        return {{input}, total};
    }

    /// Each block adds its result to the total itself, so the rounding varies from run to run.
    Program atomic(int threads, int steps, int passes) {
        total.update().atomic();
        return merged(threads, steps, passes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]);
    return table({std::accumulate(input, input + setting.inputs[0].extents[0], 0.0)});
}

Setting sized(int width, int height) {
    return {{{Float(32), {width * height}}}, {Float(32), {}}};
}

} // namespace

Workload sum() {
    Setting cuda = sized(1 << 14, 1 << 14);
    cuda.peers = {"cub"};
    cuda.variants = {
        variant("1024x4x4", &Sum::merged, 1024, 4, 4),     variant("512x8x2", &Sum::merged, 512, 8, 2),
        variant("256x4x16", &Sum::merged, 256, 4, 16),     variant("512x8x1", &Sum::merged, 512, 8, 1),
        variant("atomic512x8x1", &Sum::atomic, 512, 8, 1), variant("atomic256x4x8", &Sum::atomic, 256, 4, 8),
    };
    return {"sum", {}, cuda, sized, reference, {2e-5}};
}

} // namespace apps
