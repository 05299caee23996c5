// scan(): recurrences whose RVars are bound to vectors, lanes, threads, blocks and CPU threads.
#include "correctness/kernel_checks.h"

namespace heddle::test {
namespace {

enum class Way { Vector, Tasks, TasksOfVectors, Lanes, Threads, Blocks, Hierarchy };

struct Recurrence {
    Param<int> length{"length", 300};
    RDom r{1, length - 1, "r"};
    Buffer<> in = noise(Int(32), {{0, 4099}, {0, 3}});
    RVar outer{"outer"}, warp{"warp"}, step{"step"}, thread{"thread"}, element{"element"};
    Func f{"f"};
    Target target = host();

    /// Of the last update.
    void spread_by(Way way, const Target &gpu) {
        Stage scan = f.update(f.num_update_definitions() - 1).scan();
        if (way >= Way::Lanes) target = gpu;
        switch (way) {
        case Way::Vector: scan.vectorize(r, 8); break;
        case Way::Tasks: scan.parallel(r, 50); break;
        case Way::TasksOfVectors: scan.split(r, outer, step, 48).parallel(outer).vectorize(step, 16); break;
        case Way::Lanes: scan.split(r, step, thread, 16).gpu_lanes(thread).gpu_tile(y, yi, 2); break;
        case Way::Threads: scan.split(r, step, thread, 40).gpu_threads(thread).gpu_blocks(y); break;
        case Way::Blocks: scan.split(r, outer, step, 7).gpu_blocks(outer, y); break;
        case Way::Hierarchy:
            scan.split(r, outer, element, 2).split(outer, outer, thread, 32).split(outer, outer, warp, 2);
            scan.vectorize(element).gpu_lanes(thread).gpu_threads(warp).gpu_blocks(outer, y);
            break;
        }
    }

    Way spread_each_way() {
        const Way way = GENERATE(Way::Vector, Way::Tasks, Way::TasksOfVectors, Way::Lanes, Way::Threads, Way::Blocks,
                                 Way::Hierarchy);
        spread_by(way, way >= Way::Lanes ? each_gpu_target() : host());
        return way;
    }

