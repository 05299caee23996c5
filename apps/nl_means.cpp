// Denoising by the non-local means of Buades, Coll and Morel (2005): each pixel becomes a mean of those near it,
// weighted by how alike the patches around the two are.
#include "reference.h"

#include <cmath>
#include <numeric>

namespace apps {

namespace {

using namespace Halide;

constexpr int patch = 7, search = 7;
constexpr float sigma = 0.12f, falloff = -1 / (sigma * sigma * patch * patch);

enum class Plan { Usual, Tiles, Columns, Lanes };

struct NlMeans : Generator<NlMeans> {
    GeneratorParam<Plan> plan{
        "plan",
        Plan::Usual,
        {{"usual", Plan::Usual}, {"tiles", Plan::Tiles}, {"columns", Plan::Columns}, {"lanes", Plan::Lanes}}};
    GeneratorParam<int> rows{"rows", 8}; // Of a thread's column.
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    Func extended{"extended"}, difference{"difference"}, down{"down"}, weight{"weight"}, sums{"sums"};
    Var x{"x"}, y{"y"}, c{"c"}, dx{"dx"}, dy{"dy"}, xi{"xi"}, yi{"yi"};
    RDom offset{-(search / 2), search, -(search / 2), search};

    static Expr over_patch(const std::function<Expr(int)> &term) {
        Expr total = term(-(patch / 2));
        for (int i = 1 - patch / 2; i <= patch / 2; i++) total += term(i);
        return total;
    }

    void generate() {
        extended(x, y, c) = BoundaryConditions::repeat_edge(
            input, {{input.dim(0).min(), input.width()}, {input.dim(1).min(), input.height()}})(x, y, c);
        auto squared = [&](int channel) {
            Expr gap = extended(x, y, channel) - extended(x + dx, y + dy, channel);
            return gap * gap;
        };
        difference(x, y, dx, dy) = squared(0) + squared(1) + squared(2);
        down(x, y, dx, dy) = over_patch([&](int j) -> Expr { return difference(x, y + j, dx, dy); });
        weight(x, y, dx, dy) = fast_exp(falloff * over_patch([&](int i) -> Expr { return down(x + i, y, dx, dy); }));

        // Channel 3 sums the weights.
        sums(x, y, c) = 0.0f;
        sums(x, y, c) +=
            weight(x, y, offset.x, offset.y) * select(c == 3, 1.0f, extended(x + offset.x, y + offset.y, min(c, 2)));
        output(x, y, c) = sums(x, y, c) / sums(x, y, 3);
    }

    void schedule() {
        output.bound(c, 0, 3);
        if (using_autoscheduler()) return;
        output.reorder(c, x, y).unroll(c);
        sums.reorder(c, x, y).unroll(c);
        if (plan == Plan::Columns || plan == Plan::Lanes) return in_columns();
        if (get_target().has_gpu_feature()) {
            // For each offset, a block stages the differences and their column sums in shared memory.
            output.gpu_tile(x, y, xi, yi, 26, 10);
            for (Func stage : {sums, extended}) stage.compute_at(output, x).gpu_threads(x, y);
            extended.reorder(c, x, y).unroll(c);
            sums.update().reorder(c, x, y, offset.x, offset.y).unroll(c).gpu_threads(x, y);
            for (Func stage : {difference, down}) stage.compute_at(sums, offset.x).gpu_threads(x, y);
            return;
        }
        plan == Plan::Tiles ? in_tiles() : in_strips();
    }

    /// The differences for all offsets slide down a strip.
    void in_strips() {
        const int lanes = natural_vector_size<float>();
        Var strip("strip");
        output.tile(x, y, xi, yi, 16 * lanes, 80).vectorize(xi, lanes).fuse(x, y, strip).parallel(strip);
        extended.compute_at(output, strip).vectorize(x, lanes);
        difference.store_at(output, strip).compute_at(output, yi).vectorize(x, lanes, TailStrategy::RoundUp);
        sums.compute_at(output, yi).vectorize(x, lanes);
        sums.update().reorder(c, x, offset.x, offset.y, y).unroll(c).vectorize(x, lanes);
        down.compute_at(sums, offset.x).vectorize(x, lanes, TailStrategy::RoundUp);
        weight.compute_at(sums, x).vectorize(x);
    }

