// Histograms of oriented gradients (Dalal and Triggs, 2005), in cells of 8x8, each scaled by the energy of the four
// cells that start at it.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int cell = 8, bins = 9;
/// Of each bin's direction, times 64.
constexpr int16_t cosines[bins] = {64, 60, 49, 32, 11, -11, -32, -49, -60},
                  sines[bins] = {0, 22, 41, 55, 63, 63, 55, 41, 22};

struct Hog : Generator<Hog> {
    Input<Buffer<uint8_t, 2>> input{"input"};
    Output<Buffer<float, 3>> output{"output"}; // Bin, column, row.
    Func gradient{"gradient"}, cells{"cells"}, energy{"energy"}, scale{"scale"};
    Var b{"b"}, x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};
    RDom r{0, cell, 0, cell}, each{0, bins};

    void generate() {
        Expr dx = cast<int16_t>(input(x + 2, y + 1)) - input(x, y + 1);
        Expr dy = cast<int16_t>(input(x + 1, y + 2)) - input(x + 1, y);
        Expr nearest = cast<uint8_t>(0), longest = abs(dx * cosines[0]);
        for (int i = 1; i < bins; i++) {
            Expr along = abs(dx * cosines[i] + dy * sines[i]);
            nearest = select(along > longest, cast<uint8_t>(i), nearest);
            longest = max(along, longest);
        }
        gradient(x, y) = {nearest, sqrt(cast<float>(dx) * dx + cast<float>(dy) * dy)};

        const Tuple vote = gradient(cell * x + r.x, cell * y + r.y);
        cells(b, x, y) = 0.0f;
        cells(min(cast<int>(vote[0]), bins - 1), x, y) += vote[1];
        energy(x, y) = 0.0f;
        energy(x, y) += cells(each, x, y) * cells(each, x, y);
        scale(x, y) = 1 / sqrt(energy(x, y) + energy(x + 1, y) + energy(x, y + 1) + energy(x + 1, y + 1) + 1);
        output(b, x, y) = cells(b, x, y) * scale(x, y);
        output.dim(0).set_bounds(0, bins);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            gradient.compute_root().gpu_tile(x, y, tx, ty, 64, 4);
            output.unroll(b).gpu_tile(x, y, tx, ty, 15, 7);
            cells.compute_at(output, x).unroll(b).gpu_threads(x, y).update().unroll(r.x).gpu_threads(x, y);
            energy.compute_at(output, x).gpu_threads(x, y).update().unroll(each).gpu_threads(x, y);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.split(y, y, yi, 16).parallel(y).vectorize(b);
        scale.compute_at(output, yi).vectorize(x, lanes);
        energy.compute_at(output, y).update().unroll(each);
        // Neighbouring cells take turns, so that no vote waits for the one before.
        cells.compute_at(output, y).vectorize(b);
        cells.update().split(x, x, xi, 4, TailStrategy::GuardWithIf).reorder(xi, r.x, x, r.y, y).unroll(xi).unroll(r.x);
        gradient.compute_at(cells, r.y).vectorize(x, 2 * lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<int>::of<uint8_t>(setting.inputs[0], inputs[0]);
    const int columns = setting.output.extents[1], rows = setting.output.extents[2];
    Planes<double> cells(bins, columns + 1, rows + 1);
    for (int y = 0; y < cell * (rows + 1); y++) {
        for (int x = 0; x < cell * (columns + 1); x++) {
            const int dx = input(x + 2, y + 1) - input(x, y + 1), dy = input(x + 1, y + 2) - input(x + 1, y);
            auto along = [&](int bin) { return std::abs(dx * cosines[bin] + dy * sines[bin]); };
            int nearest = 0;
            for (int bin = 1; bin < bins; bin++)
                if (along(bin) > along(nearest)) nearest = bin;
            cells(nearest, x / cell, y / cell) += std::hypot(dx, dy);
        }
    }
    return table(tabulate<double>(bins, columns, rows, [&](int bin, int x, int y) {
        double energy = 1;
        for (int corner = 0; corner < 4; corner++)
            for (int i = 0; i < bins; i++) energy += std::pow(cells(i, x + corner % 2, y + corner / 2), 2);
        return cells(bin, x, y) / std::sqrt(energy);
    }));
}

Setting sized(int width, int height) {
    const int columns = (width + cell - 1) / cell, rows = (height + cell - 1) / cell;
    return {{{UInt(8), {cell * (columns + 1) + 2, cell * (rows + 1) + 2}, 256}}, {Float(32), {bins, columns, rows}}};
}

} // namespace

Workload hog() {
    return image_app("hog", sized, 3840, 2160, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Hog, hog)
