// Filtered backprojection of parallel rays, as in a CT scanner, with a short Ram-Lak filter.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int angles = 90, detectors = 736, reach = 15;
constexpr float centre = 255.5f, pi = 3.14159265f;

struct Backproject : Generator<Backproject> {
    Input<Buffer<float, 2>> sinogram{"sinogram"}; // Detector, angle.
    Output<Buffer<float, 2>> output{"output"};
    Func ramp{"ramp"}, filtered{"filtered"}, direction{"direction"}, total{"total"};
    Var x{"x"}, y{"y"}, a{"a"}, yi{"yi"}, tx{"tx"}, ty{"ty"};
    RDom tap{-reach, 2 * reach + 1}, angle{0, angles};

    void generate() {
        ramp(x) = select(x == 0, 0.25f, x % 2 == 0, 0.0f, -1 / (pi * pi * max(x * x, 1)));
        filtered(x, a) = 0.0f;
        filtered(x, a) += ramp(tap) * sinogram(clamp(x + tap, 0, detectors - 1), a);
        direction(a) = {cos(a * (pi / angles)), sin(a * (pi / angles))};

        Expr along = (x - centre) * direction(angle)[0] + (y - centre) * direction(angle)[1] + (detectors - 1) / 2.0f;
        along = clamp(along, 0.0f, detectors - 1.0f);
        Expr left = clamp(cast<int>(along), 0, detectors - 1);
        total(x, y) = 0.0f;
        total(x, y) += lerp(filtered(left, angle), filtered(left + 1, angle), along - left);
        output(x, y) = total(x, y) * (pi / angles);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        ramp.compute_root();
        direction.compute_root();
        if (get_target().has_gpu_feature()) {
            ramp.gpu_tile(x, tx, 32);
            direction.gpu_tile(a, tx, 32);
            filtered.in().compute_root().gpu_tile(x, a, tx, ty, 64, 2);
            filtered.update().unroll(tap);
            output.split(y, y, yi, 2).reorder(yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 16, 8);
            total.compute_at(output, tx).unroll(y).update().reorder(y, angle).unroll(y).unroll(angle, 6);
            return;
        }
        const int lanes = natural_vector_size<float>();
        filtered.compute_root().vectorize(x, lanes);
        filtered.update().vectorize(x, 2 * lanes, TailStrategy::GuardWithIf).parallel(a);
        output.split(y, y, yi, 8).parallel(y).vectorize(x, lanes);
        // One angle's row stays in the cache while a strip passes.
        total.compute_at(output, y).vectorize(x, lanes).update().reorder(x, y, angle).vectorize(x, 4 * lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto sinogram = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    const auto filtered = tabulate<double>(detectors + 1, angles, 1, [&](int x, int angle, int) {
        double total = sinogram(x, angle) / 4;
        for (int tap = -reach; tap <= reach; tap += 2)
            total -= sinogram(x + tap, angle) / (double{pi} * pi * tap * tap);
        return total;
    });
    const double step = double{pi} / angles;
    const auto direction = tabulate<double>(
        angles, 2, 1, [&](int a, int part, int) { return part ? std::sin(a * step) : std::cos(a * step); });
    return table(tabulate<double>(setting.output.extents[0], setting.output.extents[1], 1, [&](int x, int y, int) {
        double total = 0;
        for (int a = 0; a < angles; a++) {
            const double offset = (x - double{centre}) * direction(a, 0) + (y - double{centre}) * direction(a, 1);
            const double along = std::clamp(offset + (detectors - 1) / 2.0, 0.0, detectors - 1.0);
            total += mix(filtered(int(along), a), filtered(int(along) + 1, a), along - int(along));
        }
        return total * step;
    }));
}

Setting sized(int width, int height) {
    return {{{Float(32), {detectors, angles}}}, {Float(32), {width, height}}};
}

} // namespace

Workload backproject() {
    Workload app = image_app("backproject", sized, 512, 512, reference, {1e-3});
    app.emulated_sizes = {{37, 19}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Backproject, backproject)
