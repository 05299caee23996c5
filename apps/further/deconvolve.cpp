// Undoes a known blur by three rounds of the method of Richardson (1972) and Lucy (1974).
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int rounds = 3, radius = 2;
constexpr float taps[] = {6 / 16.0f, 4 / 16.0f, 1 / 16.0f}, black = 0.01f;

struct Deconvolve : Generator<Deconvolve> {
    Input<Buffer<float, 2>> input{"input"};
    Output<Buffer<float, 2>> output{"output"};
    Func seen{"seen"};
    std::vector<Func> downs, steps; // Each step blurs its `down` across, and divides or multiplies by that.
    Var x{"x"}, y{"y"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    static Expr weighed(const std::function<Expr(int)> &term) {
        Expr total = taps[0] * term(0);
        for (int i = 1; i <= radius; i++) total += taps[i] * (term(-i) + term(i));
        return total;
    }

    Expr blurred(const Func &sharp) {
        Func down = downs.emplace_back("down");
        down(x, y) = weighed([&](int j) -> Expr { return sharp(x, y + j); });
        return weighed([&](int i) -> Expr { return down(x + i, y); });
    }

    void generate() {
        seen(x, y) = BoundaryConditions::repeat_edge(input)(x, y) + black;
        Func estimate = seen;
        for (int round = 0; round < rounds; round++) {
            Func ratio = steps.emplace_back("ratio"), better = steps.emplace_back("estimate");
            ratio(x, y) = seen(x, y) / blurred(estimate);
            better(x, y) = estimate(x, y) * blurred(ratio);
            estimate = better;
        }
        output(x, y) = estimate(x, y) - black;
        steps.back() = output;
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            // A kernel for each step. A thread blurs down a column into shared memory, and then across.
            for (size_t i = 0; i < steps.size(); i++) {
                Func step = steps[i], down = downs[i];
                step.compute_root().split(y, y, yi, 8).reorder(yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 124, 1);
                down.compute_at(step, x).split(y, ty, yi, 8).reorder(yi, x, ty).unroll(yi).gpu_threads(x, ty);
            }
            return;
        }
        const int lanes = 2 * natural_vector_size<float>();
        output.split(y, y, yi, 256).parallel(y).vectorize(x, lanes);
        steps.back() = seen;
        for (Func step : steps) step.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
        for (Func down : downs) down.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    // Wide enough that what the stages between repeat at their edges never reaches the picture.
    constexpr int margin = 2 * rounds * radius;
    auto image = [&](const auto &value) {
        return tabulate<double>(input.width + 2 * margin, input.height + 2 * margin, 1,
                                [&](int x, int y, int) { return value(x, y); });
    };
    auto blurred = [&](Planes<double> planes) {
        for (const int down : {0, 1}) {
            planes = image([&](int x, int y) {
                double total = 0;
                for (int i = -radius; i <= radius; i++)
                    total += taps[std::abs(i)] * planes(x + i * (1 - down), y + i * down);
                return total;
            });
        }
        return planes;
    };
    const auto seen = image([&](int x, int y) { return input(x - margin, y - margin) + black; });
    auto estimate = seen;
    for (int round = 0; round < rounds; round++) {
        const auto expected = blurred(estimate);
        const auto gain = blurred(image([&](int x, int y) { return seen(x, y) / expected(x, y); }));
        estimate = image([&](int x, int y) { return estimate(x, y) * gain(x, y); });
    }
    return table(tabulate<double>(input.width, input.height, 1,
                                  [&](int x, int y, int) { return estimate(x + margin, y + margin) - black; }));
}

Setting sized(int width, int height) {
    const Shape image{Float(32), {width, height}};
    return {{image}, image};
}

} // namespace

Workload deconvolve() {
    return image_app("deconvolve", sized, 2048, 2048, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Deconvolve, deconvolve)
