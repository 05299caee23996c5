// Inputs that similar compilers got wrong, where no feature's own tests have them for the CPU.
#include "correctness/checks.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace heddle::test {
namespace {

TEST_CASE("two taps nearly 2^31 apart are computed inline, and refused by a small input") {
    Param<int> shift("shift");
    shift.set(GENERATE(INT32_MAX - 8, INT32_MIN + 8));
    ImageParam samples(Int(32), 1, "samples");
    samples.set(noise(Int(32), {{0, 8}}));
    Func g("g"), computed("computed"), loaded("loaded");
    g(x) = x / 7;
    computed(x) = g(x) + g(x + shift);
    loaded(x) = samples(x) + samples(x + shift);
    verify(computed, host(), {{0, 8}});
    require_error(ErrorKind::Bounds, {"samples"}, [&] { loaded.realize({8}, host()); });
}

TEST_CASE("a guarded RVar reads nothing past its input, at any extent") {
    ImageParam in(UInt(8), 1, "in");
    RDom r(0, in.width());
    if (GENERATE(false, true)) r.where(in(r) != 0);
    Func bins("bins");
    bins(x) = 0;
    bins(in(r) % 5) += 1;
    const RVar outer("outer"), inner("inner");
    bins.update().split(r, outer, inner, 4, TailStrategy::GuardWithIf);
    if (GENERATE(false, true)) bins.update().atomic().vectorize(inner);
    for (int extent = 0; extent <= 9; extent++) {
        for (const Against side : {Against::Start, Against::End}) {
            const GuardedBuffer data(UInt(8), dense({{0, extent}}), side);
            Buffer<uint8_t> values = data.buffer();
            for (int i = 0; i < extent; i++) values(i) = i % 3 * (i + 1);
            in.set(values);
            verify(bins, host(), {{0, 5}});
        }
    }
}

TEST_CASE("folded storage keeps its values when its dimensions are reordered") {
    Func g("g"), f("f");
    g(x, y) = x * 100 + y;
    f(x, y) = g(x, y - 1) + g(x + 1, y) * 3 - g(x, y + 1);
    const int fold = GENERATE(3, 4);
    g.store_root().compute_at(f, y).fold_storage(y, fold).reorder_storage(y, x);
    if (GENERATE(false, true)) f.vectorize(x, 4);
    const Activity activity = verify(f, host(), {{-2, 9}, {-3, 11}}).execution()["g"];
    CHECK(activity.stores == 10 * 13);
    CHECK(activity.largest_allocation == 10 * fold);
}

TEST_CASE("the CPU reaches the far corners of dense buffers past 4 GiB") {
    const std::vector<int> sizes = GENERATE(std::vector{4096, 4096, 256}, std::vector{40960, 81920, 3});
    // Only the pages that are touched take memory.
    const size_t size = size_t{1} * sizes[0] * sizes[1] * sizes[2];
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) SKIP("10 GiB of address space is not to be had");
    const std::shared_ptr<void> unmap(memory, [size](void *start) { munmap(start, size); });
    auto *bytes = static_cast<uint8_t *>(memory);
    const Buffer<uint8_t> huge(bytes, sizes);

    Func write("write"), read("read");
    const RDom r(sizes[0] - 16, 16, sizes[1] - 1, 1, 0, sizes[2]);
    write(x, y, z) = undef<uint8_t>();
    write(r.x, r.y, r.z) = cast<uint8_t>(r.x + 3 * r.z);
    read(x, z) = huge(sizes[0] - 1 - x, sizes[1] - 1, z);
    read.vectorize(x, 8);
    write.realize(huge, host());
    const Buffer<uint8_t> corners = read.realize({16, sizes[2]}, host());
    for (int plane = 0; plane < sizes[2]; plane++) {
        for (int back = 0; back < 16; back++) {
            const auto expected = static_cast<uint8_t>(sizes[0] - 1 - back + 3 * plane);
            REQUIRE(bytes[size / sizes[2] * (plane + 1) - 1 - back] == expected);
            REQUIRE(corners(back, plane) == expected);
        }
    }
}

TEST_CASE("a process forked after a parallel pipeline runs it again, and exits with a static Buffer") {
    Func f("f");
    f(x, y) = x + 10 * y;
    f.parallel(y);
    const Buffer<int> before = f.realize({8, 64}, host());
    REQUIRE(before(7, 63) == 637);
    std::fflush(nullptr);
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        alarm(60);
        static const Buffer<int> after = f.realize({8, 65}, host());
        std::exit(after(7, 64) == 647 ? 0 : 1);
    }
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

TEST_CASE("a coordinate that is squared a hundred times is bounded") {
    Expr e = x;
    for (int i = 0; i < 100; i++) e = e * e;
    Func g("g"), f("f");
    g(x) = x + 5;
    f(x) = g(clamp(e, 0, 9));
    g.compute_root();
    Buffer<int> out(3);
    out.set_min(-1);
    f.realize(out, host());
    CHECK(std::vector(out.begin(), out.end()) == std::vector{6, 5, 6});
}

TEST_CASE("a cast to int32 wraps a value that is bounded on one side only") {
    Buffer<int64_t> data(2);
    data(0) = (int64_t{1} << 32) - 3;
    data(1) = 5;
    const Expr wide = GENERATE_COPY(cast<uint64_t>(data(x)), max(data(x), 0), cast<uint64_t>(data(x)) * 4 >> 2);
    Func index("index"), table("table"), f("f");
    index(x) = cast<int>(wide);
    table(x) = x;
    f(x) = table(index(x) % 8) + 100 * table(clamp(cast<int>(wide), -4, 9));
    index.compute_root();
    table.compute_root();
    const Buffer<int> out = f.realize({2}, host());
    CHECK(out(0) == 5 - 300);
    CHECK(out(1) == 505);
}

TEST_CASE("constants that overflow a signed type are refused, unless nothing uses them") {
    const Expr overflow = GENERATE(Expr(INT32_MAX) + 1, Expr(INT32_MIN) - 1, Expr(int64_t{INT64_MAX}) * 2);
    require_error(ErrorKind::Definition, {"pitfalls.cpp", "overflows int"},
                  [&] { lambda(x, x + overflow).realize({2}, host()); });
    CHECK(evaluate<int64_t>(cast<int64_t>(select(Expr(1) > 2, overflow, 7))) == 7);
    const Expr most(int64_t{INT64_MAX}), least(int64_t{INT64_MIN});
    CHECK(evaluate<int64_t>(saturating_add(most, most)) == INT64_MAX);
    CHECK(evaluate<int64_t>(saturating_sub(least, most)) == INT64_MIN);
    CHECK(evaluate<int64_t>(rounding_halving_add(most, most)) == INT64_MAX);
    CHECK(evaluate<int64_t>(halving_sub(least, most)) == INT64_MIN);
    CHECK(evaluate<int64_t>(rounding_shift_right(most, 1)) == int64_t{1} << 62);
    CHECK(evaluate<int64_t>(rounding_mul_shift_right(least, least, 63)) == INT64_MAX);
    CHECK(evaluate<int>(lerp(Expr(INT32_MIN), Expr(INT32_MAX), cast<uint8_t>(255))) == INT32_MAX);
}

} // namespace
} // namespace heddle::test
