// conv_layer in half, with float sums. Each tile of pixels is a matrix product with the filters.
#include "kernels/products.h"

namespace apps {

namespace {

using namespace Halide;

constexpr int features = 128, taps = 3;

struct ConvHalf {
    ImageParam input{Float(16), 4, "input"};   // Channel, x, y, image.
    ImageParam filter{Float(16), 4, "filter"}; // Output channel, x, y, input channel.
    ImageParam bias{Float(32), 1, "bias"};
    Func total{"total"}, output{"conv_half"};
    Var c{"c"}, x{"x"}, y{"y"}, n{"n"};
    RDom r{0, features, 0, taps, 0, taps};

    ConvHalf() {
        total(c, x, y, n) += cast<float>(filter(c, r.y, r.z, r.x)) * cast<float>(input(r.x, x + r.y, y + r.z, n));
        output(c, x, y, n) = cast<float16_t>(max(total(c, x, y, n) + bias(c), 0.0f));
        for (const OutputImageParam &array :
             {OutputImageParam(input), OutputImageParam(filter), output.output_buffer()})
            array.dim(0).set_bounds(0, features).dim(1).set_stride(features);
    }

    Program on_matrix_units(int width, int height, int stages) {
        Var xi("xi"), yi("yi"), ci("ci"), pixel("pixel"), thread("thread");
        RVar ko("ko"), ki("ki");
        output.tile(x, y, xi, yi, width, height)
            .gpu_blocks(x, y, n)
            .fuse(xi, yi, pixel)
            .split(c, c, ci, 8)
            .vectorize(ci);
        output.split(pixel, pixel, thread, width * height / 8)
            .reorder(pixel, c, thread)
            .unroll(pixel)
            .gpu_threads(c, thread);
        total.compute_at(output, x).bound_storage(c, features + 8);
        total.update()
            .tile(x, y, xi, yi, width, height)
            .fuse(xi, yi, pixel)
            .split(r.x, ko, ki, 64)
            .tensor_core(c, pixel, ki, stages);
        return {{input, filter, bias}, output};
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    constexpr size_t depth = features * taps * taps;
    const std::vector<float> input = as_floats(setting.inputs[0], inputs[0]);
    const size_t width = setting.output.extents[1], height = setting.output.extents[2];
    const size_t pixels = width * height * setting.output.extents[3];
    std::vector<float> patches(pixels * depth);
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        const size_t x = pixel % width, y = pixel / width % height, n = pixel / width / height;
        for (size_t k = 0; k < depth; k++) {
            const size_t at = (n * (height + taps - 1) + y + k / taps % taps) * (width + taps - 1) + x + k % taps;
            patches[pixel * depth + k] = input[at * features + k / (taps * taps)];
        }
    }
    std::vector<double> output =
        product_of(patches.data(), as_floats(setting.inputs[1], inputs[1]).data(), pixels, features, depth);
    for (size_t i = 0; i < output.size(); i++)
        output[i] = std::max(output[i] + static_cast<const float *>(inputs[2])[i % features], 0.0);
    return table(std::move(output));
}

Setting batch(int width, int height, int images) {
    return {{{Float(16), {features, width + taps - 1, height + taps - 1, images}},
             {.type = Float(16), .extents = {features, taps, taps, features}, .limit = 0.05, .is_signed = true},
             {Float(32), {features}, 0.5}},
            {Float(16), {features, width, height, images}}};
}

} // namespace

Workload conv_half() {
    Workload app{"conv_half", {},    batch(100, 80, 5), [](int width, int height) { return batch(width, height, 1); },
                 reference,   {1e-3}};
    app.cuda.peers = {"cudnn"};
    app.cuda.variants = {variant("4x16x3", &ConvHalf::on_matrix_units, 4, 16, 3),
                         variant("8x16x3", &ConvHalf::on_matrix_units, 8, 16, 3)};
    app.emulated_sizes = {{6, 3}};
    return app;
}

} // namespace apps
