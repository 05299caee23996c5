// The transpose of a float matrix.
#include "kernels/sweep.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int lanes = 4;
// A last tile that shifted inwards would start its input's rows at an unaligned place.
constexpr TailStrategy tail = TailStrategy::GuardWithIf;

struct Transpose {
    ImageParam input{Float(32), 2, "input"};
    Func loaded{"loaded"}, output{"transposed"};
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"}, lane{"lane"};

    Transpose() {
        loaded(x, y) = input(x, y);
        output(x, y) = loaded(y, x);
        start_at_zero(input);
        start_at_zero(output.output_buffer());
    }

    /// A block turns a square tile in shared memory, whose rows are padded so that a column is spread over the banks.
    Program shared(int side, int threads) {
        int threads_down = threads / (side / lanes);
        for (Func stage : {output, loaded}) {
            stage.tile(x, y, xi, yi, side, side, tail).split(xi, tx, lane, lanes).split(yi, yi, ty, threads_down);
            stage.reorder(lane, yi, tx, ty).vectorize(lane).unroll(yi).gpu_threads(tx, ty);
        }
        output.gpu_blocks(x, y);
        loaded.compute_at(output, x).align_storage(x, side + 1);
        return {{input}, output};
    }

    /// Each thread turns a square of vectors in its registers.
    Program in_registers(int threads_across, int threads_down) {
        output.tile(x, y, xi, yi, lanes, lanes, tail).vectorize(xi).unroll(yi);
        output.gpu_tile(x, y, tx, ty, threads_across, threads_down);
        loaded.compute_at(output, tx).vectorize(x).unroll(y);
        return {{input}, output};
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]);
    size_t width = setting.inputs[0].extents[0], height = setting.inputs[0].extents[1];
    return [=](size_t i) { return input[i % height * width + i / height]; };
}

Setting sized(int width, int height) {
    return {{{Float(32), {width, height}}}, {Float(32), {height, width}}};
}

} // namespace

Workload transpose() {
    Setting cuda = sized(4096, 16384);
    cuda.peers = {"copy"};
    cuda.variants = {
        variant("shared64x512", &Transpose::shared, 64, 512),
        variant("shared64x256", &Transpose::shared, 64, 256),
        variant("shared32x128", &Transpose::shared, 32, 128),
        variant("registers8x16", &Transpose::in_registers, 8, 16),
        variant("registers16x16", &Transpose::in_registers, 16, 16),
        variant("registers8x32", &Transpose::in_registers, 8, 32),
    };
    return {"transpose", {}, cuda, sized, reference};
}

} // namespace apps
