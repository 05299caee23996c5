// Vectorized loops.
#include "correctness/checks.h"
#include "driver/inspect.h"

namespace heddle::test {
namespace {

TEST_CASE("vectorize gives vector instructions") {
    const Target target = each_target();
    const Buffer<> in = noise(Float(32), {{0, 64}});
    const auto assembly = [&](bool vectorized) {
        Func f("f");
        f(x) = in(x)*in(x);
        if (vectorized) f.vectorize(x, 4);
        spread(f, x, target);
        return verify(f, target, {{0, 64}}).assembly();
    };
    const char *vector_instruction =
        target.has_gpu_feature() ? R"(ld\.global[.\w]*\.(v4\.\w32|v2\.b64))" : R"(mulps|fmul\s+v\d+\.4s)";
    CHECK(has_match(assembly(true), vector_instruction));
    CHECK_FALSE(has_match(assembly(false), vector_instruction));
}

TEST_CASE("any width works, with any pattern of loads") {
    const Target target = each_target();
    const int width = GENERATE(2, 3, 7, 16);
    CAPTURE(width);
    const GuardedBuffer data(UInt(8), dense({{0, 111}}), Against::End);
    const Buffer<> &in = data.buffer();
    fill_with_noise(in);
    Func f("f");
    f(x) = Tuple(in(x + 74), in(2 * x + 38), in(3 * x + 2), in(x / 2 + 92), in(110 - x), in(Expr(110)), in(in(x) % 111),
                 in(clamp(x * 4 - 9, 0, 110)));
    f.vectorize(x, width);
    spread(f, x, target);
    const Verified run = verify(f, target, {{0, 37}});
    CHECK(vector_widths(run.module()).contains(width));
    CHECK(run.execution()["f"].vector_stores >= 37 / width * width);
}

TEST_CASE("nested vectors") {
    const Target target = each_target();
    const Buffer<> in = noise(Int(16), {{0, 12}, {0, 12}});
    Func f("f");
    f(x, y) = in(y, x) - in(x, y + 1);
    f.tile(x, y, xo, yo, xi, yi, 4, 3).vectorize(xi).vectorize(yi);
    spread(f, yo, target);
    CHECK(vector_widths(verify(f, target, {{0, 11}, {0, 10}}).module()) == std::set<int64_t>{3, 4});
    verify(f, target, {{1, 2}, {1, 2}});
}

TEST_CASE("a vector over an outer dimension, around a serial loop") {
    const Target target = each_target();
    const Buffer<> in = noise(Int(32), {{0, 9}, {0, 11}});
    const RDom r(1, 8);
    Func f("f");
    f(x, y) = in(x, y);
    f(r, y) += f(r - 1, y);
    f.update().vectorize(y, 4);
    spread(f.update(), y, target);
    CHECK(verify(f, target, {{0, 9}, {0, 11}}).execution()["f"].vector_stores >= 8 * 8);
}

TEST_CASE("a vectorized histogram's tail reads no index past the input") {
    const Target target = each_target();
    const GuardedBuffer in(UInt(8), dense({{0, 7}, {0, 9}}), Against::End);
    fill_with_noise(in.buffer());
    const RDom r(0, 9);
    Func f("f");
    f(x, y) = 0;
    f(x, in.buffer()(x, r) % 5) += 1;
    f.update().vectorize(x, 4);
    spread(f.update(), x, target);
    CHECK(verify(f, target, {{0, 7}, {0, 5}}).execution()["f"].vector_stores >= 4 * 9);
}

TEST_CASE("a reduction left inline is vectorized with its consumer") {
    const Target target = each_target();
    const Buffer<> in = noise(Int(32), {{0, 23}});
    const RDom r(0, 5);
    Func g("g"), f("f");
    g(x) += in(x + r);
    f(x) = g(x) / 5;
    f.vectorize(x, 4);
    spread(f, x, target);
    CHECK(verify(f, target, {{0, 19}}).execution()["g"].vector_stores >= 16 * 6);
}

TEST_CASE("illegal vectors are refused") {
    Func running("running");
    running(x) = x;
    SECTION("an extent that is not constant") {
        require_error(ErrorKind::Schedule, {"running", "constant"}, [&] { running.vectorize(x).realize({8}, host()); });
    }
    SECTION("a scan") {
        const RDom r(1, 7);
        running(r) += running(r - 1);
        require_error(ErrorKind::Schedule, {"running"}, [&] {
            running.update().vectorize(r, 4);
            running.realize({8}, host());
        });
    }
}

TEST_CASE("the lanes that pad a mask of odd length stay off") {
    const int across = GENERATE(3, 5), down = GENERATE(3, 7);
    ImageParam in(UInt(16), 2, "in");
    Param<int> rows("rows", 4);
    in.set(noise(UInt(16), {{2, 1}, {0, 1}}));
    Func g("g"), f("f");
    g(x, y) = cast<uint64_t>(in(2, y));
    f(x, y) = g(x, y);
    // The second vector is longer than its loop, so most lanes of the mask are known.
    g.compute_root().split(y, yo, y, rows).tile(x, y, xi, yi, across, 1).vectorize(xi).vectorize(yi, down);
    verify(f, host(), {{0, 256}, {0, 1}});
}

TEST_CASE("a masked store of eight bytes writes no more, when masks outnumber their registers") {
    ImageParam in(UInt(16), 2, "in");
    in.set(noise(UInt(16), {{0, 16}, {0, 5}}));
    Func f("f");
    f(x, y) = Tuple(1, cast<uint8_t>(in(x, y)));
    f.tile(x, y, xo, yo, xi, yi, 8, 2, TailStrategy::GuardWithIf).vectorize(yo, 4).vectorize(xi);
    verify(f, host(), {{0, 16}, {0, 5}});
    const std::string assembly = driver::host_assembly(f, Target("x86-64-linux-avx512_skylake"));
    CHECK(has_match(assembly, R"(korb\s+(%k\d), \1,)"));
    CHECK_FALSE(has_match(assembly, R"(kmovb\s+%k\d, %k)"));
}

TEST_CASE("a long vector of odd length compiles for AVX-512") {
    const Buffer<> in = noise(Int(32), {{0, 40}, {0, 40}});
    Func f("f");
    const Expr gathered = cast<uint8_t>(in(clamp(in(x, y), 0, 39), y));
    f(x, y) = (0 - gathered % 6) ^ cast<uint8_t>(in(y, clamp(in(x, y), 0, 39)));
    f.tile(x, y, xi, yi, 7, 5, TailStrategy::GuardWithIf).vectorize(xi).vectorize(yi);
    verify(f, host(), {{0, 17}, {0, 11}});
    CHECK(has_match(driver::host_assembly(f, Target("x86-64-linux-avx512_skylake")), "zmm"));
}

} // namespace
} // namespace heddle::test
