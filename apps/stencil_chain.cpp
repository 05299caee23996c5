// Thirty-two 5x5 stencils in a row, on uint16 samples that wrap. It makes no picture worth seeing: it stands for deep
// pipelines, whose schedules must trade recomputation for locality.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int stages = 32, radius = 2;

constexpr int weight(int i, int j) {
    return 1 + (3 * (i + radius) + 5 * (j + radius)) % 11;
}

enum class Plan { Usual, Vectors, Sliding };

struct StencilChain : Generator<StencilChain> {
    GeneratorParam<Plan> plan{
        "plan", Plan::Usual, {{"usual", Plan::Usual}, {"vectors", Plan::Vectors}, {"sliding", Plan::Sliding}}};
    GeneratorParam<int> rows{"rows", 4};
    Input<Buffer<uint16_t, 2>> input{"input"};
    Output<Buffer<uint16_t, 2>> output{"output"};
    std::vector<Func> chain;
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"}, tile{"tile"};

    void generate() {
        chain = {Func("extended")};
        chain[0](x, y) = BoundaryConditions::repeat_edge(input)(x, y);
        for (int stage = 1; stage <= stages; stage++) {
            Expr total = cast<uint16_t>(0);
            for (int j = -radius; j <= radius; j++)
                for (int i = -radius; i <= radius; i++) total += weight(i, j) * chain.back()(x + i, y + j);
            chain.emplace_back("stage" + std::to_string(stage))(x, y) = total;
        }
        output = chain.back();
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (plan == Plan::Vectors) return in_vectors();
        get_target().has_gpu_feature() ? on_gpu() : on_cpu();
    }

    /// A kernel for each stage. A thread makes a small tile, so that neighbouring sums share their loads.
    void on_gpu() {
        chain[0].compute_root().gpu_tile(x, y, tx, ty, 32, 8);
        for (int stage = 1; stage <= stages; stage++)
            chain[stage].compute_root().tile(x, y, xi, yi, 2, 4).unroll(xi).unroll(yi).gpu_tile(x, y, tx, ty, 32, 4);
    }

    /// Likewise, but a thread first loads its window as aligned vectors.
    void in_vectors() {
        for (int stage = 0; stage <= stages; stage++) {
            const TailStrategy tail = stage < stages ? TailStrategy::RoundUp : TailStrategy::GuardWithIf;
            chain[stage]
                .compute_root()
                .split(x, x, xi, 4, tail)
                .vectorize(xi)
                .split(y, y, yi, rows)
                .reorder(xi, yi, x, y)
                .unroll(yi);
            chain[stage].gpu_tile(x, y, tx, ty, 32, 4);
            if (stage < stages)
                chain[stage]
                    .align_storage(x, 4)
                    .in(chain[stage + 1])
                    .compute_at(chain[stage + 1], tx)
                    .vectorize(x, 4)
                    .unroll(x)
                    .unroll(y);
        }
    }

    /// Groups of stages share a tile. Sliding down it instead is a little faster, but five times slower in Halide.
    void on_cpu() {
        constexpr int group = 8;
        const int lanes = natural_vector_size<uint16_t>();
        const bool slides = plan == Plan::Sliding;
        for (int last = group; last <= stages; last += group) {
            Func end = chain[last];
            end.compute_root()
                .tile(x, y, xi, yi, slides ? 576 : 384, slides ? 320 : 256, TailStrategy::GuardWithIf)
                .fuse(x, y, tile)
                .parallel(tile)
                .vectorize(xi, lanes, TailStrategy::GuardWithIf);
            for (int stage = last == group ? 0 : last - group + 1; stage < last; stage++)
                chain[stage].store_at(end, tile).compute_at(end, slides ? yi : tile).vectorize(x, lanes);
        }
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    constexpr int margin = stages * radius;
    const auto input = Planes<uint16_t>::of(setting.inputs[0], inputs[0]);
    auto image = tabulate<uint16_t>(input.width + 2 * margin, input.height + 2 * margin, 1,
                                    [&](int x, int y, int) { return input(x - margin, y - margin); });
    for (int stage = 0; stage < stages; stage++) {
        image = tabulate<uint16_t>(image.width - 2 * radius, image.height - 2 * radius, 1, [&](int x, int y, int) {
            const uint16_t *centre = &image(x + radius, y + radius);
            int total = 0;
#pragma GCC unroll 25
            for (int k = 0; k < 25; k++)
                total +=
                    weight(k % 5 - radius, k / 5 - radius) * centre[(k / 5 - radius) * image.width + k % 5 - radius];
            return total;
        });
    }
    return table(std::move(image));
}

Setting sized(int width, int height) {
    Shape image{UInt(16), {width, height}, 65536};
    return {{image}, image};
}

} // namespace

Workload stencil_chain() {
    Workload app = image_app("stencil_chain", sized, 1536, 2560, reference, {});
    app.cpu.variants.push_back(finalist("stencil_chain", "sliding"));
    app.cuda.variants.push_back(finalist("stencil_chain", "vectors"));
    app.emulated_sizes = {{9, 5}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::StencilChain, stencil_chain)
