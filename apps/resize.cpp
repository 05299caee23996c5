// Shrinks a colour image with a three-lobed Lanczos filter, down the columns first.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int lobes = 3;
constexpr float usual_factor = 2.5f, pi = 3.14159265f;

struct Resize : Generator<Resize> {
    GeneratorParam<float> factor{"factor", usual_factor, 1.0f, 16.0f};
    GeneratorParam<bool> by_rows{"by_rows", false};
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    Func raw_weight{"raw_weight"}, weight_x{"weight_x"}, weight_y{"weight_y"}, down{"down"}, across{"across"};
    Var x{"x"}, y{"y"}, c{"c"}, k{"k"}, xi{"xi"}, yi{"yi"};
    RDom tap;

    static Expr sinc(const Expr &t) { return select(t == 0.0f, 1.0f, sin(pi * t) / (pi * t)); }

    void generate() {
        const float step = factor;
        tap = RDom(0, static_cast<int>(std::ceil(2 * lobes * step)));
        // Not Funcs, because Halide's autoscheduler cannot bound an index that a Func gives.
        const auto centre = [&](const Var &i) { return (i + 0.5f) * step - 0.5f; };
        const auto first = [&](const Var &i) { return cast<int>(ceil(centre(i) - lobes * step)); };
        Expr t = (first(x) + k - centre(x)) * (1 / step);
        raw_weight(x, k) = select(abs(t) < lobes, sinc(t) * sinc(t * (1.0f / lobes)), 0.0f);
        for (Func weight : {weight_x, weight_y}) weight(x, k) = raw_weight(x, k) / sum(raw_weight(x, tap));

        Func extended = BoundaryConditions::repeat_edge(
            input, {{input.dim(0).min(), input.width()}, {input.dim(1).min(), input.height()}});
        down(x, y, c) = 0.0f;
        down(x, y, c) += weight_y(y, tap) * extended(x, first(y) + tap, c);
        across(x, y, c) = 0.0f;
        across(x, y, c) += weight_x(x, tap) * down(first(x) + tap, y, c);
        output(x, y, c) = clamp(across(x, y, c), 0.0f, 1.0f);
    }

    void schedule() {
        output.bound(c, 0, 3);
        if (using_autoscheduler()) return;
        output.reorder(c, x, y).unroll(c);
        Func finished = down.in();
        finished.reorder(c, x, y).unroll(c);
        for (Func total : {down, across}) total.unroll(c).update().reorder(c, tap).unroll(c);
        if (get_target().has_gpu_feature()) {
            for (Func table : {raw_weight, weight_x, weight_y}) table.compute_root().gpu_tile(x, xi, 64).gpu_blocks(k);
            finished.compute_root().gpu_tile(x, y, xi, yi, 64, 4);
            down.compute_at(finished, xi).update().unroll(tap);
            output.gpu_tile(x, y, xi, yi, 32, 8);
            across.compute_at(output, xi).update().unroll(tap);
            return;
        }
        const int lanes = natural_vector_size<float>();
        for (Func table : {raw_weight, weight_x, weight_y}) table.compute_root().vectorize(x, lanes);
        output.split(y, y, yi, by_rows ? 16 : lanes).parallel(y).vectorize(x, lanes);
        finished.compute_at(output, by_rows ? yi : y).vectorize(x, 2 * lanes);
        down.compute_at(finished, x).vectorize(x).update().vectorize(x);
        if (by_rows) {
            across.compute_at(output, x).vectorize(x).update().vectorize(x);
            return;
        }
        // A strip is transposed, so that each tap across it loads one vector of rows, and gathers nothing.
        finished.in().compute_at(output, y).reorder_storage(y, x, c).reorder(y, x).vectorize(x, lanes).unroll(y, lanes);
        across.compute_at(output, y).reorder_storage(y, x, c).vectorize(y, lanes).update().vectorize(y, lanes);
    }
};

/// Sample `i` of a shrunken line.
template <typename Line>
double shrink(int i, const Line &line) {
    auto sinc = [](double t) { return t == 0 ? 1 : std::sin(pi * t) / (pi * t); };
    const double centre = (i + 0.5) * usual_factor - 0.5;
    double total = 0, weights = 0;
    for (int at = static_cast<int>(std::ceil(centre - lobes * usual_factor)); at < centre + lobes * usual_factor;
         at++) {
        const double t = (at - centre) / usual_factor, weight = sinc(t) * sinc(t / lobes);
        total += weight * line(at);
        weights += weight;
    }
    return total / weights;
}

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<float>::of(setting.inputs[0], inputs[0]);
    const int width = setting.output.extents[0], height = setting.output.extents[1];
    const auto down = tabulate<double>(input.width, height, 3, [&](int x, int y, int c) {
        return shrink(y, [&](int at) { return input(x, at, c); });
    });
    return table(tabulate<double>(width, height, 3, [&](int x, int y, int c) {
        return std::clamp(shrink(x, [&](int at) { return down(at, y, c); }), 0.0, 1.0);
    }));
}

Setting sized(int width, int height) {
    auto before = [](int extent) { return static_cast<int>(std::ceil(static_cast<float>(extent) * usual_factor)); };
    return {{{Float(32), {before(width), before(height), 3}}}, {Float(32), {width, height, 3}}};
}

} // namespace

Workload resize() {
    Workload app = image_app("resize", sized, 614, 1024, reference, {1e-4});
    app.cpu.variants.push_back(generated("resize", "rows", {{"by_rows", "true"}}));
    app.shrinks_by = usual_factor;
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Resize, resize)
