#include "programs/programs.h"

namespace programs {
namespace {

/// The weight of each of `size` samples, whose edges repeat, in one sample of the result.
std::vector<double> tent_weights(int position, double scale, int size) {
    const double centre = (position + 0.5) / scale - 0.5, sharpness = std::min(scale, 1.0);
    std::vector<double> weights(size);
    double total = 0;
    for (int i = -size; i < 2 * size; i++) {
        const double weight = std::max(1 - std::abs(i - centre) * sharpness, 0.0);
        weights[std::clamp(i, 0, size - 1)] += weight;
        total += weight;
    }
    for (double &weight : weights) weight /= total;
    return weights;
}

TEST_CASE("a picture is resized by a scale that is known only at run time") {
    const Target target = each_target();
    const Buffer<uint8_t> input = with_noise(Buffer<uint8_t>(29, 17), 256);

    Param<float> scale("scale");
    const Var tap("tap");
    const Expr sharpness = min(scale, 1.0f), centre = (x + 0.5f) / scale - 0.5f;
    const Expr first = i32(ceil(centre - 1 / sharpness));
    const RDom taps(0, i32(ceil(2 / sharpness)));
    Func tent("tent"), weight("weight"), tall("tall"), resized("resized");
    const Func padded = BoundaryConditions::repeat_edge(input);
    tent(x, tap) = max(1 - abs(first + tap - centre) * sharpness, 0);
    weight(x, tap) = tent(x, tap) / sum(tent(x, taps));
    Func start("start");
    start(x) = first;
    tall(x, y) = sum(weight(y, taps) * padded(x, start(y) + taps));
    resized(x, y) = sum(weight(x, taps) * tall(start(x) + taps, y));

    weight.compute_root();
    if (target.has_gpu_feature()) {
        weight.gpu_tile(x, xi, 32);
        tall.compute_root().gpu_tile(x, y, xi, yi, 16, 8);
        resized.gpu_tile(x, y, xi, yi, 16, 8);
    } else {
        weight.reorder(tap, x).vectorize(x, 8);
        resized.tile(x, y, xi, yi, 16, 4).vectorize(xi).parallel(y);
        tall.compute_at(resized, y).vectorize(x, 8);
    }

    for (const float factor : {0.37f, 1.0f, 1.6f}) {
        scale.set(factor);
        Buffer<float> expected(static_cast<int>(29 * factor), static_cast<int>(17 * factor));
        expected.for_each_element([&](int column, int row) {
            const std::vector<double> across = tent_weights(column, factor, 29), down = tent_weights(row, factor, 17);
            double total = 0;
            for (int j = 0; j < 17; j++)
                for (int i = 0; i < 29; i++) total += across[i] * down[j] * input(i, j);
            expected(column, row) = static_cast<float>(total);
        });
        CHECK(mismatches<float>(resized.realize({expected.width(), expected.height()}, target), expected, 0.01) == 0);
    }
}

} // namespace
} // namespace programs
