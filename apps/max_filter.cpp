// The greatest sample within a disc. Maxima over runs of 2, 4, 8, ... rows are made by doubling, and any column of the
// disc is then two such runs that overlap.
#include "reference.h"

#include <cmath>

namespace apps {

namespace {

using namespace Halide;

constexpr int radius = 26, doublings = 5;

/// How far the disc reaches up and down, `dx` from its centre.
int reach(int dx) {
    return static_cast<int>(std::sqrt((radius + 0.25) * (radius + 0.25) - dx * dx));
}

enum class Plan { Usual, Staged };

struct MaxFilter : Generator<MaxFilter> {
    GeneratorParam<Plan> plan{"plan", Plan::Usual, {{"usual", Plan::Usual}, {"staged", Plan::Staged}}};
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    std::vector<Func> runs; ///< Over 2^i rows, from y down.
    Var x{"x"}, y{"y"}, c{"c"}, xi{"xi"}, yi{"yi"}, yo{"yo"};

    void generate() {
        runs = {BoundaryConditions::repeat_edge(
            input, {{input.dim(0).min(), input.width()}, {input.dim(1).min(), input.height()}})};
        for (int i = 0; i < doublings; i++) {
            runs.emplace_back("runs" + std::to_string(2 << i));
            runs[i + 1](x, y, c) = max(runs[i](x, y, c), runs[i](x, y + (1 << i), c));
        }
        std::vector<Expr> columns;
        for (int dx = -radius; dx <= radius; dx++) {
            const int half = reach(dx), i = std::ilogb(2 * half + 1);
            columns.push_back(max(runs[i](x + dx, y - half, c), runs[i](x + dx, y + half + 1 - (1 << i), c)));
        }
        // As a tree, so that the comparisons overlap.
        for (size_t i = 0; i + 1 < columns.size(); i += 2) columns.push_back(max(columns[i], columns[i + 1]));
        output(x, y, c) = columns.back();
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (plan == Plan::Staged) return staged();
        if (get_target().has_gpu_feature()) {
            for (int i = 2; i <= doublings; i++) runs[i].compute_root().gpu_tile(x, y, xi, yi, 32, 8).gpu_blocks(c);
            output.gpu_tile(x, y, xi, yi, 32, 8).gpu_blocks(c);
            return;
        }
        const int lanes = natural_vector_size<float>();
        output.tile(x, y, xi, yi, 384, 320).vectorize(xi, lanes).parallel(y).parallel(c);
        for (int i = 2; i <= doublings; i++) runs[i].store_at(output, x).compute_at(output, yi).vectorize(x, lanes);
    }

    /// Heddle's own, since it takes more than 48 KB of shared memory: one kernel, with the longer runs staged there.
    void staged() {
        constexpr int threads = 8;
        Var tx("tx"), ty("ty"), point("point");
        // Neighbours in a row share many of their reads. An odd number of them keeps threads in different banks.
        output.tile(x, y, xi, yi, 75, 68).gpu_blocks(x, y, c).split(xi, xi, point, 5).unroll(point).fuse(xi, yi, xi);
        output.split(xi, xi, tx, 128).split(xi, xi, ty, threads).reorder(point, xi, tx, ty).gpu_threads(tx, ty);
        for (int i = 2; i <= doublings; i++)
            runs[i]
                .compute_at(output, x)
                .split(y, y, yi, 4)
                .split(y, y, ty, threads, TailStrategy::GuardWithIf)
                .reorder(yi, y, x, ty)
                .unroll(yi)
                .gpu_threads(x, ty);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<float>::of(setting.inputs[0], inputs[0]);
    Planes<float> output = input;
    std::vector<float> column(input.width + 2 * radius); // The greatest within `half` rows.
    for (int row = 0; row < 3 * input.height; row++) {
        const int y = row % input.height, c = row / input.height;
        float *greatest = &output(0, y, c);
        for (int half = 0; half <= radius; half++) {
            for (int i = 0; i < input.width + 2 * radius; i++)
                column[i] = std::max({half > 0 ? column[i] : input(i - radius, y, c), input(i - radius, y - half, c),
                                      input(i - radius, y + half, c)});
            for (int dx = -radius; dx <= radius; dx++) {
                if (reach(dx) != half) continue;
                for (int x = 0; x < input.width; x++) greatest[x] = std::max(greatest[x], column[x + dx + radius]);
            }
        }
    }
    return table(std::move(output));
}

Setting sized(int width, int height) {
    Shape image{Float(32), {width, height, 3}};
    return {{image}, image};
}

} // namespace

Workload max_filter() {
    Workload app = image_app("max_filter", sized, 1536, 2560, reference, {});
    app.cuda.variants.push_back(finalist("max_filter", "staged", true));
    app.emulated_sizes = {{70, 61}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::MaxFilter, max_filter)
