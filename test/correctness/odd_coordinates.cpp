// Coordinates that go through bit operations, wrapping types and floats.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

/// Reads a table at `index`, with its region found at three loop levels. If `limits` gives a min and extent, no more
/// than that may be required.
void check_lookup(const Expr &index, const Box &box, const Box &limits = {}, bool bounded = false) {
    for (const int level : {0, 1, 2}) {
        CAPTURE(level);
        Func g("g"), f("f");
        g(x) = cast<uint32_t>(x) * 3 + 1;
        f(x, y) = g(index);
        f.tile(x, y, xo, yo, xi, yi, 4, 2, TailStrategy::GuardWithIf);
        if (bounded) f.bound(x, box[0].first, box[0].second).bound(y, box[1].first, box[1].second);
        if (level == 0)
            g.compute_root();
        else
            g.store_root().compute_at(f, level == 1 ? xo : yi);
        if (level == 0 && !limits.empty()) g.bound(x, limits[0].first, limits[0].second);
        verify(f, host(), box);
    }
}

const Box around_zero{{-6, 13}, {-2, 5}}, from_zero{{0, 16}, {0, 4}};

TEST_CASE("or and xor with a negative value") {
    const int which = GENERATE(range(0, 5));
    const std::vector<Expr> indices{x | -8, x ^ -3, x ^ y, x | y, cast<int8_t>(x) ^ cast<int8_t>(-2)};
    CAPTURE(which);
    check_lookup(indices[which], {{20, 9}, {-2, 5}});
    check_lookup(indices[which], around_zero);
}

TEST_CASE("bit operations stay within aligned groups") {
    check_lookup(x ^ 1, from_zero, {{0, 16}});
    check_lookup((x % 16) ^ (y % 8), from_zero, {{0, 16}});
    check_lookup(x | 3, from_zero, {{0, 16}});
    check_lookup(cast<int>(cast<uint32_t>(x) & Expr(0xfffffffcU)), from_zero, {{0, 16}});
}

TEST_CASE("a cast to int32 that saturates") {
    check_lookup(saturating_cast<int>((cast<int64_t>(x) + 20) << 28) >> 28, around_zero, {{7, 1}});
}

TEST_CASE("a product of uint32 values that passes 63 bits") {
    const Expr u = cast<uint32_t>(x);
    const Expr product = GENERATE(false, true) ? u * Expr(0x9e3779b1U) : u * cast<uint32_t>(y * 99999999);
    check_lookup(cast<int>(product >> 28), around_zero, {{0, 16}});
}

TEST_CASE("64-bit coordinates have no wider region in a tile than in a constant whole") {
    const Expr wide = GENERATE(false, true) ? cast<int64_t>(cast<float>(y) * 1.5F) : cast<uint64_t>(x * x) + 1;
    check_lookup(clamp(cast<int>(wide), -3000, 3000), from_zero, {}, true);
}

TEST_CASE("a 64-bit bit operation has no wider region in a row than in the whole") {
    check_lookup(clamp(cast<int>((cast<int64_t>(y) | 10) / cast<int64_t>(x * -4.0F)), -300, 300), around_zero);
}

TEST_CASE("fixed-point and truncated quotients have exact regions") {
    check_lookup(cast<int>((cast<int64_t>(x) * Expr(int64_t{3} << 30)) >> 32), from_zero, {{0, 12}});
    check_lookup(div_round_to_zero(x, 4), around_zero, {{-1, 3}});
}

TEST_CASE("float coordinates that are NaN or infinite") {
    Param<float> zero("zero"), nan("nan");
    zero.set(0);
    nan.set(std::numeric_limits<float>::quiet_NaN());
    const Expr u = cast<float>(x), v = cast<float>(y);
    const int which = GENERATE(range(0, 8));
    const std::vector<Expr> indices{cast<int>(sqrt(u) + 30),
                                    cast<int>(clamp(sqrt(u), 0, 100)),
                                    cast<int>(sqrt(v) + u + 30),
                                    clamp(cast<int>(abs(u) / zero), 0, 9),
                                    cast<int>(select(x < 0, u + 30, nan)),
                                    cast<int>(max(20.0F, min(30.0F, sqrt(u)))),
                                    cast<int>(sin(sqrt(u)) * 0.25F + 30.5F),
                                    clamp(cast<int>(u / v), -20, 20)};
    CAPTURE(which);
    check_lookup(indices[which], around_zero);
}

TEST_CASE("float coordinates have tight regions") {
    const bool bounded = GENERATE(false, true);
    const Expr u = cast<float>(x), v = cast<float>(y);
    check_lookup(clamp(cast<int>(100 / (u + 1)), 0, 200), from_zero, {{6, 95}}, bounded);
    check_lookup(cast<int>(clamp(sqrt(u * u + v * v), 0, 100)), around_zero, {{0, 7}}, bounded);
    check_lookup(cast<int>(floor((u + 0.5F) * 0.75F - 0.5F)), from_zero, {{-1, 13}}, bounded);
}

TEST_CASE("a warp by bounded data needs only what is near") {
    const Box far{{100, 9}, {200, 5}};
    const Buffer<> flow = noise(Float(32), far), bytes = noise(UInt(8), far);
    Param<float> scale("scale");
    scale.set(0.5F);
    check_lookup(cast<int>(x * 0.5F + clamp(flow(x, y), -4, 4)), far, {{46, 13}});
    check_lookup(cast<int>(x * scale + y * scale + (bytes(x, y) / 64) * scale), far, {{150, 8}});
    check_lookup(cast<int>(x + sin(y * scale) * 2 + bytes(x, y) / 128), far, {{98, 14}});
}

TEST_CASE("data that is NaN gives the coordinate 0") {
    Buffer<float> data(16);
    data.fill(std::numeric_limits<float>::quiet_NaN());
    check_lookup(cast<int>(max(20.0F, min(30.0F, data(x)))), from_zero);
    check_lookup(cast<int>(sin(data(x)) + 10), from_zero);
}

TEST_CASE("a clamp bounds a cast to int32 that wraps") {
    // The evaluator calls such a cast an overflow, so it cannot be the reference.
    const Buffer<uint32_t> words = noise(UInt(32), {{0, 40}});
    Func table("table"), f("f");
    table(x) = x * 11;
    f(x) = table(clamp(cast<int>(words(x)), -5, 5));
    table.compute_root();
    const Buffer<int> result = f.realize({40}, host());
    for (int i = 0; i < 40; i++) CHECK(result(i) == std::clamp(static_cast<int>(words(i)), -5, 5) * 11);
}

} // namespace
} // namespace heddle::test
