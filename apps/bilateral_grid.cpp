// An edge-preserving blur of a grey image, by the bilateral grid of Chen, Paris and Durand (2007): samples are gathered
// into a coarse grid over position and brightness, which is blurred and then read back by trilinear interpolation.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int cell = 8, bins = 10;

struct BilateralGrid : Generator<BilateralGrid> {
    Input<Buffer<float, 2>> input{"input"};
    Output<Buffer<float, 2>> output{"output"};
    Func grid{"grid"}, deep{"deep"}, across{"across"}, down{"down"};
    Var x{"x"}, y{"y"}, z{"z"}, c{"c"}, xi{"xi"}, yi{"yi"}, zi{"zi"};
    RDom r{0, cell, 0, cell};

    static Expr smooth(const std::function<Expr(int)> &tap) {
        return tap(-2) + tap(2) + 4 * (tap(-1) + tap(1)) + 6 * tap(0);
    }

    void generate() {
        // Channel 0 sums the samples, and channel 1 counts them.
        Func extended = BoundaryConditions::repeat_edge(input);
        Expr sample = clamp(extended(x * cell + r.x - cell / 2, y * cell + r.y - cell / 2), 0.0f, 1.0f);
        grid(x, y, z, c) = 0.0f;
        grid(x, y, (cast<int>(sample * (2 * bins)) + 1) / 2, c) += select(c == 0, sample, 1.0f);

        deep(x, y, z, c) = smooth([&](int i) -> Expr { return grid(x, y, z + i, c); });
        across(x, y, z, c) = smooth([&](int i) -> Expr { return deep(x + i, y, z, c); });
        down(x, y, z, c) = smooth([&](int i) -> Expr { return across(x, y + i, z, c); });

        Expr depth = clamp(input(x, y), 0.0f, 1.0f) * bins, bin = cast<int>(depth);
        Expr right = cast<float>(x % cell) / cell, lower = cast<float>(y % cell) / cell;
        auto slice = [&](int channel) {
            auto row = [&](int j, int k) {
                return lerp(down(x / cell, y / cell + j, bin + k, channel),
                            down(x / cell + 1, y / cell + j, bin + k, channel), right);
            };
            return lerp(lerp(row(0, 0), row(1, 0), lower), lerp(row(0, 1), row(1, 1), lower), depth - bin);
        };
        output(x, y) = slice(0) / slice(1);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            // Each thread fills one column of the grid, in shared memory.
            deep.compute_root().reorder(c, z, x, y).unroll(c).gpu_tile(x, y, xi, yi, 16, 4);
            grid.compute_at(deep, x).reorder(c, z, x, y).unroll(c).gpu_threads(x, y);
            grid.update().reorder(c, r.x, r.y, x, y).unroll(c).unroll(r.x).gpu_threads(x, y);
            for (Func stage : {across, down})
                stage.compute_root().reorder(c, x, y, z).unroll(c).gpu_tile(x, y, z, xi, yi, zi, 32, 8, 1);
            output.gpu_tile(x, y, xi, yi, 32, 8);
            return;
        }
        const int lanes = natural_vector_size<float>();
        for (Func stage : {deep, across, down}) stage.reorder(c, x, z, y).unroll(c).vectorize(x, lanes);
        deep.compute_at(across, y);
        grid.compute_at(across, y).vectorize(x, lanes);
        grid.update().reorder(c, r.x, x, r.y, y).unroll(c);
        across.compute_root().parallel(y);
        output.split(y, y, yi, 4 * cell).parallel(y).vectorize(x, cell);
        down.compute_at(output, y);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    constexpr int margin = 2, depth = bins + 2 + 2 * margin;
    const auto input = Planes<float>::of(setting.inputs[0], inputs[0]);
    const int width = input.width / cell + 2 + 2 * margin, height = input.height / cell + 2 + 2 * margin;
    std::vector<Planes<double>> grids(2, {width, height, depth});
    for (int y = 0; y < height * cell; y++) {
        for (int x = 0; x < width * cell; x++) {
            const float sample = input(x - margin * cell - cell / 2, y - margin * cell - cell / 2);
            const int bin = margin + (static_cast<int>(sample * (2 * bins)) + 1) / 2;
            grids[0](x / cell, y / cell, bin) += sample;
            grids[1](x / cell, y / cell, bin) += 1;
        }
    }
    for (Planes<double> &grid : grids) {
        for (int axis = 0; axis < 3; axis++) {
            grid = tabulate<double>(width, height, depth, [&](int x, int y, int z) {
                double total = 0;
                for (int i = -2; const int weight : {1, 4, 6, 4, 1}) {
                    total += weight * grid(x + i * (axis == 0), y + i * (axis == 1),
                                           std::clamp(z + i * (axis == 2), 0, depth - 1));
                    i++;
                }
                return total;
            });
        }
    }
    return table(tabulate<double>(input.width, input.height, 1, [&](int x, int y, int) {
        const double place[] = {margin + double(x) / cell, margin + double(y) / cell,
                                margin + double(input(x, y)) * bins};
        double sums[2] = {};
        for (int corner = 0; corner < 8; corner++) {
            int at[3];
            double weight = 1;
            for (int axis = 0; axis < 3; axis++) {
                at[axis] = static_cast<int>(place[axis]) + (corner >> axis & 1);
                weight *= 1 - std::abs(place[axis] - at[axis]);
            }
            for (int c = 0; c < 2; c++) sums[c] += weight * grids[c](at[0], at[1], at[2]);
        }
        return sums[0] / sums[1];
    }));
}

Setting sized(int width, int height) {
    Shape image{Float(32), {width, height}};
    return {{image}, image};
}

} // namespace

Workload bilateral_grid() {
    return image_app("bilateral_grid", sized, 1536, 2560, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::BilateralGrid, bilateral_grid)
