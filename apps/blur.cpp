// A 3x3 box blur of uint16 samples, as a horizontal pass and a vertical one. Samples have at most 14 bits, so that
// three of them sum without overflow, and the input is at least two samples larger than the output each way.
#include "workload.h"

#include <cstdint>

namespace apps {

namespace {

using namespace Halide;

struct Blur {
    ImageParam input{UInt(16), 2, "input"};
    Func across{"across"}, output{"blurred"};
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    Blur() {
        across(x, y) = (input(x, y) + input(x + 1, y) + input(x + 2, y)) / 3;
        output(x, y) = (across(x, y) + across(x, y + 1) + across(x, y + 2)) / 3;
    }

    /// Parallel strips. Down each one, the first pass makes one new row for each row of the second.
    Program sliding(const Target &target, int rows) {
        int lanes = target.natural_vector_size<uint16_t>();
        output.split(y, y, yi, rows).parallel(y).vectorize(x, lanes);
        across.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
        return {{input}, output};
    }

    /// Parallel strips of tiles one vector wide, which keep the first pass in registers.
    Program in_registers(const Target &target, int rows) {
        int lanes = target.natural_vector_size<uint16_t>();
        output.tile(x, y, xi, yi, lanes, rows).vectorize(xi).unroll(yi).parallel(y, 32 / rows);
        across.compute_at(output, x).vectorize(x).unroll(y);
        return {{input}, output};
    }

    /// Each thread makes a small tile, and keeps the first pass in registers.
    Program per_thread(int width, int rows, int threads) {
        output.tile(x, y, xi, yi, width, rows).vectorize(xi).unroll(yi).gpu_tile(x, y, tx, ty, threads, 1);
        across.compute_at(output, tx).vectorize(x).unroll(y);
        return {{input}, output};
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
    setting.output = {UInt(16), {width, height}};
    return setting;
}

} // namespace

Workload blur() {
    Setting cpu = sized(1536, 2560);
    cpu.peers = {"halide"};
    cpu.variants = {
        {"registers8", [](const Target &target) { return Blur().in_registers(target, 8); }},
        {"registers4", [](const Target &target) { return Blur().in_registers(target, 4); }},
        {"sliding", [](const Target &target) { return Blur().sliding(target, 32); }},
    };
    Setting cuda = sized(8192, 8192);
    cuda.peers = {"halide", "copy"};
    cuda.variants = {
        {"4x4", [](const Target &) { return Blur().per_thread(4, 4, 128); }},
        {"2x8", [](const Target &) { return Blur().per_thread(2, 8, 128); }},
        {"4x8", [](const Target &) { return Blur().per_thread(4, 8, 128); }},
        {"8x4", [](const Target &) { return Blur().per_thread(8, 4, 128); }},
    };
    return {"blur", cpu, cuda, sized, reference};
}

} // namespace apps
