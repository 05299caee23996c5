// Random values in kernels.
#include "correctness/checks.h"

#include <cmath>

namespace heddle::test {
namespace {

TEST_CASE("random floats from a kernel are uniform") {
    const Target target = each_gpu_target();
    Func f("f");
    f(x, y, z) = random_float();
    f.gpu_blocks(y).gpu_threads(x);
    const Buffer<const float> out = f.realize({128, 20, 3}, target);
    CHECK(std::all_of(out.begin(), out.end(), [](float value) { return value >= 0 && value < 1; }));
    for (const int power : {1, 2, 3}) {
        double total = 0;
        for (const float value : out) total += std::pow(value, power);
        CHECK(total / static_cast<double>(out.number_of_elements()) == Approx(1.0 / (power + 1)).margin(0.02));
    }
}

TEST_CASE("seeded random values are alike however their points are shared out") {
    const Target target = each_target();
    Param<int> seed("seed");
    const RDom r(0, 3);
    Func draws("draws"), f("f");
    draws(x, y) = Tuple(random_float(seed), random_int(seed), random_uint(seed));
    f(x, y) = Tuple(draws(x, y)[0], draws(x + 1, y)[1], draws(x, y + 1)[2]);
    f(x, y)[2] += random_uint(seed) * cast<uint32_t>(r + 1);
    const bool on_gpu = target.has_gpu_feature();
    if (on_gpu) {
        f.gpu_tile(x, y, xo, yo, xi, yi, 8, 2);
        f.update().gpu_tile(x, y, xi, yi, 4, 4);
    } else {
        f.tile(x, y, xo, yo, xi, yi, 8, 2).parallel(yo);
        f.update().vectorize(x, 4);
    }
    SECTION("inlined") {}
    SECTION("drawn again in each tile") {
        draws.compute_at(f, xo);
        if (on_gpu) draws.gpu_threads(x, y);
    }
    SECTION("drawn on the host") {
        draws.compute_root().vectorize(x, 8).parallel(y);
    }
    for (const int value : {0, -77}) {
        seed.set(value);
        verify(f, target, {{-4, 19}, {2, 5}});
    }
}

} // namespace
} // namespace heddle::test
