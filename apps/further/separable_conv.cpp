// A block of MobileNet (Howard and others, 2017): a 3x3 filter on each of 32 channels, then a mix of them into 64, each
// with a rectifier. Channels are innermost, and the input is two samples larger than the output each way.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int before = 32, after = 64, taps = 3;

struct SeparableConv : Generator<SeparableConv> {
    Input<Buffer<float, 4>> input{"input"};     // Channel, x, y, image.
    Input<Buffer<float, 3>> filter{"filter"};   // Channel, x, y.
    Input<Buffer<float, 2>> weights{"weights"}; // Output channel, input channel.
    Output<Buffer<float, 4>> output{"output"};
    Func spatial{"spatial"}, rectified{"rectified"}, mixed{"mixed"};
    Var c{"c"}, x{"x"}, y{"y"}, n{"n"}, ci{"ci"}, xi{"xi"}, xo{"xo"}, tc{"tc"}, tx{"tx"}, ty{"ty"};
    RDom tap{0, taps, 0, taps}, channel{0, before};

    void generate() {
        spatial(c, x, y, n) = 0.0f;
        spatial(c, x, y, n) += filter(c, tap.x, tap.y) * input(c, x + tap.x, y + tap.y, n);
        rectified(c, x, y, n) = max(spatial(c, x, y, n), 0.0f);
        mixed(c, x, y, n) = 0.0f;
        mixed(c, x, y, n) += weights(c, channel) * rectified(channel, x, y, n);
        output(c, x, y, n) = max(mixed(c, x, y, n), 0.0f);

        input.dim(0).set_bounds(0, before).dim(1).set_stride(before);
        filter.dim(0).set_bounds(0, before).dim(1).set_stride(before).dim(2).set_stride(before * taps);
        weights.dim(0).set_bounds(0, after).dim(1).set_stride(after);
        output.dim(0).set_bounds(0, after).dim(1).set_stride(after);
    }

    void schedule() {
        if (using_autoscheduler()) return;
        spatial.compute_at(rectified, get_target().has_gpu_feature() ? tc : c).vectorize(c).unroll(x);
        spatial.update().reorder(c, x, tap.x, tap.y).vectorize(c).unroll(x).unroll(tap.x).unroll(tap.y);
        if (get_target().has_gpu_feature()) {
            // A block filters its pixels into shared memory. Each thread then mixes four channels of a short row.
            output.split(c, tc, ci, 4).split(x, x, xi, 7).tile(x, y, tx, ty, 2, 4).reorder(ci, xi, tc, tx, ty, x, y, n);
            output.vectorize(ci).unroll(xi).gpu_threads(tc, tx, ty).gpu_blocks(x, y, n);
            mixed.compute_at(output, tc).vectorize(c).unroll(x);
            mixed.update().reorder(c, x, channel).vectorize(c).unroll(x).unroll(channel, 8);
            rectified.compute_at(output, x).split(c, tc, ci, 2).split(x, tx, xi, 7).reorder(ci, xi, tc, tx, y);
            rectified.vectorize(ci).unroll(xi).gpu_threads(tc, tx, y);
            return;
        }
        // As many sums as leave registers for one sample and a few vectors of weights.
        const int lanes = natural_vector_size<float>(), vectors = lanes == 16 ? 4 : 2;
        output.split(c, c, ci, vectors * lanes).split(x, xo, xi, 4).reorder(ci, xi, c, xo).fuse(y, n, y).parallel(y, 4);
        output.vectorize(ci, lanes).unroll(ci).unroll(xi);
        mixed.compute_at(output, c).vectorize(c, lanes).unroll(c).unroll(x);
        mixed.update().reorder(c, x, channel).vectorize(c, lanes).unroll(c).unroll(x).unroll(channel, 4);
        rectified.compute_at(output, xo).split(c, c, ci, lanes).reorder(ci, x, c).vectorize(ci).unroll(x);
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const auto *input = static_cast<const float *>(inputs[0]), *filter = static_cast<const float *>(inputs[1]),
               *weights = static_cast<const float *>(inputs[2]);
    const size_t width = setting.output.extents[1], height = setting.output.extents[2],
                 images = setting.output.extents[3];
    std::vector<double> output;
    for (size_t pixel = 0; pixel < width * height * images; pixel++) {
        const size_t x = pixel % width, y = pixel / width % height, n = pixel / width / height;
        double totals[after] = {};
        for (size_t c = 0; c < before; c++) {
            double filtered = 0;
            for (size_t k = 0; k < taps * taps; k++) {
                const size_t at = (n * (height + taps - 1) + y + k / taps) * (width + taps - 1) + x + k % taps;
                filtered += filter[k * before + c] * input[at * before + c];
            }
            for (size_t to = 0; to < after; to++) totals[to] += weights[c * after + to] * std::max(filtered, 0.0);
        }
        for (const double total : totals) output.push_back(std::max(total, 0.0));
    }
    return table(std::move(output));
}

Setting batch(int width, int height, int images) {
    return {{{Float(32), {before, width + taps - 1, height + taps - 1, images}},
             {.type = Float(32), .extents = {before, taps, taps}, .is_signed = true},
             {.type = Float(32), .extents = {after, before}, .is_signed = true}},
            {Float(32), {after, width, height, images}}};
}

} // namespace

Workload separable_conv() {
    Workload app = image_app("separable_conv", [](int width, int height) { return batch(width, height, 8); }, 112, 112,
                             reference, {1e-4});
    app.sized = [](int width, int height) { return batch(width, height, 1); };
    app.emulated_sizes = {{1, 1}, {19, 5}};
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::SeparableConv, separable_conv)
