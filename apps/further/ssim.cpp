// The map of structural similarity between two pictures (Wang, Bovik, Sheikh and Simoncelli, 2004). The inputs are ten
// samples larger than the output.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int window = 11, moments = 5;
constexpr float spread = 4.5f, total_weight = 3.7592328f, mean_damping = 1e-4f, variance_damping = 9e-4f;

struct Ssim : Generator<Ssim> {
    Input<Buffer<float, 2>> first{"first"}, second{"second"};
    Output<Buffer<float, 2>> output{"output"};
    Func weight{"weight"}, down{"down"}, across{"across"};
    Var x{"x"}, y{"y"}, xo{"xo"}, yi{"yi"}, yu{"yu"}, tx{"tx"}, ty{"ty"};
    RDom r{0, window};

    void generate() {
        weight(x) = exp(-(x - window / 2) * (x - window / 2) / spread) / total_weight;
        const Tuple zeros(std::vector<Expr>(moments, 0.0f));
        Expr a = first(x, y + r), b = second(x, y + r), w = weight(r);
        down(x, y) = zeros;
        down(x, y) += Tuple(w * a, w * b, w * a * a, w * b * b, w * a * b);
        std::vector<Expr> terms(moments);
        for (int i = 0; i < moments; i++) terms[i] = w * down(x + r, y)[i];
        across(x, y) = zeros;
        across(x, y) += Tuple(terms);

        const Tuple mean = across(x, y);
        Expr product = mean[0] * mean[1], squares = mean[0] * mean[0] + mean[1] * mean[1];
        output(x, y) = (2 * product + mean_damping) * (2 * (mean[4] - product) + variance_damping) /
                       ((squares + mean_damping) * (mean[2] + mean[3] - squares + variance_damping));
    }

    void schedule() {
        if (using_autoscheduler()) return;
        Func columns = down.in();
        if (get_target().has_gpu_feature()) {
            weight.compute_root().gpu_tile(x, tx, 16);
            output.split(y, y, yu, 4).reorder(yu, x, y).unroll(yu).gpu_tile(x, y, tx, ty, 118, 1);
            columns.compute_at(output, x).split(y, ty, yu, 4).reorder(yu, x, ty).unroll(yu).gpu_threads(x, ty);
            down.compute_at(columns, x).unroll(y).update().reorder(y, r).unroll(y).unroll(r);
            across.update().unroll(r);
            return;
        }
        const int lanes = natural_vector_size<float>();
        weight.compute_root();
        output.tile(x, y, xo, y, x, yi, 256, 60).parallel(y).split(yi, yi, yu, 2).vectorize(x, lanes);
        columns.compute_at(output, yi).vectorize(x, lanes).reorder(y, x).unroll(y);
        down.compute_at(columns, x).vectorize(x).unroll(y).update().reorder(x, y, r).vectorize(x).unroll(y).unroll(r);
        across.compute_at(output, x).vectorize(x).update().reorder(x, r).vectorize(x).unroll(r);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto first = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    const auto second = Planes<double>::of<float>(setting.inputs[1], inputs[1]);
    const auto weight = tabulate<double>(window, 1, 1, [](int i, int, int) {
        const int distance = i - window / 2;
        return std::exp(-distance * distance / double{spread}) / total_weight;
    });
    const int width = setting.output.extents[0], height = setting.output.extents[1];
    const auto down = tabulate<double>(first.width, height, moments, [&](int x, int y, int moment) {
        double total = 0;
        for (int j = 0; j < window; j++) {
            const double a = first(x, y + j), b = second(x, y + j), terms[] = {a, b, a * a, b * b, a * b};
            total += weight(j, 0) * terms[moment];
        }
        return total;
    });
    return table(tabulate<double>(width, height, 1, [&](int x, int y, int) {
        double mean[moments] = {};
        for (int moment = 0; moment < moments; moment++)
            for (int i = 0; i < window; i++) mean[moment] += weight(i, 0) * down(x + i, y, moment);
        const double product = mean[0] * mean[1], squares = mean[0] * mean[0] + mean[1] * mean[1];
        return (2 * product + mean_damping) * (2 * (mean[4] - product) + variance_damping) /
               ((squares + mean_damping) * (mean[2] + mean[3] - squares + variance_damping));
    }));
}

Setting sized(int width, int height) {
    const Shape padded{Float(32), {width + window - 1, height + window - 1}};
    return {{padded, padded}, {Float(32), {width, height}}};
}

} // namespace

Workload ssim() {
    return image_app("ssim", sized, 1920, 1080, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Ssim, ssim)
