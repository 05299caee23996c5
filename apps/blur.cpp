// A 3x3 box blur of uint16 samples, as a horizontal pass and a vertical one. Samples have at most 14 bits, so that
// three of them sum without overflow, and the input is at least two samples larger than the output each way.
#include "workload.h"

#include <cstdint>

namespace apps {

namespace {

using namespace Halide;

struct Blur : Generator<Blur> {
    GeneratorParam<bool> slides{"slides", false};
    GeneratorParam<int> columns{"columns", 4}, rows{"rows", 0}; // Of a thread's tile or a strip; 0 for the best.
    Input<Buffer<uint16_t, 2>> input{"input"};
    Output<Buffer<uint16_t, 2>> output{"output"};
    Func across{"across"};
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    void generate() {
        across(x, y) = (input(x, y) + input(x + 1, y) + input(x + 2, y)) / 3;
        output(x, y) = (across(x, y) + across(x, y + 1) + across(x, y + 2)) / 3;
    }

    void schedule() {
        if (using_autoscheduler()) return;
        const int lanes = natural_vector_size<uint16_t>();
        const int height = rows > 0 ? rows.value() : get_target().has_gpu_feature() ? 4 : slides ? 32 : 8;
        if (get_target().has_gpu_feature()) {
            // Each thread makes a small tile, and keeps the first pass in registers.
            output.tile(x, y, xi, yi, columns, height).vectorize(xi).unroll(yi).gpu_tile(x, y, tx, ty, 128, 1);
            across.compute_at(output, tx).vectorize(x).unroll(y);
        } else if (slides) {
            // Parallel strips. Down each one, the first pass makes one new row for each row of the second.
            output.split(y, y, yi, height).parallel(y).vectorize(x, lanes);
            across.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
        } else {
            // Parallel strips of tiles one vector wide, which keep the first pass in registers.
            output.tile(x, y, xi, yi, lanes, height).vectorize(xi).unroll(yi).parallel(y, std::max(32 / height, 1));
            across.compute_at(output, x).vectorize(x).unroll(y);
        }
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const uint16_t *>(inputs[0]);
    size_t pitch = setting.inputs[0].extents[0], width = setting.output.extents[0];
    return [=](size_t i) {
        auto across = [&](size_t down) {
            const uint16_t *left = input + (i / width + down) * pitch + i % width;
            return (left[0] + left[1] + left[2]) / 3;
        };
        return (across(0) + across(1) + across(2)) / 3;
    };
}

Setting sized(int width, int height) {
    constexpr int margin = 16; // Two samples would do; this keeps the rows aligned, as image libraries do.
    Setting setting;
    setting.inputs = {{UInt(16), {width + margin, height + 2}, 1 << 14}};
    setting.output = {UInt(16), {width, height}, 1 << 14};
    return setting;
}

} // namespace

Workload blur() {
    Setting cpu = sized(1536, 2560);
    cpu.peers = {"halide"};
    cpu.variants = {generated("blur", "registers8"), generated("blur", "registers4", {{"rows", "4"}}),
                    generated("blur", "sliding", {{"slides", "true"}})};
    Setting cuda = sized(8192, 8192);
    cuda.peers = {"halide", "copy"};
    cuda.variants = {generated("blur", "4x4"), generated("blur", "2x8", {{"columns", "2"}, {"rows", "8"}}),
                     generated("blur", "4x8", {{"rows", "8"}}), generated("blur", "8x4", {{"columns", "8"}})};
    return {"blur", cpu, cuda, sized, reference};
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Blur, blur)
