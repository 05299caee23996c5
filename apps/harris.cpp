// The corner response of Harris and Stephens (1988), from Sobel gradients summed over 3x3 windows. The input is four
// samples larger than the output each way.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr float sensitivity = 0.04f;

struct Harris : Generator<Harris> {
    GeneratorParam<int> rows{"rows", 32};
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 2>> output{"output"};
    Func grey{"grey"}, across{"across"}, down{"down"};
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    Expr window(const Func &a, const Func &b) const {
        auto column = [&](int i) {
            return a(x + i, y) * b(x + i, y) + a(x + i, y + 1) * b(x + i, y + 1) + a(x + i, y + 2) * b(x + i, y + 2);
        };
        return column(0) + column(1) + column(2);
    }

    void generate() {
        grey(x, y) = luma[0] * input(x, y, 0) + luma[1] * input(x, y, 1) + luma[2] * input(x, y, 2);
        auto slope_across = [&](int j) { return grey(x + 2, y + j) - grey(x, y + j); };
        auto slope_down = [&](int i) { return grey(x + i, y + 2) - grey(x + i, y); };
        across(x, y) = (slope_across(0) + slope_across(2) + 2 * slope_across(1)) * 0.125f;
        down(x, y) = (slope_down(0) + slope_down(2) + 2 * slope_down(1)) * 0.125f;
        Expr xx = window(across, across), yy = window(down, down), xy = window(across, down);
        output(x, y) = xx * yy - xy * xy - sensitivity * (xx + yy) * (xx + yy);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            // The brightness is staged in shared memory. Each thread makes a short column, with its gradients in
            // registers.
            output.split(y, y, yi, 4).reorder(yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 60, 4);
            grey.compute_at(output, x).split(y, ty, yi, 5).reorder(yi, x, ty).unroll(yi).gpu_threads(x, ty);
            for (Func gradient : {across, down}) gradient.compute_at(output, tx).unroll(x).unroll(y);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.split(y, y, yi, rows).parallel(y).vectorize(x, lanes);
        for (Func stage : {grey, across, down}) stage.store_at(output, y).compute_at(output, yi).vectorize(x, lanes);
        across.compute_with(down, x);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<float>::of(setting.inputs[0], inputs[0]);
    const auto grey = tabulate<double>(input.width, input.height, 1, [&](int x, int y, int) {
        return luma[0] * input(x, y, 0) + luma[1] * input(x, y, 1) + luma[2] * input(x, y, 2);
    });
    const auto slopes = tabulate<double>(input.width, input.height, 2, [&](int x, int y, int is_down) {
        double total = 0;
        for (int i = 0; i < 3; i++)
            total += (i == 1 ? 2 : 1) *
                     (is_down ? grey(x + i, y + 2) - grey(x + i, y) : grey(x + 2, y + i) - grey(x, y + i));
        return total / 8;
    });
    return table(tabulate<double>(input.width - 4, input.height - 4, 1, [&](int x, int y, int) {
        double xx = 0, yy = 0, xy = 0;
        for (int i = 0; i < 9; i++) {
            const double across = slopes(x + i % 3, y + i / 3, 0), down = slopes(x + i % 3, y + i / 3, 1);
            xx += across * across;
            yy += down * down;
            xy += across * down;
        }
        return xx * yy - xy * xy - sensitivity * (xx + yy) * (xx + yy);
    }));
}

Setting sized(int width, int height) {
    return {{{Float(32), {width + 4, height + 4, 3}}}, {Float(32), {width, height}, 1e-3}};
}

} // namespace

Workload harris() {
    return image_app("harris", sized, 1536, 2560, reference, {1e-4, 0.01});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Harris, harris)