    /// A tile takes one offset at a time.
    void in_tiles() {
        const int lanes = natural_vector_size<float>();
        output.tile(x, y, xi, yi, 64, 32).vectorize(xi, lanes).parallel(y);
        for (Func stage : {sums, extended}) stage.compute_at(output, x).vectorize(x, lanes);
        sums.update().reorder(c, x, y, offset.x, offset.y).unroll(c).vectorize(x, lanes);
        for (Func stage : {difference, down}) stage.compute_at(sums, offset.x).vectorize(x, lanes);
        weight.compute_at(sums, x).vectorize(x);
    }

    /// Each GPU thread takes a column, whose differences it keeps in registers. Their sums reach its neighbours through
    /// shared memory, or by shuffles.
    void in_columns() {
        constexpr int warps = 4;
        const bool has_lanes = plan == Plan::Lanes;
        Var ty("ty");
        output.tile(x, y, xi, yi, 32 - (patch - 1), warps * rows).split(yi, ty, yi, rows).reorder(c, yi, xi, ty, x, y);
        output.unroll(yi).gpu_threads(ty).gpu_blocks(x, y);
        has_lanes ? Func(output).gpu_lanes(xi) : Func(output).gpu_threads(xi);
        extended.compute_at(output, x)
            .split(x, x, xi, 32, TailStrategy::GuardWithIf)
            .split(y, y, ty, warps, TailStrategy::GuardWithIf);
        extended.reorder(c, x, y, xi, ty).unroll(c).gpu_threads(xi, ty);
        sums.compute_at(output, has_lanes ? ty : x).update().unroll(c);
        if (has_lanes) sums.store_in(MemoryType::Register);
        down.compute_at(sums, offset.x);
        for (Stage stage : {Stage(sums), sums.update(), Stage(down)}) {
            stage.split(y, ty, yi, rows, TailStrategy::GuardWithIf).unroll(yi);
            has_lanes ? stage.gpu_lanes(x).unroll(ty) : stage.gpu_threads(x, ty);
        }
        sums.reorder(c, yi, x, ty).update().reorder(c, yi, x, ty, offset.x, offset.y);
        down.reorder(yi, x, ty);
        difference.compute_at(down, x).unroll(y);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<float>::of(setting.inputs[0], inputs[0]);
    constexpr int half = patch / 2;
    Planes<float> sums(input.width, input.height, 4);
    for (int offset = 0; offset < search * search; offset++) {
        const int dx = offset % search - search / 2, dy = offset / search - search / 2;
        const auto difference =
            tabulate<float>(input.width + 2 * half, input.height + 2 * half, 1, [&](int x, int y, int) {
                float total = 0;
                for (int c = 0; c < 3; c++) {
                    const float gap = input(x - half, y - half, c) - input(x - half + dx, y - half + dy, c);
                    total += gap * gap;
                }
                return total;
            });
        std::vector<float> down(difference.width);
        for (int y = 0; y < input.height; y++) {
            std::fill(down.begin(), down.end(), 0.0f);
            for (int j = 0; j < patch; j++)
                for (int x = 0; x < difference.width; x++)
                    down[x] += difference.samples[size_t(y + j) * difference.width + x];
            for (int x = 0; x < input.width; x++) {
                const float weight = std::exp(falloff * std::accumulate(&down[x], &down[x] + patch, 0.0f));
                for (int c = 0; c < 4; c++) sums(x, y, c) += weight * (c == 3 ? 1 : input(x + dx, y + dy, c));
            }
        }
    }
    return table(tabulate<float>(input.width, input.height, 3,
                                 [&](int x, int y, int c) { return sums(x, y, c) / sums(x, y, 3); }));
}

Setting sized(int width, int height) {
    // In noise of a wider range, no two patches would be alike.
    return {{{.type = Float(32), .extents = {width, height, 3}, .random_share = 0.25}},
            {Float(32), {width, height, 3}}};
}

} // namespace

Workload nl_means() {
    Workload app = image_app("nl_means", sized, 1536, 2560, reference, {1e-4});
    app.cpu.variants.push_back(generated("nl_means", "tiles", {{"plan", "tiles"}}));
    app.cuda.variants.push_back(finalist("nl_means", "columns"));
    app.cuda.variants.push_back(finalist("nl_means", "lanes", true, {{"rows", "4"}}));
    app.emulated_sizes = {{29, 11}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::NlMeans, nl_means)
