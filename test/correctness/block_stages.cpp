// Stages of one kernel that use different numbers of its threads.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("statements outside the thread loops run once for each block") {
    const Target target = each_gpu_target();
    const RDom r(0, 3);
    Func ends("ends"), wide("wide"), last("last"), f("f");
    ends(x, y) = x + y;
    ends(0, y) += r + 1;
    wide(x, y) = x + ends(0, y);
    last(y) = ends(1, y);
    last(y) += wide(1023 - r, y);
    f(x, y) = wide(x, y) + last(y);
    f.bound(x, 0, 1024).gpu_blocks(y).gpu_threads(x);
    ends.compute_at(f, y);
    wide.compute_at(f, y).gpu_threads(x);
    last.compute_at(f, y);
    const Execution execution = verify(f, target, {{0, 1024}, {0, 2}}).execution();
    CHECK(execution.launches.size() == 1);
    CHECK(execution["ends"].stores == 2 * (2 + 3));
    CHECK(execution["last"].stores <= 2 * (1 + 3));
}

TEST_CASE("an output with no thread loop is updated once, beside a producer that has one") {
    const Target target = each_gpu_target();
    const RDom r(0, 40);
    Func wide("wide"), f("f");
    wide(x, y) = x * y + 1;
    f(y) = y;
    f(y) += wide(r, y);
    f.update().gpu_blocks(y);
    wide.compute_at(f, y).gpu_threads(x);
    CHECK(verify(f, target, {{0, 3}}).execution().launches.at(0).threads[0] == 40);
}

TEST_CASE("a stage whose only use folds away does not race with its own next turn") {
    const Target target = each_gpu_target();
    const RDom r(0, 1, 0, 3);
    Func unused("unused"), kept("kept"), f("f");
    unused(x) = x * x;
    kept(x) = 1;
    kept(unused(r.y) % 3) += r.x;
    f(x, y) = kept(x) + y;
    f.split(y, y, yi, 2).gpu_blocks(y).gpu_threads(x).bound(x, 0, 8);
    unused.compute_at(f, yi).split(x, x, xi, 2).gpu_threads(x);
    CHECK(verify(f, target, {{0, 8}, {0, 4}}).execution().launches.size() == 1);
}

TEST_CASE("a block is as large as its largest stage on each axis") {
    const Target target = each_gpu_target();
    Func flat("flat"), tall("tall"), f("f");
    flat(x, y, z) = x - y * z;
    tall(x, y, z) = flat(x * 10, y / 4, z) + flat(x * 10 + 9, y / 4, z);
    f(x, y, z) = tall(x / 2, y * 4, z) - tall(x / 2, y * 4 + 3, z);
    f.bound(x, 0, 8).bound(y, 0, 3).gpu_blocks(z).gpu_threads(x, y);
    flat.compute_at(f, z).gpu_threads(x, y);
    tall.compute_at(f, z).gpu_threads(x, y);
    const Execution execution = verify(f, target, {{0, 8}, {0, 3}, {0, 2}}).execution();
    CHECK(execution.launches.at(0).threads == std::array<int64_t, 3>{40, 12, 1});
    CHECK(execution["flat"].stores == 2 * 40 * 3);
    CHECK(execution["tall"].stores == 2 * 4 * 12);
    CHECK(execution["f"].stores == 2 * 8 * 3);
}

/// Sums each plane of an array: first down its columns, and then across them.
struct Planes {
    Buffer<> in = noise(Int(32), {{0, 64}, {0, 24}, {0, 2}});
    RDom rows{0, 24}, across{0, 64};
    Func columns{"columns"}, total{"total"};

    Planes() {
        columns(x, z) += in(x, rows, z);
        total(z) += columns(across, z);
        total.gpu_blocks(z).update().gpu_blocks(z);
    }
};

TEST_CASE_METHOD(Planes, "columns are summed in shared memory, and then added up") {
    const Target target = each_gpu_target();
    columns.compute_at(total, z).gpu_threads(x).update().gpu_threads(x);
    if (GENERATE(false, true)) columns.update().reorder(x, rows);
    if (GENERATE(false, true)) total.update().atomic().gpu_threads(across);
    const Verified run = verify(total, target, {{0, 2}});
    CHECK(memory_of(run.module(), "columns") == ir::Memory::Shared);
    CHECK(run.execution().launches.at(1).threads[0] == 64);
}

TEST_CASE_METHOD(Planes, "columns are summed in each thread's own memory, and then added up") {
    const Target target = each_gpu_target();
    if (GENERATE(false, true)) total.update().atomic();
    total.update().gpu_threads(across);
    columns.compute_at(total, across);
    const Verified run = verify(total, target, {{0, 2}});
    CHECK(memory_of(run.module(), "columns") != ir::Memory::Shared);
    CHECK_FALSE(has_match(run.ptx(), "\\.local"));
}

} // namespace
} // namespace heddle::test
