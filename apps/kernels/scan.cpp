// The running sum of an array of floats.
#include "kernels/sweep.h"

namespace apps {

namespace {

using namespace Halide;

struct RunningSum {
    ImageParam input{Float(32), 1, "input"};
    Func sums{"sums"};
    Var x{"x"};
    RDom r{1, input.width() - 1, "r"};

    RunningSum() {
        sums(x) = undef<float>();
        sums(0) = input(0);
        sums(r) = sums(r - 1) + input(r);
        start_at_zero(input);
        start_at_zero(sums.output_buffer());
        sums.update(0).gpu_single_thread();
    }

    /// Each warp takes `steps` runs of 32 vectors.
    Program by_warps(int warps, int steps) {
        RVar block("block"), warp("warp"), step("step"), lane("lane"), element("element");
        Stage scan = sums.update(1).scan();
        scan.split(r, block, element, 4)
            .split(block, block, lane, 32)
            .split(block, block, step, steps)
            .split(block, block, warp, warps);
        scan.reorder(element, step, lane, warp)
            .vectorize(element)
            .unroll(step)
            .gpu_lanes(lane)
            .gpu_threads(warp)
            .gpu_blocks(block);
        return {{input}, sums};
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]);
    std::vector<double> sums(input, input + setting.output.extents[0]);
    for (size_t i = 1; i < sums.size(); i++) sums[i] += sums[i - 1];
    return table(std::move(sums));
}

Setting sized(int width, int height) {
    Shape array{Float(32), {width * height}};
    return {{array}, array};
}

} // namespace

Workload scan() {
    Setting cuda = sized(1 << 14, 1 << 14);
    cuda.peers = {"torch", "copy"};
    cuda.variants = {variant("4x16", &RunningSum::by_warps, 4, 16), variant("8x8", &RunningSum::by_warps, 8, 8)};
    return {"scan", {}, cuda, sized, reference, {1e-5}};
}

} // namespace apps
