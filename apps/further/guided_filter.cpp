// The guided filter of He, Sun and Tang (2010), over 9x9 windows. The inputs are eight samples larger than the output
// on every side.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int window = 9, margin = window - 1;
constexpr float damping = 0.01f;

struct GuidedFilter : Generator<GuidedFilter> {
    Input<Buffer<float, 2>> input{"input"}, guide{"guide"};
    Output<Buffer<float, 2>> output{"output"};
    Func moments{"moments"}, line{"line"}, lines{"lines"};
    Var x{"x"}, y{"y"}, xo{"xo"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    static Expr total(const std::function<Expr(int)> &term) {
        Expr result = term(0);
        for (int i = 1; i < window; i++) result += term(i);
        return result;
    }
    Expr mean(const Func &columns, int part) const {
        return total([&](int i) -> Expr { return columns(x + i, y)[part]; }) * (1.0f / (window * window));
    }

    void generate() {
        moments(x, y) = {total([&](int j) -> Expr { return guide(x, y + j); }),
                         total([&](int j) -> Expr { return input(x, y + j); }),
                         total([&](int j) { return guide(x, y + j) * guide(x, y + j); }),
                         total([&](int j) { return guide(x, y + j) * input(x, y + j); })};
        Expr of_guide = mean(moments, 0), of_input = mean(moments, 1);
        Expr slope = (mean(moments, 3) - of_guide * of_input) / (mean(moments, 2) - of_guide * of_guide + damping);
        line(x, y) = {slope, of_input - slope * of_guide};
        lines(x, y) = {total([&](int j) -> Expr { return line(x, y + j)[0]; }),
                       total([&](int j) -> Expr { return line(x, y + j)[1]; })};
        output(x, y) = mean(lines, 0) * guide(x + margin, y + margin) + mean(lines, 1);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            // Two kernels. In each, a thread sums down a column into shared memory, and then across.
            for (auto [across, down] : {std::pair(line, moments), std::pair(Func(output), lines)}) {
                across.compute_root().split(y, y, yi, 8).reorder(yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 120, 1);
                down.compute_at(across, x).split(y, ty, yi, 8).reorder(yi, x, ty).unroll(yi).gpu_threads(x, ty);
            }
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.tile(x, y, xo, y, x, yi, 256, 160).parallel(y).vectorize(x, lanes);
        line.store_at(output, xo).compute_at(output, yi).vectorize(x, lanes);
        moments.compute_at(line, y).vectorize(x, lanes);
        lines.compute_at(output, yi).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    const auto guide = Planes<double>::of<float>(setting.inputs[1], inputs[1]);
    auto means = [&](const auto &value) {
        const auto columns = tabulate<double>(input.width, input.height, 1, [&](int x, int y, int) {
            double total = 0;
            for (int j = 0; j < window; j++) total += value(x, y + j);
            return total;
        });
        return tabulate<double>(input.width, input.height, 1, [&](int x, int y, int) {
            double total = 0;
            for (int i = 0; i < window; i++) total += columns(x + i, y);
            return total / (window * window);
        });
    };
    const auto of_guide = means(guide), of_input = means(input);
    const auto of_squares = means([&](int x, int y) { return guide(x, y) * guide(x, y); });
    const auto of_products = means([&](int x, int y) { return guide(x, y) * input(x, y); });
    const auto slope = tabulate<double>(input.width, input.height, 1, [&](int x, int y, int) {
        return (of_products(x, y) - of_guide(x, y) * of_input(x, y)) /
               (of_squares(x, y) - of_guide(x, y) * of_guide(x, y) + damping);
    });
    const auto slopes = means(slope);
    const auto offsets = means([&](int x, int y) { return of_input(x, y) - slope(x, y) * of_guide(x, y); });
    return table(tabulate<double>(input.width - 2 * margin, input.height - 2 * margin, 1, [&](int x, int y, int) {
        return slopes(x, y) * guide(x + margin, y + margin) + offsets(x, y);
    }));
}

Setting sized(int width, int height) {
    const Shape padded{Float(32), {width + 2 * margin, height + 2 * margin}};
    return {{padded, padded}, {Float(32), {width, height}}};
}

} // namespace

Workload guided_filter() {
    return image_app("guided_filter", sized, 1536, 2560, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::GuidedFilter, guided_filter)
