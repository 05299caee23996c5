// What kernels of many blocks and threads compute, in every type and at any shape.
#include "correctness/extremes.h"

#include <cmath>

namespace heddle::test {
namespace {

TEST_CASE("a launch in each turn of a host loop adds arrays of any type") {
    const Target target = each_gpu_target();
    const Type type = GENERATE(filter([](const Type &t) { return !t.is_bool(); }, from_range(all_types())));
    CAPTURE(type);
    const Box box{{0, 128}, {0, 5}, {0, 3}};
    // Halved, as int64 may not overflow.
    const Expr a = noise(type, box)(x, y, z) / 2, b = noise(type, {{0, 129}, {0, 5}, {0, 3}})(x, y, z) / 2;
    Func f("f");
    f(x, y, z) = a + b;
    f.gpu_blocks(y).gpu_threads(x);
    CHECK(verify(f, target, box).execution().launches.size() == 3);
}

TEST_CASE("the magnitude and the negation of the most negative integer wrap") {
    const Target target = each_gpu_target();
    const int bits = GENERATE(8, 16, 32, 64);
    CAPTURE(bits);
    Buffer<uint64_t> patterns(4);
    for (int i = 0; i < 4; i++) patterns(i) = (uint64_t{1} << (bits - 1)) * (i / 2) - i % 2;
    const Expr pattern = cast(UInt(bits), patterns(x)), value = reinterpret(Int(bits), pattern), size = abs(value);
    const Expr wrapped = reinterpret(Int(bits), size), negated = reinterpret(Int(bits), 0 - pattern);
    Func f("f");
    f(x) = {cast<float>(size), cast<uint64_t>(size), wrapped >> 1,           cast<int64_t>(wrapped),
            wrapped < 0,       negated >> 1,         cast<int64_t>(negated), negated < value};
    f.gpu_tile(x, xi, 4);
    // The emulator cannot show what the assembler does to these.
    CHECK_FALSE(has_match(verify(f, target, {{0, 4}}).ptx(), R"(abs\.s\d|(neg|sub)\.s16)"));
}

TEST_CASE("the host computes a kernel's invariant math functions, however many indices the kernel has") {
    const Target target = each_gpu_target();
    Param<float> angle("angle", 0.01f);
    Param<int> step("step", 1);
    const Buffer<> data = noise(Int(32), {{0, 400}});
    Expr total = 0.0f;
    for (int i = 0; i < 120; i++) total += cast<float>(data(x + clamp(step * i, 0, 300)) % 16) * cos(angle * i);
    Func f("f");
    f(x) = total;
    f.gpu_tile(x, xi, 32);
    const std::string ptx = verify(f, target, {{0, 32}}, 64).ptx();
    // The device's own cosine, which may round differently, starts by rounding the angle to an integer.
    CHECK(has_match(ptx, R"(fma\.rn\.f32)"));
    CHECK_FALSE(has_match(ptx, R"(cvt\.rni)"));
}

TEST_CASE("a sigmoid of a sigmoid is accurate, far into both tails") {
    const Target target = each_target();
    const Type type = GENERATE(Float(16), BFloat(16), Float(32), Float(64));
    CAPTURE(type);
    const auto sigmoid = [](const auto &value) { return 1 / (1 + exp(-value)); };
    Func f("f");
    f(x) = cast<double>(sigmoid(sigmoid(cast(type, cast<float>(x * x * x) / 256))));
    if (target.has_gpu_feature()) f.gpu_tile(x, xi, 128);
    Buffer<double> out(513);
    out.set_min(-256);
    f.realize(out, target);
    const double tolerance = type == Float(64) ? 1e-14 : type == Float(32) ? 1e-6 : 1e-2;
    out.for_each_element([&](int i) {
        const double inner = 1 / (1 + std::exp(-i * i * i / 256.0));
        REQUIRE(std::abs(out(i) - 1 / (1 + std::exp(-inner))) < tolerance);
    });
}

TEST_CASE("a large block's masked tail touches nothing past a length that is known at run time") {
    const Target target = each_gpu_target();
    const int threads = GENERATE(128, 1024);
    ImageParam a(Float(32), 1, "a"), b(Float(16), 1, "b");
    Func f("f");
    f(x) = a(x) * 2 + cast<float>(b(x));
    f.gpu_tile(x, xi, threads, TailStrategy::GuardWithIf);
    for (const int length : {1, 1024, 1030, 2047}) {
        CAPTURE(threads, length);
        a.set(noise(Float(32), {{0, length}}));
        b.set(noise(Float(16), {{0, length}}));
        const Execution execution = verify(f, target, {{0, length}}).execution();
        CHECK(execution["f"].stores == length);
        CHECK(execution.launches.at(0).blocks[0] == (length + threads - 1) / threads);
    }
}

TEST_CASE("one compiled kernel serves every shape") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 2, "in");
    Func f("f");
    f(x, y) = in(in.width() - 1 - x, y) + in.height();
    if (GENERATE(false, true)) {
        f.gpu_tile(x, y, xi, yi, 16, 8);
    } else {
        f.gpu_single_thread();
    }
    const Callable flip = f.compile_to_callable({in}, target);
    for (const auto &[width, height] : {std::pair(32, 32), {1, 16}, {27, 13}, {40, 1}}) {
        const Buffer<int> source = noise(Int(32), {{0, width}, {0, height}});
        const Buffer<int> out(width, height);
        flip(source, out);
        int wrong = 0;
        for (int j = 0; j < height; j++) {
            for (int i = 0; i < width; i++) wrong += out(i, j) != source(width - 1 - i, j) + height;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("a kernel's chain of 16-bit sums wraps rightly in 32-bit registers") {
    const Buffer<> in = noise(GENERATE(Int(16), UInt(16)), {{0, 70}});
    Func f("f");
    Expr chain = in(x);
    for (int i = 0; i < 4; i++) chain = (chain * 77 - in(x + 1)) * in(x + 2) + (chain << 9);
    f(x) = chain / 5;
    f.gpu_tile(x, xi, 32);
    CHECK_FALSE(has_match(verify(f, each_gpu_target(), {{0, 64}}).ptx(), "(mad|mul)[.]lo[.]s16"));
}

TEST_CASE("a kernel's loads start ahead of the stores that they cannot depend on, and only those") {
    const int reach = GENERATE(1, 2, 8);
    const RDom r(8, 16);
    Func f("f");
    f(x, y) = cast<uint32_t>(x * y);
    f(x, r) = f(x, r) * 3 + f(x, r - reach);
    f.compute_root().gpu_tile(x, xi, 32).update().unroll(r, 4).gpu_tile(x, xi, 32);
    Func g("g"); // An output's rows might be one and the same.
    g(x, y) = f(x, y);
    CHECK(find_all<ir::Let>(verify(g, each_gpu_target(), {{0, 64}, {0, 24}}).module()).size() >= 3);
}

TEST_CASE("a kernel's loads start early though the width of their rows is not known") {
    const RDom r(1, 16);
    Func f("f"), g("g");
    f(x, y) = cast<uint32_t>(x * y);
    f(x, r) = f(x, r) * 3 + f(x, r - 1);
    f.compute_root().gpu_tile(x, xi, 32).update().unroll(r, 16).gpu_tile(x, xi, 32);
    Param<int> width;
    width.set(70);
    const RDom column(0, width);
    g(y) = sum(f(column, y));
    CHECK(find_all<ir::Let>(verify(g, each_gpu_target(), {{0, 17}}).module()).size() >= 15);
}

} // namespace
} // namespace heddle::test
