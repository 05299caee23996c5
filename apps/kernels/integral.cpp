// An integral image: each point is the sum of all samples above it and to its left, modulo 2^32.
#include "kernels/sweep.h"

#include <cstdint>

namespace apps {

namespace {

using namespace Halide;

struct Integral {
    ImageParam input{UInt(8), 2, "input"};
    Func sums{"sums"};
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"};
    RDom across{1, input.width() - 1, "across"}, down{1, input.height() - 1, "down"};

    Integral() {
        sums(x, y) = undef<uint32_t>();
        sums(0, y) = cast<uint32_t>(input(0, y));
        sums(across, y) = sums(across - 1, y) + input(across, y);
        sums(x, down) += sums(x, down - 1);
        start_at_zero(input);
        start_at_zero(sums.output_buffer());
    }

    Program on_gpu() {
        RVar tile("tile"), thread("thread"), step("step"), element("element");
        sums.update(0).gpu_tile(y, yi, 128);
        // A warp goes along each row.
        sums.update(1).scan().split(across, tile, element, 4).split(tile, tile, thread, 32).split(tile, tile, step, 4);
        sums.update(1)
            .reorder(element, step, thread)
            .vectorize(element)
            .unroll(step)
            .gpu_lanes(thread)
            .gpu_tile(y, yi, 4);
        // A block goes down 32 columns, with 16 threads to each.
        sums.update(2).scan().split(down, tile, step, 16).split(tile, tile, thread, 16).split(x, x, xi, 32);
        sums.update(2).reorder(step, xi, thread, tile, x).unroll(step).gpu_threads(xi, thread).gpu_blocks(x);
        return {{input}, sums};
    }

    Program on_cpu() {
        sums.update(1).scan().vectorize(across, 16).parallel(y, 16);
        sums.update(2).split(x, x, xi, 512).reorder(xi, down, x).vectorize(xi, 16).parallel(x);
        return {{input}, sums};
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const uint8_t *>(inputs[0]);
    const size_t width = setting.output.extents[0];
    std::vector<uint32_t> sums(width * setting.output.extents[1]);
    uint32_t row = 0;
    for (size_t i = 0; i < sums.size(); i++) {
        row = (i % width ? row : 0) + input[i];
        sums[i] = row + (i < width ? 0 : sums[i - width]);
    }
    return [sums = std::move(sums)](size_t i) { return sums[i]; };
}

Setting sized(int width, int height) {
    return {{{UInt(8), {width, height}, 256}}, {UInt(32), {width, height}}};
}

} // namespace

Workload integral() {
    Setting cpu = sized(4096, 4096), cuda = cpu;
    cpu.variants = {variant("usual", &Integral::on_cpu)};
    cuda.variants = {variant("usual", &Integral::on_gpu)};
    return {"integral", cpu, cuda, sized, reference};
}

} // namespace apps
