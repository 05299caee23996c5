// Histogram equalization of a colour image. Each channel moves by as much as the brightness does, which keeps the
// chroma.
#include "reference.h"

#include <array>

namespace apps {

namespace {

using namespace Halide;

constexpr int band_rows = 16;

enum class Plan { Usual, Fused, Scan };

struct Equalize : Generator<Equalize> {
    GeneratorParam<Plan> plan{
        "plan", Plan::Usual, {{"usual", Plan::Usual}, {"fused", Plan::Fused}, {"scan", Plan::Scan}}};
    Input<Buffer<uint8_t, 3>> input{"input"};
    Output<Buffer<uint8_t, 3>> output{"output"};
    Func grey{"grey"}, band_counts{"band_counts"}, counts{"counts"}, below{"below"}, shift{"shift"}, moved{"moved"};
    Var x{"x"}, y{"y"}, c{"c"}, level{"level"}, band{"band"}, xi{"xi"}, tx{"tx"}, ty{"ty"};
    RDom pixels, bands, later{1, 255};

    Expr brightness(const Expr &row) {
        auto wide = [&](int channel) { return cast<uint16_t>(input(x, row, channel)); };
        return cast<uint8_t>((77 * wide(0) + 150 * wide(1) + 29 * wide(2) + 128) >> 8);
    }

    void generate() {
        grey(x, y) = brightness(min(input.dim(1).min() + y, input.dim(1).max()));
        pixels = RDom(input.dim(0).min(), input.width(), 0, band_rows);
        pixels.where(band * band_rows + pixels.y < input.height());
        band_counts(level, band) = 0;
        band_counts(cast<int>(grey(pixels.x, band * band_rows + pixels.y)), band) += 1;
        bands = RDom(0, (input.height() + band_rows - 1) / band_rows);
        counts(level) = 0;
        counts(level) += band_counts(level, bands);

        below(level) = counts(level);
        below(later) += below(later - 1);
        Expr scale = 255.0f / (cast<float>(input.width()) * input.height());
        shift(level) = cast<int>(below(level) * scale + 0.5f) - level;
        moved(x, y) = cast<int16_t>(shift(cast<int>(brightness(y))));
        output(x, y, c) = saturating_cast<uint8_t>(input(x, y, c) + moved(x, y));
    }

    void schedule() {
        output.bound(c, 0, 3);
        if (using_autoscheduler()) return;
        Func finished = band_counts.in();
        for (Func stage : {finished, counts, below, shift}) stage.compute_root();
        band_counts.compute_at(finished, band);
        output.reorder(c, x, y).unroll(c);
        if (plan != Plan::Usual) return in_three_kernels(finished);
        if (get_target().has_gpu_feature()) {
            // A block counts a band in shared memory.
            RVar step("step"), thread("thread");
            finished.gpu_blocks(band).gpu_threads(level);
            band_counts.store_in(MemoryType::GPUShared).gpu_threads(level);
            band_counts.update()
                .atomic()
                .split(pixels.x, step, thread, 256)
                .reorder(step, pixels.y, thread)
                .gpu_threads(thread);
            counts.gpu_tile(level, tx, 32).update().gpu_tile(level, tx, 32);
            below.gpu_tile(level, tx, 256).update().gpu_single_thread();
            shift.gpu_tile(level, tx, 256);
            output.split(x, x, xi, 4).vectorize(xi).gpu_tile(x, y, tx, ty, 32, 8);
            return;
        }
        const int lanes = natural_vector_size<uint8_t>();
        finished.vectorize(level, lanes / 4).parallel(band);
        band_counts.vectorize(level, lanes / 4).update().unscheduled();
        grey.compute_at(band_counts, pixels.y).vectorize(x, lanes);
        counts.vectorize(level, lanes / 4).update().reorder(level, bands).vectorize(level, lanes / 4);
        output.vectorize(x, lanes).parallel(y, band_rows);
        moved.compute_at(output, x).vectorize(x);
    }

    /// On a GPU, one block makes the whole table.
    void in_three_kernels(Func finished) {
        RVar step("step"), thread("thread"), row("row"), element("element");
        finished.split(level, level, tx, 128).gpu_blocks(band).gpu_threads(tx, level);
        band_counts.store_in(MemoryType::GPUShared).split(level, level, tx, 128).gpu_threads(tx, level);
        Stage counting = band_counts.update().atomic();
        counting.split(pixels.x, step, element, plan == Plan::Scan ? 4 : 1)
            .split(step, step, thread, 128)
            .split(pixels.y, pixels.y, row, 8);
        counting.reorder(element, pixels.y, step, thread, row).unroll(pixels.y).gpu_threads(thread, row);
        shift.bound(level, 0, 256).gpu_tile(level, tx, 256);
        for (Func table : {counts, below}) table.compute_at(shift, level).gpu_threads(level);
        counts.update().gpu_threads(level);
        output.split(x, x, xi, 8).vectorize(xi).gpu_tile(x, y, tx, ty, 32, 8);
        if (plan == Plan::Fused) {
            counts.update().unroll(bands, 16);
            below.update().unroll(later, 15);
            return;
        }
#ifdef APPS_HAVE_HEDDLE
        counting.vectorize(element);
        counts.update().split(bands, step, thread, 4).reorder(step, level, thread).unroll(step, 8).gpu_threads(thread);
        below.update().scan().gpu_threads(later);
#endif
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto input = Planes<uint8_t>::of(setting.inputs[0], inputs[0]);
    const auto grey = tabulate<uint8_t>(input.width, input.height, 1, [&](int x, int y, int) {
        return (77 * input(x, y, 0) + 150 * input(x, y, 1) + 29 * input(x, y, 2) + 128) / 256;
    });
    std::array<double, 256> below{};
    for (const uint8_t level : grey.samples) below[level]++;
    for (int level = 1; level < 256; level++) below[level] += below[level - 1];
    return table(tabulate<float>(input.width, input.height, 3, [&](int x, int y, int c) {
        return std::clamp(input(x, y, c) + below[grey(x, y)] * 255 / below[255] - grey(x, y), 0.0, 255.0);
    }));
}

Setting sized(int width, int height) {
    Shape image{UInt(8), {width, height, 3}, 256};
    return {{image}, image};
}

} // namespace

Workload equalize() {
    Workload app = image_app("equalize", sized, 1536, 2560, reference, {0.501 / 255, 255});
    app.cuda.variants.push_back(finalist("equalize", "fused"));
    app.cuda.variants.push_back(finalist("equalize", "scan", true));
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::Equalize, equalize)
