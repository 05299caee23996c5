// Data moves between host and device by itself.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

Func doubled(const ImageParam &in, const Target &target) {
    Func f("f");
    f(x) = in(x) * 2;
    spread(f, x, target);
    return f;
}

TEST_CASE("stages on the host and on the device, in any order") {
    const Target target = each_gpu_target();
    const int on_device = GENERATE(range(0, 8));
    CAPTURE(on_device);
    const Buffer<> in = noise(Int(32), {{0, 12}});
    Func g("g"), f("f");
    g(x) = in(x) + 1;
    g(x) *= in(x);
    f(x) = g(x) - g(x + 1) + in(x);
    g.compute_root();
    const std::array<Stage, 3> stages{g, g.update(), f};
    for (int i = 0; i < 3; i++) {
        if ((on_device >> i & 1) != 0) spread(stages[i], x, target);
    }
    const Verified run = verify(f, target, {{0, 11}});
    CHECK(run.execution().launches.size() == std::bitset<3>(on_device).count());
    CHECK((memory_of(run.module(), "g") == ir::Memory::Mirrored) == (on_device != 0 && on_device != 7));
}

TEST_CASE("a producer on one side, computed in a host loop of a consumer on the other") {
    const Target target = each_gpu_target();
    Func g("g"), f("f");
    g(x, y) = x * y;
    f(x, y) = g(x, y) + g(x + 1, y + 1);
    g.compute_at(f, y);
    if (GENERATE(false, true)) g.store_root();
    spread(GENERATE(0, 1) == 0 ? g : f, x, target);
    CHECK(verify(f, target, {{0, 9}, {0, 5}}).execution().launches.size() >= 5);
}

TEST_CASE("a result stays on the device until the host reads it") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 1, "in");
    Func f = doubled(in, target);
    const Buffer<int> first = noise(Int(32), {{0, 9}});
    const Buffer<int> second(9), third(9);
    in.set(first);
    f.realize(second, target);
    in.set(second);
    f.realize(third, target);
    CHECK(second.device_dirty());
    CHECK(third.device_dirty());
    CHECK(third(8) == first(8) * 4);
    CHECK_FALSE(third.device_dirty());
}

TEST_CASE("what the host writes is seen by the next kernel, and the other way round") {
    const Target target = each_gpu_target();
    ImageParam in(Int(32), 1, "in");
    Func on_device = doubled(in, target);
    Func on_host = doubled(in, host());
    Buffer<int> a = noise(Int(32), {{0, 9}});
    Buffer<int> b(9);
    in.set(a);
    on_device.realize(b, target);
    a(4) = 21;
    on_device.realize(b, target);
    in.set(b);
    on_host.realize(a, host());
    in.set(a);
    on_device.realize(b, target);
    CHECK(b(4) == 21 * 8);
}

TEST_CASE("wrapped host memory is uploaded") {
    const Target target = each_gpu_target();
    std::array<int, 5> memory{1, 2, 3, 4, 5};
    ImageParam in(Int(32), 1, "in");
    in.set(Buffer<int>(memory.data(), 5));
    const Buffer<int> out = doubled(in, target).realize({5}, target);
    CHECK(out(4) == 10);
}

TEST_CASE("realizing into two crops of one buffer keeps both, and what lies between") {
    const Target target = each_gpu_target();
    Func f("f");
    f(x, y) = x + 10 * y;
    spread(f, x, target);
    Buffer<int> whole(10, 4);
    whole.fill(-1);
    f.realize(whole.cropped(0, 0, 4), target);
    f.realize(whole.cropped(0, 6, 4), target);
    whole.for_each_element([&](int i, int j) { CHECK(whole(i, j) == (i == 4 || i == 5 ? -1 : i + 10 * j)); });
}

} // namespace
} // namespace heddle::test
