// gpu_single_thread.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

void require_single_threads(const Execution &execution, size_t launches) {
    CHECK(execution.launches.size() == launches);
    for (const LaunchShape &launch : execution.launches) {
        CHECK(launch.blocks == std::array<int64_t, 3>{1, 1, 1});
        CHECK(launch.threads == std::array<int64_t, 3>{1, 1, 1});
    }
}

TEST_CASE("one GPU thread sums an array in order") {
    const Target target = each_gpu_target();
    const Buffer<> in = noise(Float(32), {{0, 1024}});
    const RDom r(0, 1024);
    Func total("total");
    total() = 0.0f;
    total() += in(r);
    total.gpu_single_thread().update().gpu_single_thread();
    require_single_threads(verify(total, target, {}).execution(), 2);
}

TEST_CASE("one GPU thread widens an array of 16-bit floats") {
    const Target target = each_gpu_target();
    const Type type = GENERATE(Float(16), BFloat(16));
    Func f("f");
    f(x) = cast<float>(noise(type, {{0, 5}})(x));
    f.gpu_single_thread();
    const Execution execution = verify(f, target, {{0, 5}}).execution();
    require_single_threads(execution, 1);
    CHECK(execution["f"].device_stores == 5);
}

TEST_CASE("a scan in one GPU thread stays on the device between wide kernels") {
    const Target target = each_gpu_target();
    const RDom r(1, 99);
    Func scan("scan"), f("f");
    scan(x) = x * x % 17;
    scan(r) += scan(r - 1);
    f(x) = scan(x) - scan(99 - x);
    scan.compute_root().gpu_tile(x, xi, 32).update().gpu_single_thread();
    f.gpu_tile(x, xi, 32);
    const Verified run = verify(f, target, {{0, 100}});
    CHECK(memory_of(run.module(), "scan") == ir::Memory::Device);
    CHECK(run.execution().launches.at(1).threads[0] == 1);
}

} // namespace
} // namespace heddle::test
