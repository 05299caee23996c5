// Removes noise by shrinking the cosine transform of each 8x8 block towards zero.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int side = 8;
constexpr float threshold = 0.1f, pi = 3.14159265f;

struct DctShrink : Generator<DctShrink> {
    Input<Buffer<float, 2>> input{"input"};
    Output<Buffer<float, 2>> output{"output"};
    Func forward{"forward"}, inverse{"inverse"}, columns{"columns"}, shrunk{"shrunk"}, rows{"rows"};
    Var x{"x"}, y{"y"}, u{"u"}, v{"v"}, i{"i"}, j{"j"}, tx{"tx"}, ty{"ty"};

    static Expr total(const std::function<Expr(int)> &term) {
        Expr result = term(0);
        for (int k = 1; k < side; k++) result += term(k);
        return result;
    }

    void generate() {
        forward(u, i) = select(u == 0, std::sqrt(0.125f), 0.5f * cos((2 * i + 1) * u * (pi / (2 * side))));
        inverse(i, u) = forward(u, i);
        // In the stages between, x and y count blocks.
        Func extended = BoundaryConditions::repeat_edge(input);
        columns(i, v, x, y) = total([&](int k) { return forward(v, k) * extended(side * x + i, side * y + k); });
        Expr wave = total([&](int k) { return forward(u, k) * columns(k, v, x, y); });
        shrunk(u, v, x, y) = wave - clamp(wave, -threshold, threshold);
        rows(i, v, x, y) = total([&](int k) { return inverse(i, k) * shrunk(k, v, x, y); });
        output(x, y) = total([&](int k) { return inverse(y % side, k) * rows(x % side, k, x / side, y / side); });
        output.dim(0).set_min(0).dim(1).set_min(0);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        output.tile(x, y, i, j, side, side, TailStrategy::GuardWithIf);
        if (get_target().has_gpu_feature()) {
            // A thread transforms a line of a block, with the cosines as constants.
            output.tile(x, y, tx, ty, 16, 1).reorder(j, i, tx, ty).unroll(j).gpu_threads(i, tx, ty).gpu_blocks(x, y);
            columns.compute_at(output, x).reorder(v, i).unroll(v).gpu_threads(i, x, y);
            rows.compute_at(output, x).unroll(i).gpu_threads(v, x, y);
            shrunk.compute_at(rows, v).unroll(u);
            for (Func stage : {columns, rows}) stage.align_storage(i, side + 1); // Against bank conflicts.
            return;
        }
        forward.compute_root();
        inverse.compute_root();
        output.split(x, x, tx, 16, TailStrategy::GuardWithIf).vectorize(i).unroll(j).parallel(y, 4);
        for (Func stage : {columns, shrunk, rows}) stage.compute_at(output, x).vectorize(stage.args()[0]).unroll(v);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto basis = tabulate<double>(side, side, 1, [](int u, int i, int) {
        return u == 0 ? std::sqrt(0.125) : 0.5 * std::cos((2 * i + 1) * u * double{pi} / (2 * side));
    });
    auto image = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    const int width = image.width, height = image.height;
    auto whole = [](int extent) { return (extent + side - 1) / side * side; };
    for (const bool is_inverse : {false, true}) {
        for (const bool is_down : {false, true}) {
            image = tabulate<double>(whole(width), whole(height), 1, [&](int x, int y, int) {
                const int at = (is_down ? y : x) % side;
                double total = 0;
                for (int k = 0; k < side; k++)
                    total += (is_inverse ? basis(k, at) : basis(at, k)) *
                             (is_down ? image(x, y - at + k) : image(x - at + k, y));
                return is_down && !is_inverse ? total - std::clamp<double>(total, -threshold, threshold) : total;
            });
        }
    }
    return table(tabulate<double>(width, height, 1, [&](int x, int y, int) { return image(x, y); }));
}

Setting sized(int width, int height) {
    const Shape image{Float(32), {width, height}};
    return {{image}, image};
}

} // namespace

Workload dct_shrink() {
    return image_app("dct_shrink", sized, 1536, 2560, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::DctShrink, dct_shrink)
