// Contrast-limited adaptive histogram equalization (Zuiderveld, 1994). Each node of a coarse grid has the tone curve of
// the square around it, and a pixel blends those of its four nearest.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int side = 128, area = side * side, levels = 256, most_in_bin = 3 * area / levels;

struct Clahe : Generator<Clahe> {
    Input<Buffer<uint8_t, 2>> input{"input"};
    Output<Buffer<uint8_t, 2>> output{"output"};
    Func counts{"counts"}, excess{"excess"}, below{"below"}, curve{"curve"};
    Var v{"v"}, x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};
    RDom r{-side / 2, side, -side / 2, side}, each{0, levels}, next{1, levels - 1};

    void generate() {
        counts(v, x, y) = 0;
        counts(cast<int>(BoundaryConditions::repeat_edge(input)(side * x + r.x, side * y + r.y)), x, y) += 1;
        excess(x, y) = 0;
        excess(x, y) += max(counts(each, x, y) - most_in_bin, 0);
        below(v, x, y) = min(counts(v, x, y), most_in_bin) + excess(x, y) / levels;
        below(next, x, y) += below(next - 1, x, y);
        curve(v, x, y) = cast<uint8_t>(below(v, x, y) * (levels - 1) / area);

        auto row = [&](int down) {
            auto node = [&](int right) {
                return cast<int>(curve(cast<int>(input(x, y)), x / side + right, y / side + down));
            };
            return node(0) * (side - x % side) + node(1) * (x % side);
        };
        output(x, y) = cast<uint8_t>((row(0) * (side - y % side) + row(1) * (y % side) + area / 2) / area);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        curve.compute_root();
        for (Func f : {counts, excess, below}) f.compute_at(curve, x);
        if (get_target().has_gpu_feature()) {
            const RVar strip("strip"), row("row");
            curve.split(v, v, tx, side).reorder(v, tx).gpu_threads(tx).gpu_blocks(x, y);
            for (Func f : {counts, below}) f.split(v, v, tx, side).gpu_threads(tx);
            counts.store_in(MemoryType::GPUShared).update().atomic().split(r.y, strip, row, 32);
            counts.update().reorder(row, r.x, strip).unroll(row, 8).gpu_threads(r.x, strip);
            excess.update().unroll(each, 16);
            below.update().unroll(next, 15);
            output.tile(x, y, xi, yi, 4, 2).vectorize(xi).unroll(yi).gpu_tile(x, y, tx, ty, 32, 8);
            return;
        }
        const int lanes = natural_vector_size<int>();
        curve.parallel(y).vectorize(v, lanes);
        for (Func f : {counts, below}) f.vectorize(v, lanes);
        counts.update().unroll(r.x, 4);
        excess.update().atomic().vectorize(each, lanes);
        output.split(y, y, yi, 16).parallel(y).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<int>::of<uint8_t>(setting.inputs[0], inputs[0]);
    Planes<int> curves((input.width - 1) / side + 2, (input.height - 1) / side + 2, levels);
    for (int y = 0; y < curves.height; y++) {
        for (int x = 0; x < curves.width; x++) {
            int counts[levels] = {}, excess = 0, below = 0;
            for (int i = 0; i < area; i++)
                counts[input(side * x + i % side - side / 2, side * y + i / side - side / 2)]++;
            for (const int count : counts) excess += std::max(count - most_in_bin, 0);
            for (int level = 0; level < levels; level++) {
                below += std::min(counts[level], most_in_bin) + excess / levels;
                curves(x, y, level) = below * (levels - 1) / area;
            }
        }
    }
    return table(tabulate<uint8_t>(input.width, input.height, 1, [&](int x, int y, int) {
        int total = area / 2;
        for (const int down : {0, 1})
            for (const int right : {0, 1})
                total += curves(x / side + right, y / side + down, input(x, y)) * (right ? x % side : side - x % side) *
                         (down ? y % side : side - y % side);
        return total / area;
    }));
}

Setting sized(int width, int height) {
    // A dark picture, whose bins overflow.
    return {{{UInt(8), {width, height}, levels, 0.25}}, {UInt(8), {width, height}, levels}};
}

} // namespace

Workload clahe() {
    Workload app = image_app("clahe", sized, 3840, 2160, reference, {});
    app.emulated_sizes = {{1, 1}, {131, 9}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Clahe, clahe)
