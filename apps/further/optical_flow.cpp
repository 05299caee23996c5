// The motion between two frames, by the method of Lucas and Kanade (1981) over 5x5 windows. The frames are three
// samples larger than the output on every side.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int window = 5, margin = window / 2 + 1;
constexpr float damping = 0.5f;
/// The products that are summed, of the changes across, down and in time.
constexpr std::pair<int, int> pairs[] = {{0, 0}, {0, 1}, {1, 1}, {0, 2}, {1, 2}};

struct OpticalFlow : Generator<OpticalFlow> {
    Input<Buffer<float, 2>> before{"before"}, after{"after"};
    Output<Buffer<float, 3>> output{"output"};
    Func changes{"changes"}, columns{"columns"};
    Var x{"x"}, y{"y"}, c{"c"}, yi{"yi"}, tx{"tx"}, ty{"ty"};

    static Expr total(const std::function<Expr(int)> &term) {
        Expr result = term(0);
        for (int i = 1; i < window; i++) result += term(i);
        return result;
    }

    void generate() {
        changes(x, y) = {0.5f * (before(x + 2, y + 1) - before(x, y + 1)),
                         0.5f * (before(x + 1, y + 2) - before(x + 1, y)), after(x + 1, y + 1) - before(x + 1, y + 1)};
        std::vector<Expr> sums;
        for (const auto &pair : pairs)
            sums.push_back(
                total([&](int j) { return changes(x, y + j)[pair.first] * changes(x, y + j)[pair.second]; }));
        columns(x, y) = Tuple(sums);
        auto moment = [&](int part) { return total([&](int i) -> Expr { return columns(x + i, y)[part]; }); };
        Expr xx = moment(0) + damping, xy = moment(1), yy = moment(2) + damping, xt = moment(3), yt = moment(4);
        output(x, y, c) = mux(c, {xy * yt - yy * xt, xy * xt - xx * yt}) * (1 / (xx * yy - xy * xy));
    }

    void schedule() {
        output.bound(c, 0, 2);
        if (using_autoscheduler()) return;
        output.reorder(c, x, y).unroll(c);
        if (get_target().has_gpu_feature()) {
            // A thread sums down a column into shared memory, and then across.
            output.split(y, y, yi, 8).reorder(c, yi, x, y).unroll(yi).gpu_tile(x, y, tx, ty, 124, 1);
            columns.compute_at(output, x).split(y, ty, yi, 8).reorder(yi, x, ty).unroll(yi).gpu_threads(x, ty);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.split(y, y, yi, 16).parallel(y).vectorize(x, lanes);
        columns.compute_at(output, yi).vectorize(x, lanes);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto before = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    const auto after = Planes<double>::of<float>(setting.inputs[1], inputs[1]);
    const auto changes = tabulate<double>(before.width, before.height, 3, [&](int x, int y, int kind) {
        if (kind == 2) return after(x, y) - before(x, y);
        return (before(x + 1 - kind, y + kind) - before(x - 1 + kind, y - kind)) / 2;
    });
    Planes<double> flow(setting.output.extents[0], setting.output.extents[1], 2);
    for (int y = 0; y < flow.height; y++) {
        for (int x = 0; x < flow.width; x++) {
            double moments[] = {damping, 0, damping, 0, 0};
            for (int k = 0; k < window * window; k++) {
                const int u = x + 1 + k % window, v = y + 1 + k / window;
                const double here[] = {changes(u, v, 0), changes(u, v, 1), changes(u, v, 2)};
                for (double *moment = moments; const auto &[a, b] : pairs) *moment++ += here[a] * here[b];
            }
            const auto [xx, xy, yy, xt, yt] = moments;
            flow(x, y, 0) = (xy * yt - yy * xt) / (xx * yy - xy * xy);
            flow(x, y, 1) = (xy * xt - xx * yt) / (xx * yy - xy * xy);
        }
    }
    return table(std::move(flow));
}

Setting sized(int width, int height) {
    const Shape frame{Float(32), {width + 2 * margin, height + 2 * margin}};
    return {{frame, frame}, {Float(32), {width, height, 2}}};
}

} // namespace

Workload optical_flow() {
    return image_app("optical_flow", sized, 1920, 1080, reference, {1e-4});
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::OpticalFlow, optical_flow)
