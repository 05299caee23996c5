// Sharpens the luminance of an interleaved RGB photograph, for the whole image and for a window of it.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

int main() {
    ImageParam input(UInt(8), 3, "input");
    Param<float> sigma("sigma"), amount("amount");
    Var x("x"), y("y"), c("c"), yo("yo"), yi("yi");

    Func edged = BoundaryConditions::repeat_edge(input);
    Func colour("colour"), grey("grey");
    colour(x, y, c) = cast<float>(edged(x, y, c)) / 255.0f;
    grey(x, y) = 0.299f * colour(x, y, 0) + 0.587f * colour(x, y, 1) + 0.114f * colour(x, y, 2);

    RDom tap(-4, 9, "tap");
    Func bell("bell"), kernel("kernel");
    bell(x) = exp(-x * x / (2 * sigma * sigma));
    kernel(x) = bell(x) / sum(bell(tap));

    Func blur_y("blur_y"), blur_x("blur_x"), gain("gain"), sharp("sharp");
    blur_y(x, y) = sum(kernel(tap) * grey(x, y + tap));
    Expr across = 0.0f;
    for (int i = -4; i <= 4; i++) across += kernel(i) * blur_y(x + i, y);
    blur_x(x, y) = across;
    gain(x, y) = 1 + amount * (grey(x, y) - blur_x(x, y)) / max(grey(x, y), 0.01f);
    sharp(x, y, c) = clamp(gain(x, y) * colour(x, y, c), 0.0f, 1.0f);

    input.dim(0).set_stride(3).dim(2).set_stride(1).set_bounds(0, 3);
    sharp.output_buffer().dim(0).set_stride(3).dim(2).set_stride(1).set_bounds(0, 3);

    const Target target = get_jit_target_from_environment();
    const int lanes = target.natural_vector_size<float>();
    kernel.compute_root();
    if (target.has_gpu_feature()) {
        Var xi("xi");
        sharp.gpu_tile(x, y, xi, yi, 16, 8);
    } else {
        sharp.reorder(c, x, y).unroll(c).split(y, yo, yi, 16).parallel(yo).vectorize(x, lanes);
        grey.store_at(sharp, yo).compute_at(sharp, yi).vectorize(x, lanes);
        blur_y.compute_at(sharp, yi).vectorize(x, lanes);
        gain.compute_at(sharp, x).vectorize(x);
    }
    sharp.compile_jit(target);

    auto image = Buffer<uint8_t>::make_interleaved(211, 157, 3);
    fill_photo(image, 1);
    input.set(image);
    sigma.set(1.5f);
    amount.set(0.8f);
    auto whole = Buffer<float>::make_interleaved(211, 157, 3);
    sharp.realize(whole);
    digest("whole", whole);

    sigma.set(0.7f);
    amount.set(2.0f);
    auto window = Buffer<float>::make_interleaved(53, 19, 3);
    window.set_min(170, -5, 0);
    sharp.realize(window);
    digest("window", window);
    return 0;
}
