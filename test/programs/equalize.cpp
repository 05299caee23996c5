#include "programs/programs.h"

#include <numeric>

namespace programs {
namespace {

TEST_CASE("a histogram that is counted in strips equalizes a picture") {
    const Target target = each_target();
    constexpr int width = 117, height = 53;
    const Buffer<uint8_t> input = with_noise(Buffer<uint8_t>(width, height), 90);

    const RDom pixels(input), levels(0, 256);
    Func histogram("histogram"), cumulative("cumulative"), equalized("equalized");
    histogram(x) = 0;
    histogram(input(pixels.x, pixels.y)) += 1;
    cumulative(x) = 0;
    cumulative(levels) = cumulative(levels - 1) + histogram(levels);
    equalized(x, y) = u8(cumulative(input(x, y)) * 255 / (width * height));

    const RVar outer("outer"), inner("inner");
    const Var strip("strip");
    Func counts = histogram.compute_root().update().split(pixels.y, outer, inner, 16).rfactor(outer, strip);
    cumulative.compute_root();
    if (target.has_gpu_feature()) {
        const RVar group("group"), thread("thread");
        counts.in().compute_root().split(x, xo, xi, 64).gpu_blocks(strip).gpu_threads(xi);
        counts.compute_at(counts.in(), strip).split(x, xo, xi, 64).gpu_threads(xi);
        counts.update().atomic().split(pixels.x, group, thread, 64).gpu_threads(thread);
        histogram.gpu_tile(x, xi, 64).update().gpu_tile(x, xi, 64);
        cumulative.gpu_tile(x, xi, 64).update().gpu_single_thread();
        equalized.gpu_tile(x, y, xi, yi, 16, 16);
    } else {
        counts.compute_root().vectorize(x, 8).update().parallel(strip);
        histogram.update().vectorize(x, 8);
        equalized.vectorize(x, 32);
    }

    std::array<int, 256> totals{};
    input.for_each_value([&](uint8_t level) { totals[level]++; });
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
    Buffer<uint8_t> expected(width, height);
    expected.for_each_value(
        [&](uint8_t &result, uint8_t level) { result = static_cast<uint8_t>(totals[level] * 255 / (width * height)); },
        input);
    CHECK(mismatches<uint8_t>(equalized.realize({width, height}, target), expected) == 0);
}

} // namespace
} // namespace programs
