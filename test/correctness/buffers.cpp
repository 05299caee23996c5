// Buffers with any mins and strides, crops, and empty and huge ones.
#include "correctness/checks.h"

#include <sys/mman.h>

namespace heddle::test {
namespace {

struct Stencil {
    ImageParam in{Int(16), 2, "in"};
    Func f{"f"};

    explicit Stencil(const Target &target) {
        f(x, y) = in(x, y) * 3 - in(x + 1, y + 1);
        f.vectorize(x, 4);
        spread(f, y, target);
    }
};

TEST_CASE("any strides work, and only unusual ones leave the fast variant") {
    const Target target = each_target();
    Stencil stencil(target);
    const std::vector<std::pair<int, int>> layouts{{1, 10}, {1, 13}, {1, -11}, {3, 31}, {-1, 10}, {9, 1}, {-2, -25}};
    for (const auto &[in_x, in_y] : layouts) {
        for (const auto &[out_x, out_y] : layouts) {
            CAPTURE(in_x, in_y, out_x, out_y);
            const GuardedBuffer in(Int(16), {{-3, 10, in_x}, {5, 9, in_y}}, Against::Start);
            const GuardedBuffer out(Int(16), {{-3, 9, out_x}, {5, 8, out_y}}, Against::End);
            fill_with_noise(in.buffer());
            stencil.in.set(in.buffer());
            const bool was_fast = verify_into(stencil.f, target, Realization(out.buffer())).was_fast();
            CHECK(out.canaries_are_whole());
            if (in_x != 1 || out_x != 1) CHECK_FALSE(was_fast);
        }
    }
    stencil.in.set(noise(Int(16), {{0, 80}, {0, 17}}));
    CHECK(verify(stencil.f, target, {{0, 64}, {0, 16}}).was_fast());
}

TEST_CASE("mins near the ends of int32") {
    const Target target = each_target();
    Stencil stencil(target);
    for (const int min : {INT32_MIN, -1000000007, INT32_MAX - 11}) {
        CAPTURE(min);
        stencil.in.set(noise(Int(16), {{min, 11}, {min, 6}}));
        verify(stencil.f, target, {{min, 10}, {min, 5}});
    }
}

TEST_CASE("realizing into a crop leaves the rest alone") {
    const Target target = each_target();
    Stencil stencil(target);
    stencil.in.set(noise(Int(16), {{0, 20}, {0, 20}}).cropped({{2, 9}, {1, 12}}));
    Buffer<int16_t> whole(16, 12);
    whole.fill(int16_t{77});
    verify_into(stencil.f, target, Realization(whole.cropped({{3, 6}, {2, 5}})));
    whole.for_each_element([&](int i, int j) {
        if (i < 3 || i >= 9 || j < 2 || j >= 7) CHECK(whole(i, j) == 77);
    });
}

TEST_CASE("an input with a stride of 0 repeats") {
    const Target target = each_target();
    Stencil stencil(target);
    const GuardedBuffer in(Int(16), {{0, 9, 1}, {0, 9, 0}}, Against::End);
    fill_with_noise(in.buffer());
    stencil.in.set(in.buffer());
    verify(stencil.f, target, {{0, 8}, {0, 8}});
}

TEST_CASE("an empty output computes, allocates and launches nothing") {
    const Target target = each_target();
    ImageParam in(Int(32), 2, "in");
    Func g("g"), f("f");
    g(x, y) = in(x, y) + 1;
    f(x, y) = g(x - 1, y) + g(x + 1, y + 2);
    g.compute_root();
    spread(g, y, target);
    spread(f, y, target);
    in.set(noise(Int(32), {{0, 0}, {0, 0}}));
    for (const Box &box : {Box{{0, 0}, {0, 5}}, Box{{4, 5}, {-1, 0}}}) {
        const Execution execution = verify(f, target, box).execution();
        CHECK(execution["g"].stores == 0);
        CHECK(execution["g"].largest_allocation == 0);
        CHECK(execution.launches.empty());
    }
}

TEST_CASE("offsets past 2^32") {
    // Only the pages that are touched take memory.
    constexpr int stride = 1 << 30;
    constexpr size_t size = size_t{6} * stride;
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) SKIP("6 GiB of address space is not to be had");
    const std::shared_ptr<void> unmap(memory, [](void *start) { munmap(start, size); });
    const Shape shape{{0, 20, 1}, {0, 6, stride}};
    const Buffer<> sparse(UInt(8), memory, 2, shape.data());

    Func write("write"), read("read");
    write(x, y) = cast<uint8_t>(x + 40 * y);
    read(x, y) = sparse(x, y) + sparse(x, x % 6);
    write.vectorize(x, 8);
    read.vectorize(x, 8);
    verify_into(write, host(), Realization(sparse));
    verify(read, host(), {{0, 20}, {0, 6}});
}

} // namespace
} // namespace heddle::test
