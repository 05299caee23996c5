// Kernels: gpu_tile, gpu_blocks and gpu_threads.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

using Sizes = std::array<int64_t, 3>;

TEST_CASE("gpu_tile launches one thread for each point") {
    const Target target = each_gpu_target();
    const Buffer<> in = noise(Int(32), {{-1, 40}, {-1, 12}, {0, 5}});
    Func f("f");
    f(x, y, z) = in(x - 1, y, z) + in(x, y + 1, z);
    const Var zo("zo"), zi("zi");
    f.gpu_tile(x, y, z, xo, yo, zo, xi, yi, zi, 8, 4, 2);
    const Verified run = verify(f, target, {{0, 33}, {0, 8}, {0, 5}});
    const Execution execution = run.execution();
    REQUIRE(execution.launches.size() == 1);
    CHECK(execution.launches[0].blocks == Sizes{5, 2, 3});
    CHECK(execution.launches[0].threads == Sizes{8, 4, 2});
    CHECK(execution["f"].device_stores == execution["f"].stores);
    CHECK(has_match(run.ptx(), "%ctaid\\.z"));
    CHECK_FALSE(has_match(run.ptx(), "bar(rier)?\\.sync"));
}

TEST_CASE("gpu_tile works for outputs of any size") {
    const Target target = each_gpu_target();
    Func f("f");
    f(x, y) = x * y;
    f(x, y) += x + 1;
    const TailStrategy tail = GENERATE(TailStrategy::Auto, TailStrategy::GuardWithIf);
    f.gpu_tile(x, y, xi, yi, 4, 3, tail);
    f.update().gpu_tile(x, y, xi, yi, 4, 3, tail);
    for (const int width : {0, 1, 3, 4, 5, 9}) {
        for (const int height : {0, 2, 3, 7}) verify(f, target, {{-2, width}, {5, height}});
    }
}

TEST_CASE("block and thread extents may be known only at run time") {
    const Target target = each_gpu_target();
    Func f("f");
    f(x, y) = x - y;
    f.gpu_blocks(y).gpu_threads(x);
    for (const int size : {1, 7, 33}) {
        const LaunchShape launch = verify(f, target, {{3, size}, {-1, size + 1}}).execution().launches.at(0);
        CHECK(launch.threads == Sizes{size, 1, 1});
        CHECK(launch.blocks == Sizes{size + 1, 1, 1});
    }
}

TEST_CASE("a loop outside the blocks runs on the host") {
    const Target target = each_gpu_target();
    const RDom r(1, 4);
    Func f("f");
    f(x, y) = x + y;
    f(x, r) += f(x, r - 1);
    f.update().gpu_tile(x, xo, xi, 4).reorder(xi, xo, r);
    CHECK(verify(f, target, {{0, 10}, {0, 5}}).execution().launches.size() == 4);
}

TEST_CASE("serial loops between blocks and threads, and within threads") {
    const Target target = each_gpu_target();
    const Var pair("pair"), step("step");
    Func f("f");
    f(x) = x * x;
    f.split(x, x, pair, 2).split(x, x, xi, 8).split(x, xo, step, 3).gpu_threads(xi).gpu_blocks(xo);
    const LaunchShape launch = verify(f, target, {{0, 100}}).execution().launches.at(0);
    CHECK(launch.blocks == Sizes{3, 1, 1});
    CHECK(launch.threads == Sizes{8, 1, 1});
}

TEST_CASE("illegal GPU schedules are refused") {
    Func image("image");
    image(x, y) = x + y;
    const auto refuses = [&](const Target &target, const std::function<void()> &schedule) {
        require_error(std::nullopt, {"image"}, [&] {
            schedule();
            image.compile_jit(target);
        });
    };
    SECTION("on a target with no GPU") {
        refuses(host(), [&] { image.gpu_tile(x, xi, 8); });
    }
    SECTION("threads outside blocks") {
        refuses(emulator(), [&] { image.gpu_threads(y).gpu_blocks(x); });
    }
    SECTION("a parallel loop in a kernel") {
        refuses(emulator(), [&] { image.gpu_tile(y, yi, 8).parallel(x); });
    }
}

TEST_CASE("a GPU target with no GPU suggests the emulator") {
    if (has_gpu()) SKIP("this machine has a GPU");
    Func f("f");
    f(x) = x;
    f.gpu_tile(x, xi, 8);
    require_error(ErrorKind::Device, {"emulate"}, [&] { f.realize({8}, Target("host-cuda")); });
}

} // namespace
} // namespace heddle::test
