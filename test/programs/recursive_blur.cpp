#include "programs/programs.h"

namespace programs {
namespace {

/// Blurs each column downwards and then upwards, and transposes the result.
Func blur_columns(const Func &input, const Expr &height, const Expr &alpha, const Target &target) {
    Func blurred("blurred"), transposed("transposed");
    const RDom down(1, height - 1);
    const Expr up = height - down - 1;
    blurred(x, y) = input(x, y);
    blurred(x, down) = lerp(blurred(x, down - 1), blurred(x, down), alpha);
    blurred(x, up) = lerp(blurred(x, up + 1), blurred(x, up), alpha);
    transposed(x, y) = blurred(y, x);

    transposed.compute_root();
    if (target.has_gpu_feature()) {
        transposed.gpu_tile(x, y, xi, yi, 16, 16);
        blurred.compute_root().gpu_tile(x, y, xi, yi, 16, 16);
        for (const int pass : {0, 1}) blurred.update(pass).gpu_tile(x, xi, 32);
    } else {
        transposed.tile(x, y, xo, yo, x, y, 8, 32).vectorize(x).parallel(yo);
        blurred.compute_at(transposed, yo).vectorize(x, 8);
        for (const int pass : {0, 1}) blurred.update(pass).reorder(x, down).vectorize(x, 8);
    }
    return transposed;
}

Buffer<float> blur_columns(const Buffer<float> &input, float alpha) {
    Buffer<float> result = input.copy();
    for (int column = 0; column < result.width(); column++) {
        auto blend = [&](int from, int to) {
            result(column, to) = std::lerp(result(column, from), result(column, to), alpha);
        };
        for (int row = 1; row < result.height(); row++) blend(row - 1, row);
        for (int row = result.height() - 2; row >= 0; row--) blend(row + 1, row);
    }
    return result.transposed(0, 1);
}

TEST_CASE("a recursive filter blurs pictures of any size") {
    const Target target = each_target();
    ImageParam input(Float(32), 2, "input");
    Param<float> alpha("alpha");
    Func output = blur_columns(blur_columns(input, input.height(), alpha, target), input.width(), alpha, target);
    const Callable blur = output.compile_to_callable({input, alpha}, target);

    for (const auto &[width, height] : {std::pair(101, 43), std::pair(5, 1)}) {
        const Buffer<float> picture = with_noise(Buffer<float>(width, height), 1);
        Buffer<float> actual(width, height);
        REQUIRE(blur(picture, 0.2f, actual) == 0);
        CHECK(mismatches(actual, blur_columns(blur_columns(picture, 0.2f), 0.2f), 1e-5) == 0);
    }
}

} // namespace
} // namespace programs
