// The device's limits on grids, threads and shared memory.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("grids past 65,535 blocks on any axis") {
    const Target target = each_gpu_target();
    const int axis = GENERATE(0, 1, 2);
    Func f("f");
    f(x, y, z) = x + 3 * y + 7 * z;
    f.gpu_blocks(x, y, z);
    for (const int blocks : {65535, 65536, 65537}) {
        CAPTURE(axis, blocks);
        std::vector<int> sizes{1, 1, 1};
        sizes[axis] = blocks;
        const Buffer<int> out = f.realize(sizes, target);
        int wrong = 0;
        out.for_each_element([&](int i, int j, int k) { wrong += out(i, j, k) != i + 3 * j + 7 * k; });
        CHECK(wrong == 0);
    }
    verify(f, target, {{0, 2}, {0, 3}, {0, 4}});
}

TEST_CASE("a block may have 1,024 threads") {
    const Target target = each_gpu_target();
    Func f("f");
    f(x, y) = x * y;
    f.gpu_tile(x, y, xi, yi, 32, 32);
    CHECK(verify(f, target, {{0, 32}, {0, 33}}).execution().launches.at(0).threads ==
          std::array<int64_t, 3>{32, 32, 1});
}

TEST_CASE("constant sizes past a limit are refused when compiling") {
    const Target target = each_gpu_target();
    Func staged("staged"), wide("wide");
    staged(x, y, z) = x + y + z;
    wide(x, y, z) = staged(x, y, z) + staged(x + 511, y + 511, z);
    const auto compile = [&] { wide.compile_jit(target); };
    SECTION("4,096 threads") {
        wide.gpu_tile(x, y, xi, yi, 64, 64);
        require_error(std::nullopt, {"wide", "thread", "4096", "1024"}, compile);
    }
    SECTION("65 threads in z") {
        wide.gpu_tile(x, y, z, xi, yi, Var("zi"), 2, 2, 65);
        require_error(std::nullopt, {"wide", "thread", "65", "64"}, compile);
    }
    SECTION("a megabyte of shared memory") {
        wide.gpu_tile(x, y, xo, yo, xi, yi, 4, 4);
        staged.compute_at(wide, xo);
        require_error(std::nullopt, {"staged", "shared"}, compile);
    }
}

TEST_CASE("sizes past a limit at run time are refused before the launch") {
    const Target target = each_gpu_target();
    Param<int> reach("reach");
    Func staged("staged"), wide("wide");
    staged(x, y) = x + y;
    wide(x, y) = staged(x, y) + staged(x + reach, y);
    wide.gpu_blocks(y).gpu_threads(x);
    staged.compute_at(wide, y);
    reach.set(1);
    require_error(std::nullopt, {"wide", "thread", "1025"}, [&] { wide.realize({1025, 1}, target); });
    reach.set(1 << 18);
    require_error(std::nullopt, {"shared"}, [&] { wide.realize({4, 1}, target); });
    reach.set(3);
    verify(wide, target, {{0, 4}, {0, 2}});
}

TEST_CASE("shared memory above 48 KB") {
    const Target target = each_gpu_target();
    Func g("g"), f("f");
    g(x) = x * 3;
    f(x) = g(x) + g(x + 13000);
    f.gpu_tile(x, xo, xi, 32);
    g.compute_at(f, xo).split(x, x, xi, 32).gpu_threads(xi);
    CHECK(verify(f, target, {{0, 32}}).execution().launches.at(0).shared_bytes > 48 * 1024);
}

} // namespace
} // namespace heddle::test
