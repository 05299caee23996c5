// A video frame's planes to RGB, in fixed point with BT.601's coefficients. Chroma has half the resolution each way,
// and is interpolated from the four nearest samples.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int gain = 298, of_blue[] = {0, -100, 516}, of_red[] = {409, -208, 0}; // In 256ths.

struct YuvToRgb : Generator<YuvToRgb> {
    Input<Buffer<uint8_t, 2>> brightness{"brightness"};
    Input<Buffer<uint8_t, 3>> chroma{"chroma"};
    Output<Buffer<uint8_t, 3>> output{"output"};
    Func tall{"tall"}, full{"full"};
    Var x{"x"}, y{"y"}, c{"c"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    void generate() {
        Func extended = BoundaryConditions::repeat_edge(
            chroma, {{chroma.dim(0).min(), chroma.width()}, {chroma.dim(1).min(), chroma.height()}});
        auto other = [](const Var &i) { return i / 2 - 1 + 2 * (i % 2); };
        tall(x, y, c) = 3 * cast<int16_t>(extended(x, y / 2, c)) + extended(x, other(y), c);
        full(x, y, c) = (3 * tall(x / 2, y, c) + tall(other(x), y, c) + 8) / 16 - 128;
        auto channel = [&](int i) {
            return gain * (cast<int>(brightness(x, y)) - 16) + of_blue[i] * cast<int>(full(x, y, 0)) +
                   of_red[i] * cast<int>(full(x, y, 1));
        };
        output(x, y, c) = saturating_cast<uint8_t>((mux(c, {channel(0), channel(1), channel(2)}) + 128) / 256);
        output.dim(0).set_min(0).dim(1).set_min(0);
    }

    void schedule() {
        constexpr TailStrategy masked = TailStrategy::GuardWithIf;
        output.bound(c, 0, 3);
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            output.tile(x, y, xi, yi, 4, 2, masked).reorder(xi, yi, c, x, y).vectorize(xi).unroll(yi).unroll(c);
            output.gpu_tile(x, y, tx, ty, 32, 4, masked);
            full.compute_at(output, tx).unroll(x).unroll(y).unroll(c);
            return;
        }
        const int lanes = natural_vector_size<int16_t>();
        output.tile(x, y, xi, yi, 2 * lanes, 16, masked).reorder(xi, c, x, yi, y).vectorize(xi).unroll(c).parallel(y);
        full.compute_at(output, yi).align_bounds(x, 2).split(x, x, xi, 2).reorder(xi, c, x).unroll(xi).unroll(c);
        full.vectorize(x, lanes);
        tall.compute_at(output, yi).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto brightness = Planes<int>::of<uint8_t>(setting.inputs[0], inputs[0]);
    const auto chroma = Planes<int>::of<uint8_t>(setting.inputs[1], inputs[1]);
    auto full = [&](int x, int y, int plane) {
        const int u = x / 2, v = y / 2, du = x % 2 == 0 ? -1 : 1, dv = y % 2 == 0 ? -1 : 1;
        const int sides = chroma(u + du, v, plane) + chroma(u, v + dv, plane);
        return (9 * chroma(u, v, plane) + 3 * sides + chroma(u + du, v + dv, plane) + 8) / 16 - 128;
    };
    return table(tabulate<int>(brightness.width, brightness.height, 3, [&](int x, int y, int c) {
        const int value = gain * (brightness(x, y) - 16) + of_blue[c] * full(x, y, 0) + of_red[c] * full(x, y, 1);
        return std::clamp((value + 128) / 256, 0, 255);
    }));
}

Setting sized(int width, int height) {
    return {{{UInt(8), {width, height}, 256}, {UInt(8), {(width + 1) / 2, (height + 1) / 2, 2}, 256}},
            {UInt(8), {width, height, 3}, 256}};
}

} // namespace

Workload yuv_to_rgb() {
    return image_app("yuv_to_rgb", sized, 3840, 2160, reference, {});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::YuvToRgb, yuv_to_rgb)
