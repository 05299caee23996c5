// Canny's edge detector (1986) in integers, with one step of hysteresis. The input is five samples larger than the
// output on every side.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int margin = 5, weak = 40, strong = 100;
constexpr int binomial[] = {1, 4, 6, 4, 1};

struct Edges : Generator<Edges> {
    Input<Buffer<uint8_t, 2>> input{"input"};
    Output<Buffer<uint8_t, 2>> output{"output"};
    Func columns{"columns"}, smooth{"smooth"}, gradient{"gradient"}, grade{"grade"};
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    void generate() {
        Expr down = cast<uint16_t>(0), across = cast<uint16_t>(128);
        for (int i = 0; i < 5; i++) down += binomial[i] * cast<uint16_t>(input(x, y + i));
        columns(x, y) = down;
        for (int i = 0; i < 5; i++) across += binomial[i] * columns(x + i, y);
        smooth(x, y) = cast<int16_t>(across >> 8);

        auto slope_across = [&](int j) { return smooth(x + 2, y + j) - smooth(x, y + j); };
        auto slope_down = [&](int i) { return smooth(x + i, y + 2) - smooth(x + i, y); };
        Expr dx = slope_across(0) + 2 * slope_across(1) + slope_across(2);
        Expr dy = slope_down(0) + 2 * slope_down(1) + slope_down(2);
        Expr diagonal = select((dx < 0) == (dy < 0), cast<uint16_t>(2), 3);
        // The strength, and the nearest of four directions.
        gradient(x, y) = {abs(dx) + abs(dy),
                          select(5 * abs(dy) < 2 * abs(dx), 0, 5 * abs(dx) < 2 * abs(dy), 1, diagonal)};

        auto strength = [&](int i, int j) -> Expr { return gradient(x + 1 + i, y + 1 + j)[0]; };
        auto around = [&](int i, int j) { return max(strength(i, j), strength(-i, -j)); };
        Expr way = gradient(x + 1, y + 1)[1], here = strength(0, 0);
        Expr rival = select(way == 0, around(1, 0), way == 1, around(0, 1), way == 2, around(1, 1), around(1, -1));
        grade(x, y) = select(here < rival || here < weak, 0, here < strong, cast<uint8_t>(1), 2);

        Expr best = grade(x, y);
        for (int i = 1; i < 9; i++) best = max(best, grade(x + i % 3, y + i / 3));
        output(x, y) = select(grade(x + 1, y + 1) > 0 && best == 2, cast<uint8_t>(1), 0);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            // Each stage of a tile is in shared memory, and each thread makes a short column of it.
            output.split(y, y, yi, 8).reorder(yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 58, 4);
            for (auto [stage, rows] : {std::pair(smooth, 10), std::pair(gradient, 9), std::pair(grade, 9)})
                stage.compute_at(output, x).split(y, ty, yi, rows).reorder(yi, x, ty).unroll(yi).gpu_threads(x, ty);
            return;
        }
        const int lanes = natural_vector_size<uint8_t>();
        output.split(y, y, yi, 64).parallel(y).vectorize(x, lanes);
        columns.compute_at(output, yi).vectorize(x, lanes);
        for (Func stage : {smooth, gradient, grade})
            stage.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<int>::of<uint8_t>(setting.inputs[0], inputs[0]);
    const int width = input.width, height = input.height;
    const auto smooth = tabulate<int>(width, height, 1, [&](int x, int y, int) {
        int total = 128;
        for (int i = 0; i < 25; i++) total += binomial[i % 5] * binomial[i / 5] * input(x + i % 5 - 2, y + i / 5 - 2);
        return total / 256;
    });
    const auto slopes = tabulate<int>(width, height, 2, [&](int x, int y, int is_down) {
        int total = 0;
        for (int i = -1; i <= 1; i++)
            total += (2 - std::abs(i)) * (is_down ? smooth(x + i, y + 1) - smooth(x + i, y - 1)
                                                  : smooth(x + 1, y + i) - smooth(x - 1, y + i));
        return total;
    });
    auto strength = [&](int x, int y) { return std::abs(slopes(x, y, 0)) + std::abs(slopes(x, y, 1)); };
    const auto peaks = tabulate<int>(width, height, 1, [&](int x, int y, int) {
        const int dx = slopes(x, y, 0), dy = slopes(x, y, 1);
        const int i = 5 * std::abs(dx) < 2 * std::abs(dy) ? 0 : dx < 0 ? -1 : 1;
        const int j = 5 * std::abs(dy) < 2 * std::abs(dx) ? 0 : dy < 0 ? -1 : 1;
        return strength(x, y) >= std::max(strength(x + i, y + j), strength(x - i, y - j)) ? strength(x, y) : 0;
    });
    return table(tabulate<uint8_t>(width - 2 * margin, height - 2 * margin, 1, [&](int x, int y, int) {
        int best = 0;
        for (int i = 0; i < 9; i++) best = std::max(best, peaks(x + margin - 1 + i % 3, y + margin - 1 + i / 3));
        return peaks(x + margin, y + margin) >= weak && best >= strong;
    }));
}

Setting sized(int width, int height) {
    return {{{UInt(8), {width + 2 * margin, height + 2 * margin}, 256}}, {UInt(8), {width, height}, 2}};
}

} // namespace

Workload edges() {
    return image_app("edges", sized, 1536, 2560, reference, {});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Edges, edges)
