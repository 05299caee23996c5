// Reductions whose RVars are bound to lanes, threads and blocks.
#include "correctness/kernel_checks.h"

namespace heddle::test {
namespace {

enum class Across { Lanes, Threads, Blocks, BlocksAndThreads };

struct Rows {
    Target target = each_gpu_target();
    Buffer<> in = noise(Int(32), {{0, 1100}, {0, 7}});
    RVar step{"step"}, thread{"thread"}, block{"block"};
    Func total{"total"}, f{"f"};

    /// Three rows to a block, except where blocks share a row.
    void reduce(const RVar &r, Across across) {
        Stage update = total.update();
        switch (across) {
        case Across::Lanes:
            update.split(r, step, thread, 16).reorder(step, thread).gpu_tile(y, yi, 3).gpu_lanes(thread);
            break;
        case Across::Threads:
            update.split(r, step, thread, 40).reorder(step, thread).gpu_tile(y, yi, 3).gpu_threads(thread);
            break;
        case Across::Blocks: update.split(r, block, step, 16).gpu_blocks(block, y); break;
        case Across::BlocksAndThreads:
            update.split(r, block, thread, 40).gpu_blocks(block, y).gpu_threads(thread);
            break;
        }
    }
};

Across each_way() {
    return GENERATE(Across::Lanes, Across::Threads, Across::Blocks, Across::BlocksAndThreads);
}

TEST_CASE_METHOD(Rows, "a sum over any number of threads is shuffles and one small shared array") {
    const int threads = GENERATE(2, 11, 32, 33, 96, 1000, 1024);
    CAPTURE(threads);
    const RDom r(3, threads);
    total(y) = y;
    total(y) += in(r, y);
    total.update().gpu_blocks(y).gpu_threads(r);
    const Verified run = verify(total, target, {{0, 2}});
    check_shuffles(run, threads <= 32 ? 0 : 32 * 4);
    CHECK(find_all<ir::Barrier>(run.module()).size() == (threads <= 32 ? 0 : 1));
    CHECK(find_all<ir::AtomicUpdate>(run.module()).empty());
}

TEST_CASE_METHOD(Rows, "every operation reduces across lanes, threads and blocks, as one tuple") {
    const RDom r(0, 101);
    const Expr value = in(r, y), bits = cast<uint16_t>(1) << cast<uint16_t>(value % 200);
    total(y) = {cast<int64_t>(5),   cast<uint8_t>(3),  cast<int16_t>(2000), -5000.0f,
                cast<uint16_t>(-1), cast<uint16_t>(0), cast<bool>(1),       cast<bool>(0)};
    total(y) = {total(y)[0] + (cast<int64_t>(value) << 30),
                total(y)[1] * cast<uint8_t>(value | 1),
                min(total(y)[2], cast<int16_t>(value + 1001)),
                max(total(y)[3], cast<float>(value - 1001)),
                total(y)[4] & ~bits,
                total(y)[5] | bits,
                total(y)[6] && value < 985,
                total(y)[7] || value > 985};
    reduce(r, each_way());
    check_shuffles(verify(total, target, {{0, 7}}), 1024);
}

TEST_CASE_METHOD(Rows, "idle lanes do not disturb the maximum of negative values") {
    const Type type = GENERATE(Int(8), Int(64), Float(32));
    const RDom r(0, 11);
    total(y) = cast(type, -120);
    total(y) = max(total(y), cast(type, in(r, y) % 100 - 110));
    total.update().gpu_blocks(y).gpu_lanes(r);
    check_shuffles(verify(total, target, {{0, 3}}));
}

TEST_CASE_METHOD(Rows, "a sum over several axes of threads") {
    const auto [width, height, depth] = GENERATE(std::array{26, 16, 1}, std::array{3, 6, 5}, std::array{33, 31, 1});
    CAPTURE(width, height, depth);
    const RDom r(0, width, 0, height, 0, depth);
    total(y) += in(r.x + width * (r.y + height * r.z), y);
    total.update().gpu_blocks(y).gpu_threads(r.x, r.y, r.z);
    CHECK(shared_bytes(verify(total, target, {{0, 2}})) > 0);
}

TEST_CASE_METHOD(Rows, "columns are summed by the threads of an outer axis") {
    const int columns = GENERATE(3, 32);
    const RDom r(0, 7);
    total(x) += in(x, r);
    total.update().split(x, xo, xi, 2 * columns).split(xi, xi, z, 2).reorder(z, xi, r, xo).vectorize(z);
    total.update().gpu_blocks(xo).gpu_threads(xi, r);
    CHECK(verify(total, target, {{0, 71}}).execution()["total"].device_stores == 71);
}

TEST_CASE_METHOD(Rows, "argmin and argmax keep the first of equal values across lanes, threads and blocks") {
    const RDom r(2, 150);
    const Expr value = cast<float>(in(r, y) % 9);
    const Tuple best = GENERATE(true, false) ? argmin(value, total) : argmax(value, total);
    f(y) = best;
    total.compute_root();
    reduce(r, each_way());
    check_shuffles(verify(f, target, {{0, 7}}), 256);
}

TEST_CASE_METHOD(Rows, "an argmax over two axes of threads keeps the first, and its start if nothing beats it") {
    const RDom r(0, 12, 0, 5);
    const Expr value = in(r.x + 12 * r.y, y) % 6;
    total(y) = {-1, -1, y};
    total(y) = select(value > total(y)[2], Tuple(r.x, r.y, value), total(y));
    total.update().reorder(r.y, r.x).gpu_blocks(y).gpu_threads(r.y, r.x);
    check_shuffles(verify(total, target, {{0, 7}}), 256);
}

TEST_CASE_METHOD(Rows, "a reduction across threads has any length at run time") {
    Param<int> length("length");
    const RDom r(0, length);
    total(y) = 7;
    total(y) += in(r, y);
    reduce(r, each_way());
    for (const int value : {0, 1, 41, 333}) {
        CAPTURE(value);
        length.set(value);
        verify(total, target, {{0, 4}});
    }
}

TEST_CASE_METHOD(Rows, "a predicate leaves threads out of a reduction, or all of them") {
    RDom r(0, 90);
    r.where(r < 20 * y && in(r, y) > 0);
    total(y) = -0.0f;
    total(y) += cast<float>(in(r, y));
    reduce(r, each_way());
    verify(total, target, {{0, 7}});
}

TEST_CASE_METHOD(Rows, "a predicate on a block's RVar and a pure Var leaves no partial result unwritten") {
    RDom r(0, 5, 0, 6);
    r.where(r.y < x);
    total(x) += in(r.x + x, r.y);
    total.bound(x, 0, 8).update().reorder(x, r.x, r.y).gpu_blocks(r.y).gpu_threads(x);
    verify(total, target, {{0, 8}});
}

TEST_CASE_METHOD(Rows, "later stages of a kernel use the result of its reductions") {
    const int threads = GENERATE(16, 80);
    const bool in_row = GENERATE(true, false);
    CAPTURE(threads, in_row);
    const RDom r(0, 100);
    Func peak("peak");
    peak(y) = -2000;
    peak(y) = max(peak(y), in(r, y));
    total(y) += peak(y) - in(r, y);
    f(x, y) = (peak(y) - in(x, y)) * 1000 / total(y);
    f.split(x, xo, xi, threads).reorder(xo, xi).gpu_tile(y, yo, yi, 2).gpu_threads(xi);
    for (Func stage : {peak, total}) {
        stage.compute_at(f, in_row ? yi : yo);
        stage.update().split(r, step, thread, threads).reorder(step, thread).gpu_threads(thread);
        if (!in_row) stage.update().gpu_threads(y);
    }
    const Verified run = verify(f, target, {{0, 100}, {0, 5}});
    CHECK(find_all<ir::Launch>(run.module()).size() == 1);
    check_shuffles(run, in_row && threads <= 32 ? 0 : 128);
}

TEST_CASE_METHOD(Rows, "every thread gets the result of a reduction over one point") {
    const RDom r(4, 1);
    total(y) += in(r, y);
    f(x, y) = total(y) + x;
    f.gpu_tile(x, y, xo, yo, xi, yi, 8, 2);
    total.compute_at(f, yi).update().gpu_threads(r);
    verify(f, target, {{0, 8}, {0, 2}});
}

TEST_CASE_METHOD(Rows, "a block reduces one row after another") {
    const RDom r(0, 70);
    total(y) += in(r, y);
    f(x, y) = total(y) - in(x, y);
    f.split(y, yo, yi, 4).split(x, xo, xi, 70).gpu_blocks(yo).gpu_threads(xi);
    total.compute_at(f, yi).update().gpu_threads(r);
    if (GENERATE(false, true)) total.store_in(MemoryType::Register);
    check_shuffles(verify(f, target, {{0, 70}, {0, 7}}), 64);
}

TEST_CASE_METHOD(Rows, "a reduction across threads reads a producer in its lanes") {
    const RDom r(0, 30);
    Func g("g");
    g(x, y) = in(x, y) * 2;
    total(y) += g(r, y) * g(r + 2, y);
    total.update().gpu_tile(y, yo, yi, 2).gpu_lanes(r);
    g.compute_at(total, yi).gpu_lanes(x);
    check_shuffles(verify(total, target, {{0, 5}}));
}

TEST_CASE_METHOD(Rows, "a whole image reduces to one value") {
    const RDom r(0, 1100, 0, 7);
    total() += in(r.x, r.y);
    total.update().split(r.x, step, thread, 64).reorder(step, thread).gpu_blocks(r.y).gpu_threads(thread);
    const bool atomic = GENERATE(false, true);
    if (atomic) total.update().atomic();
    const ir::Module module = verify(total, target, {}).module();
    CHECK(find_all<ir::Launch>(module).size() == (atomic ? 1 : 2));
    CHECK(find_all<ir::AtomicUpdate>(module).empty() != atomic);
}

TEST_CASE_METHOD(Rows, "a sum of floats across threads is the same from run to run") {
    const Buffer<float> values = noise(Float(32), {{0, 1000}, {0, 1}});
    const RDom r(0, 1000);
    total(y) += values(r, y);
    reduce(r, each_way());
    double exact = 0;
    for (int i = 0; i < 1000; i++) exact += values(i, 0);
    const Buffer<float> first = total.realize({1}, target);
    CHECK(first(0) == Approx(exact).margin(0.05));
    for (int i = 0; i < 5; i++) CHECK(Buffer<float>(total.realize({1}, target))(0) == first(0));
}

TEST_CASE_METHOD(Rows, "reductions that cannot run across threads are refused") {
    const auto refuses = [&](std::vector<std::string> words) {
        words.push_back(total.name());
        require_error(ErrorKind::Schedule, words, [&] { total.compile_jit(target); });
    };
    const RDom r(0, 64);
    total(y) = 0;
    SECTION("an update that is not associative") {
        total(y) = total(y) * 2 + in(r, y);
        total.update().gpu_blocks(y).gpu_threads(r);
        refuses({"not associative", "serial"});
    }
    SECTION("a histogram without atomic()") {
        total(in(r, 0) & 7) += 1;
        total.update().gpu_tile(r, block, thread, 32);
        refuses({"race", "rfactor", "atomic()"});
    }
    SECTION("too many threads") {
        const RDom wide(0, 1025);
        total(y) += in(wide, y);
        total.update().gpu_blocks(y).gpu_threads(wide);
        refuses({"threads", "1024", "split"});
    }
    SECTION("a number of threads that is known only at run time") {
        const RDom some(0, Param<int>("length"));
        total(y) += in(some, y);
        total.update().gpu_blocks(y).gpu_threads(some);
        refuses({"constant", "Split"});
    }
}

} // namespace
} // namespace heddle::test