    Verified run(int points = 300) {
        CAPTURE(points);
        length.set(points);
        return verify(f, target, {{0, points}, {0, 3}});
    }
};

TEST_CASE_METHOD(Recurrence, "a running sum is right at every length") {
    f(x, y) = in(x, y);
    f(r, y) += f(r - 1, y);
    const Way way = spread_each_way();
    CAPTURE(way);
    for (const int points : {1, 2, 31, 32, 33, 127, 128, 129, 1021, 4099}) run(points);
    const Verified last = run();
    if (way == Way::Lanes) CHECK(shared_bytes(last) == 0);
    if (way >= Way::Lanes && way != Way::Blocks) check_shuffles(last, 256);
    if (way == Way::Vector) CHECK(last.execution()["f"].vector_stores == 299 * 3);
    if (way == Way::Tasks) CHECK(last.execution()["f"].parallel_stores == 299 * 3);
    // One launch empties the blocks' mailboxes, and one scans.
    if (way >= Way::Blocks) CHECK(find_all<ir::Launch>(last.module()).size() == 2);
}

TEST_CASE_METHOD(Recurrence, "every operation scans, as one tuple") {
    const Expr value = in(r, y), bit = cast<uint16_t>(1) << cast<uint16_t>(value % 300);
    f(x, y) = {cast<int64_t>(5),   cast<uint8_t>(3),  cast<int16_t>(2000), -5000.0f,
               cast<uint16_t>(-1), cast<uint16_t>(0), cast<uint64_t>(9),   cast<bool>(1)};
    const FuncRef before = f(r - 1, y);
    f(r, y) = {before[0] + (cast<int64_t>(value) << 30),
               cast<uint8_t>(value | 1) * before[1],
               min(before[2], cast<int16_t>(value + 1001)),
               max(cast<float>(value - 1001), before[3]),
               before[4] & ~bit,
               before[5] | bit,
               before[6] ^ cast<uint64_t>(value),
               before[7] && value < 990};
    CAPTURE(spread_each_way());
    run();
}

TEST_CASE_METHOD(Recurrence, "a scan's elements of different widths may take turns in shared memory") {
    target = each_gpu_target();
    const Expr one = cast<uint64_t>(1);
    f(x, y) = {one, cast<uint8_t>(1)};
    f(r, y) = {select(cast<bool>(1), (f(r - 1, y)[0] - one) * one - one, one), cast<uint8_t>(1) + f(r - 1, y)[1]};
    f.update().scan().split(r, outer, thread, 32).split(outer, outer, warp, 3);
    f.update().gpu_lanes(thread).gpu_threads(warp).gpu_blocks(outer);
    run();
}

TEST_CASE_METHOD(Recurrence, "linear and segmented recurrences scan, in either direction") {
    const Expr at = length - 1 - r, value = cast<uint32_t>(in(at, y));
    f(x, y) = {cast<uint32_t>(x), cast<uint32_t>(y + 1), cast<uint32_t>(7)};
    const FuncRef after = f(at + 1, y);
    f(at, y) = {value - 3 * after[0], (after[1] + 1) * (value | 1) + f(at, y)[1],
                select(value % 16 == 0, value, after[2] + value)};
    CAPTURE(spread_each_way());
    run();
}

TEST_CASE_METHOD(Recurrence, "a scanned float filter agrees with float64, and with itself from run to run") {
    f(x, y) = cast<float>(in(x, y));
    f(r, y) = 0.9f * f(r - 1, y) + 0.1f * f(r, y);
    CAPTURE(spread_each_way());
    length.set(4099);
    const Buffer<float> first = f.realize({4099, 3}, target), second = f.realize({4099, 3}, target);
    const Buffer<int> samples = in;
    double expected = 0;
    int wrong = 0;
    first.for_each_element([&](int i, int j) {
        expected = i == 0 ? samples(i, j) : double{0.9f} * expected + double{0.1f} * samples(i, j);
        wrong += std::abs(first(i, j) - expected) < 1e-3 ? 0 : 1;
    });
    CHECK(wrong == 0);
    CHECK(std::memcmp(first.data(), second.data(), first.size_in_bytes()) == 0);
}

TEST_CASE_METHOD(Recurrence, "a scan down columns has threads or vectors across them") {
    target = each_target();
    const Buffer<> tall = noise(UInt(16), {{0, 21}, {0, 300}});
    Func g("g");
    f(x, y) = tall(x, y);
    f(x, r) = f(x, r - 1) * 3 + f(x, r);
    g(x, y) = f(x, y) + 1;
    Stage scan = f.compute_root().update().scan().split(x, xo, xi, 8).split(r, outer, step, 4);
    if (target.has_gpu_feature()) {
        scan.split(outer, outer, thread, 5).reorder(step, xi, thread, outer, xo).gpu_threads(xi, thread).gpu_blocks(xo);
        if (GENERATE(false, true)) scan.gpu_blocks(outer);
    } else {
        scan.reorder(xi, step, outer, xo).vectorize(xi).parallel(outer);
    }
    verify(g, target, {{0, 21}, {0, 300}});
}

TEST_CASE_METHOD(Recurrence, "blocks of a scan that have no points do not keep the rest waiting") {
    const RDom late(30, 9);
    f(x, y) = in(x, y);
    f(late, y) += f(late - 1, y);
    f.update().scan().split(late, outer, thread, 2).gpu_threads(thread).gpu_blocks(outer, y);
    verify(f, each_gpu_target(), {{0, 40}, {0, 3}});
}

TEST_CASE_METHOD(Recurrence, "a block scans a row in shared memory for the rest of its kernel") {
    const RDom within(1, 99);
    Func g("g");
    f(x, y) = in(x, y);
    f(within, y) = max(f(within - 1, y), f(within, y));
    g(x, y) = f(99 - x, y) - f(x, y);
    g.bound(x, 0, 100).gpu_blocks(y).gpu_threads(x);
    f.compute_at(g, y).gpu_threads(x).update().scan().gpu_threads(within);
    const Verified fused_run = verify(g, each_gpu_target(), {{0, 100}, {0, 3}});
    CHECK(find_all<ir::Launch>(fused_run.module()).size() == 1);
    check_shuffles(fused_run, 1024);
}

TEST_CASE_METHOD(Recurrence, "what is no first-order associative recurrence is refused") {
    f(x, y) = in(x, y);
    std::string cause;
    SECTION("second order") {
        f(r, y) = f(r - 1, y) + f(max(r - 2, 0), y);
        cause = "one step back";
    }
    SECTION("not associative") {
        f(r, y) = f(r - 1, y) / 2 + in(r, y);
        cause = "associative";
    }
    SECTION("a reduction") {
        f(0, y) += in(r, y);
        cause = "needs no scan()";
    }
    SECTION("a predicate") {
        r.where(in(r, y) > 0);
        f(r, y) += f(r - 1, y);
        cause = "where()";
    }
    require_error(ErrorKind::Schedule, {"cannot be a scan", cause, "f(r - 1) op g(r)"}, [&] {
        spread_by(Way::Vector, host());
        run();
    });
}

TEST_CASE_METHOD(Recurrence, "a recurrence that runs side by side without scan() is told of it") {
    f(x, y) = in(x, y);
    f(r, y) += f(r - 1, y);
    require_error(ErrorKind::Schedule, {"scan()"}, [&] {
        f.update().vectorize(r, 8);
        run();
    });
}

TEST_CASE_METHOD(Recurrence, "loops that a scan cannot have are refused") {
    f(x, y) = in(x, y);
    f(r, y) += f(r - 1, y);
    Stage scan = f.update().scan().split(r, outer, step, 8);
    SECTION("inner tasks") {
        scan.parallel(step);
        require_error(ErrorKind::Schedule, {"not the outermost part"}, [&] { run(); });
    }
    SECTION("parts out of order") {
        scan.split(step, step, element, 4).vectorize(element).reorder(outer, step);
        require_error(ErrorKind::Schedule, {"step is outside outer"}, [&] { run(); });
    }
}

} // namespace
} // namespace heddle::test
