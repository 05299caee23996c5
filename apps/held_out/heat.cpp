// Three steps of the heat equation in a volume, each a stencil of seven points. The input has a margin for each step.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int steps = 3;
constexpr float rate = 0.125f;

struct Heat : Generator<Heat> {
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    std::vector<Func> between;
    Var x{"x"}, y{"y"}, z{"z"}, yi{"yi"}, zi{"zi"}, tx{"tx"}, ty{"ty"};

    Expr advanced(const Func &field) const {
        auto at = [&](int dx, int dy, int dz) -> Expr { return field(x + 1 + dx, y + 1 + dy, z + 1 + dz); };
        Expr around = at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1);
        return (1 - 6 * rate) * at(0, 0, 0) + rate * around;
    }

    void generate() {
        Func field = input;
        for (int step = 1; step < steps; step++) {
            const Func next;
            next(x, y, z) = advanced(field);
            field = between.emplace_back(next);
        }
        output(x, y, z) = advanced(field);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (get_target().has_gpu_feature()) {
            output.split(z, z, zi, 8).reorder(zi, x, y, z).unroll(zi).gpu_tile(x, y, tx, ty, 28, 12).gpu_blocks(z);
            for (Func field : between) field.compute_at(output, x).reorder(z, x, y).unroll(z).gpu_threads(x, y);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.tile(y, z, yi, zi, 64, 32).fuse(y, z, y).parallel(y).vectorize(x, lanes);
        for (Func field : between) field.store_at(output, y).compute_at(output, zi).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    auto field = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    for (int step = 1; step <= steps; step++) {
        const int depth = setting.inputs[0].extents[2] - 2 * step;
        field = tabulate<double>(field.width - 2, field.height - 2, depth, [&](int x, int y, int z) {
            auto at = [&](int dx, int dy, int dz) { return field(x + 1 + dx, y + 1 + dy, z + 1 + dz); };
            double around = 0;
            for (const int side : {-1, 1}) around += at(side, 0, 0) + at(0, side, 0) + at(0, 0, side);
            return mix(at(0, 0, 0), around / 6, 6.0 * rate);
        });
    }
    return table(std::move(field));
}

Setting sized(int width, int height) {
    const int depth = (height + 1) / 2, margin = 2 * steps;
    return {{{Float(32), {width + margin, height + margin, depth + margin}}}, {Float(32), {width, height, depth}}};
}

} // namespace

Workload heat() {
    Workload app = image_app("heat", sized, 256, 256, reference, {1e-5});
    app.emulated_sizes = {{1, 1}, {37, 19}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Heat, heat)
