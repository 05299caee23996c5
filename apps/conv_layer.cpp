// One layer of a convolutional network: 3x3 filters from 128 channels to 128, a bias, and a rectifier. Channels are
// innermost, and the input is two samples larger than the output each way.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int features = 128, taps = 3;

enum class Plan { Usual, Staged };

struct ConvLayer : Generator<ConvLayer> {
    GeneratorParam<Plan> plan{"plan", Plan::Usual, {{"usual", Plan::Usual}, {"staged", Plan::Staged}}};
    Input<Buffer<float, 4>> input{"input"};   // Channel, x, y, image.
    Input<Buffer<float, 4>> filter{"filter"}; // Output channel, x, y, input channel.
    Input<Buffer<float, 1>> bias{"bias"};
    Output<Buffer<float, 4>> output{"output"};
    Func total{"total"};
    Var c{"c"}, x{"x"}, y{"y"}, n{"n"}, co{"co"}, ci{"ci"}, xo{"xo"}, xi{"xi"}, yi{"yi"}, tc{"tc"}, tx{"tx"},
        row{"row"};
    RDom r{0, features, 0, taps, 0, taps};

    void generate() {
        total(c, x, y, n) = bias(c);
        total(c, x, y, n) += filter(c, r.y, r.z, r.x) * input(r.x, x + r.y, y + r.z, n);
        output(c, x, y, n) = max(total(c, x, y, n), 0.0f);

        for (OutputImageParam buffer :
             {OutputImageParam(ImageParam(input)), OutputImageParam(ImageParam(filter)), OutputImageParam(output)})
            buffer.dim(0).set_bounds(0, features).dim(1).set_stride(features);
        filter.dim(2).set_stride(features * taps).dim(3).set_stride(features * taps * taps);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        if (plan == Plan::Staged) return staged();
        if (get_target().has_gpu_feature()) {
            // Each thread keeps four channels of a 5x2 patch in registers.
            output.split(c, tc, ci, 4).tile(x, y, xi, yi, 5, 2).split(x, x, tx, 4).reorder(ci, xi, yi, tc, tx, x, y, n);
            output.vectorize(ci).unroll(xi).unroll(yi).gpu_threads(tc, tx).gpu_blocks(x, y, n);
            total.compute_at(output, tc).vectorize(c).unroll(x).unroll(y);
            total.update().reorder(c, x, y, r.x, r.y, r.z).vectorize(c).unroll(x).unroll(y).unroll(r.x, 4);
            return;
        }
        // As many sums as leave registers for one sample and a few vectors of weights.
        const int lanes = natural_vector_size<float>(), vectors = lanes == 16 ? 4 : 2;
        output.split(c, co, ci, vectors * lanes).split(x, xo, xi, 5).reorder(ci, xi, xo, y, n, co);
        output.vectorize(ci, lanes).unroll(ci).unroll(xi).fuse(y, n, row).parallel(row).parallel(co);
        total.compute_at(output, xo).vectorize(c, lanes).unroll(c).unroll(x);
        total.update().reorder(c, x, r.x, r.y, r.z).vectorize(c, lanes).unroll(c).unroll(x).unroll(r.x, 2);
        // Where a step uses only one cache line of the weights, they are first packed in the order of their use.
        if (lanes < 16) filter.in().compute_at(output, co).reorder_storage(_0, _3, _1, _2).vectorize(_0, lanes);
    }

    /// Heddle's own: each thread keeps eight channels of a 5x2 patch in registers, while a few input channels at a time
    /// are copied ahead into shared memory.
    void staged() {
        constexpr TailStrategy masked = TailStrategy::GuardWithIf;
        constexpr int depth = 8;
        Var yo("yo"), ty("ty"), piece("piece");
        RVar ko("ko"), ki("ki");
        output.tile(x, y, xo, yo, x, y, 20, 8, masked).reorder(c, x, y, xo, yo, n).gpu_blocks(xo, yo, n);
        total.compute_at(output, xo).store_in(MemoryType::Register);
        for (Stage stage : {Stage(output), Stage(total), total.update()}) {
            stage.split(c, co, ci, 4).split(co, co, tc, 16).tile(x, y, tx, ty, xi, yi, 5, 2, masked);
            stage.reorder(ci, co, xi, yi, tc, tx, ty)
                .vectorize(ci)
                .unroll(co)
                .unroll(xi)
                .unroll(yi)
                .gpu_threads(tc, tx, ty);
        }
        total.update().split(r.x, ko, ki, depth).reorder(ci, co, xi, yi, ki, r.y, r.z, tc, tx, ty, ko).unroll(ki);

        Func samples = input.in(), weights = filter.in();
        samples.split(_0, _0, ci, 4).tile(_1, _2, xi, yi, 22, 10, masked).fuse(_0, xi, piece).fuse(piece, yi, piece);
        weights.split(_0, _0, ci, 4).fuse(_0, _1, piece).fuse(piece, _2, piece).fuse(piece, _3, piece);
        for (Func tile : {samples, weights}) {
            tile.compute_at(total, ko).hoist_storage(output, xo).ring_buffer(2).vectorize(ci);
            tile.split(piece, piece, tc, 16, masked)
                .split(piece, piece, tx, 4, masked)
                .split(piece, piece, ty, 4, masked);
            tile.reorder(piece, tc, tx, ty).unroll(piece).gpu_threads(tc, tx, ty);
        }
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]), *filter = static_cast<const float *>(inputs[1]);
    const size_t width = setting.output.extents[1], height = setting.output.extents[2],
                 images = setting.output.extents[3];
    std::vector<double> output;
    for (size_t pixel = 0; pixel < width * height * images; pixel++) {
        const size_t x = pixel % width, y = pixel / width % height, n = pixel / width / height;
        float totals[features];
        std::copy_n(static_cast<const float *>(inputs[2]), features, totals);
        for (size_t k = 0; k < features * taps * taps; k++) {
            const size_t at = (n * (height + taps - 1) + y + k / taps % taps) * (width + taps - 1) + x + k % taps;
            const float sample = input[at * features + k / (taps * taps)];
            for (size_t c = 0; c < features; c++) totals[c] += filter[k * features + c] * sample;
        }
        for (const float total : totals) output.push_back(std::max(total, 0.0f));
    }
    return table(std::move(output));
}

Setting batch(int width, int height, int images) {
    return {{{Float(32), {features, width + taps - 1, height + taps - 1, images}},
             {.type = Float(32), .extents = {features, taps, taps, features}, .limit = 0.05, .is_signed = true},
             {Float(32), {features}, 0.5}},
            {Float(32), {features, width, height, images}}};
}

} // namespace

Workload conv_layer() {
    Workload app = image_app("conv_layer", [](int width, int height) { return batch(width, height, 5); }, 100, 80,
                             reference, {1e-4});
    app.sized = [](int width, int height) { return batch(width, height, 1); };
    app.cuda.variants.push_back(finalist("conv_layer", "staged", true));
    app.layout = Layout::Features;
    app.emulated_sizes = {{6, 3}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::ConvLayer, conv_layer)
