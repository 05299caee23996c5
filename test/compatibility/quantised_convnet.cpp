// Inference in a small 8-bit network: convolution, depthwise convolution, max pooling and a dense classifier.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

Expr requantise(Expr accumulator, Expr multiplier, int shift, int zero_point) {
    Expr scaled = rounding_shift_right(rounding_mul_shift_right(accumulator, multiplier, 31), shift);
    return u8_sat(saturating_add(i16_sat(scaled), i16(zero_point)));
}

} // namespace

int main() {
    const int size = 19, depth = 8, filters = 24, classes = 11, images = 3, pooled_size = 5;
    Buffer<uint8_t> input = noise<uint8_t>({depth, size, size, images}, 10, 0, 255);
    Buffer<int8_t> weights = noise<int8_t>({depth, filters, 3, 3}, 11, -127, 127);
    Buffer<int32_t> bias = noise<int32_t>({filters}, 12, -5000, 5000);
    Buffer<int32_t> multipliers = noise<int32_t>({filters}, 13, 1 << 30, INT32_MAX);
    Buffer<int8_t> depthwise_weights = noise<int8_t>({filters, 3, 3}, 14, -127, 127);
    Buffer<int8_t> dense_weights = noise<int8_t>({filters * pooled_size * pooled_size, classes}, 15, -127, 127);
    Var c("c"), x("x"), y("y"), n("n");

    Func padded = BoundaryConditions::constant_exterior(input, u8(128), {{Expr(), Expr()}, {0, size}, {0, size}});
    RDom r(0, depth, 0, 3, 0, 3, "r");
    Func conv("conv"), activated("activated");
    conv(c, x, y, n) = bias(c);
    conv(c, x, y, n) += i32(widening_mul(padded(r.x, x + r.y - 1, y + r.z - 1, n), weights(r.x, c, r.y, r.z)));
    activated(c, x, y, n) = max(requantise(conv(c, x, y, n), multipliers(c), 10, 100), 20);

    RDom w(0, 3, 0, 3, "w");
    Func depthwise("depthwise"), features("features"), pooled("pooled");
    Expr centred = widening_sub(activated(c, 2 * x + w.x - 1, 2 * y + w.y - 1, n), u8(100));
    depthwise(c, x, y, n) += widening_mul(centred, i16(depthwise_weights(c, w.x, w.y)));
    features(c, x, y, n) = requantise(depthwise(c, x, y, n), 1518500250, 7, 128);
    RDom p(0, 2, 0, 2, "p");
    pooled(c, x, y, n) = maximum(features(c, 2 * x + p.x, 2 * y + p.y, n));

    RDom d(0, filters, 0, pooled_size, 0, pooled_size, "d");
    Func logits("logits"), label("label");
    logits(c, n) += i32(pooled(d.x, d.y, d.z, n)) * dense_weights(d.x + filters * (d.y + pooled_size * d.z), c);
    RDom candidate(0, classes);
    label(n) = argmax(logits(candidate, n))[0];

    Var co("co"), ci("ci"), xo("xo"), xi("xi");
    RVar quad("quad"), within("within");
    activated.compute_root().tile(c, x, co, xo, ci, xi, 8, 3).vectorize(ci).unroll(xi).parallel(y);
    conv.compute_at(activated, co).store_in(MemoryType::Register).vectorize(c).unroll(x);
    conv.update().split(r.x, quad, within, 4).reorder(within, c, x, quad, r.y, r.z);
    conv.update().atomic().vectorize(within).vectorize(c).unroll(x);
    padded.compute_at(activated, n).vectorize(_0, depth);
    features.compute_at(pooled, y).vectorize(c, 8);
    depthwise.compute_at(features, c).vectorize(c).update().vectorize(c).unroll(w.x).unroll(w.y);
    pooled.compute_root().vectorize(c, 8).parallel(n);
    logits.compute_root().update().atomic().vectorize(d.x, 8);

    Buffer<uint8_t> pooled_out(filters, pooled_size, pooled_size, images);
    Buffer<int32_t> logits_out(classes, images), labels(images);
    Pipeline({pooled, logits, label}).realize({pooled_out, logits_out, labels});
    digest("pooled", pooled_out);
    digest("logits", logits_out);
    for (int image = 0; image < images; image++) std::printf("image %d is class %d\n", image, labels(image));
    return 0;
}
