// Rings in shared memory, which are filled ahead of their use.
#include "correctness/kernel_checks.h"

namespace heddle::test {
namespace {

struct Staged {
    Target target = each_gpu_target();
    Buffer<> in = noise(Int(32), {{0, 64}, {0, 200}});
    Param<int> depth{"depth", 200};
    RDom k{0, depth, "k"};
    RVar ko{"ko"}, ki{"ki"};
    Func tile{"tile"}, sums{"sums"}, f{"f"};

    /// Each thread reads what others copied.
    void sum_columns(int stages) {
        sums(x) += tile(63 - x, k) * (k % 5);
        f(x) = sums(x);
        f.gpu_tile(x, xo, x, 32, TailStrategy::GuardWithIf);
        sums.compute_at(f, xo).store_in(MemoryType::Register).gpu_threads(x);
        sums.update().split(k, ko, ki, 8).reorder(ki, x, ko).gpu_threads(x);
        tile.compute_at(sums, ko).hoist_storage(f, xo).ring_buffer(stages).gpu_threads(x);
    }
};

TEST_CASE_METHOD(Staged, "a ring in shared memory is filled by asynchronous copies, with one barrier a step") {
    const int stages = GENERATE(2, 3, 5);
    tile(x, y) = in(x, y);
    sum_columns(stages);
    for (const int rows : {0, 1, 8, 9, 31}) {
        CAPTURE(stages, rows);
        depth.set(rows);
        verify(f, target, {{1, 45}});
    }
    depth.set(200);
    const Verified run = verify(f, target, {{0, 64}});
    CHECK(contains(run.ptx(), "cp.async.ca"));
    CHECK(contains(run.ptx(), ("cp.async.wait_group " + std::to_string(stages - 2)).c_str()));
    CHECK(shared_bytes(run) == stages * 32 * 8 * 4);
    // Each copy of the loop's body waits once, and each copy of the loop has one more barrier before it.
    const ir::Module module = run.module();
    CHECK(find_all<ir::Barrier>(module).size() <= find_all<ir::Await>(module).size() / 2 + 1);
}

TEST_CASE_METHOD(Staged, "a ring runs ahead by plain stores where it computes, or the device is old") {
    const bool is_old = GENERATE(false, true);
    if (is_old) target = target.with_feature(Target::CUDACapability75);
    tile(x, y) = is_old ? in(x, y) : in(x, y) * 3 + y;
    sum_columns(3);
    const Verified run = verify(f, target, {{0, 64}});
    CHECK_FALSE(contains(run.ptx(), "cp.async.ca"));
    CHECK(shared_bytes(run) == 3 * 32 * 8 * 4);
}

TEST_CASE_METHOD(Staged, "a ring that cannot run ahead says why") {
    Func source("source");
    source(x, y) = in(x, y) + 1;
    tile(x, y) = source(x, y);
    sum_columns(2);
    source.compute_at(sums, ko).gpu_threads(x);
    const ir::Module module = verify(f, target, {{0, 64}}).module();
    REQUIRE(module.warnings.size() == 1);
    CHECK(has_match(module.warnings[0], "ring of tile.* reads source"));
}

} // namespace
} // namespace heddle::test
