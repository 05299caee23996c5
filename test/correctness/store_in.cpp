// Where storage goes, and how it is laid out: store_in, align_storage, and the reuse of shared memory.
#include "correctness/kernel_checks.h"

namespace heddle::test {
namespace {

struct Staged {
    Func g{"g"}, f{"f"};

    Staged() {
        g(x, y) = x * x + 5 * y;
        f(x, y) = g(x, y) - g(x + 1, y + 1);
        f.tile(x, y, xo, yo, xi, yi, 8, 4);
    }

    void use_gpu() { f.gpu_blocks(xo, yo).gpu_threads(xi, yi); }
    Verified run(const Target &target) const { return verify(f, target, {{0, 19}, {0, 9}}); }
};

TEST_CASE_METHOD(Staged, "store_in chooses memory on the host") {
    const auto [asked, given] =
        GENERATE(std::pair{MemoryType::Heap, ir::Memory::Heap}, std::pair{MemoryType::Stack, ir::Memory::Stack},
                 std::pair{MemoryType::Register, ir::Memory::Stack});
    g.compute_at(f, xo).store_in(asked);
    CHECK(memory_of(run(host()).module(), "g") == given);
}

TEST_CASE_METHOD(Staged, "store_in chooses memory in a kernel, for a block or for each thread") {
    const Target target = each_gpu_target();
    const auto [asked, given] =
        GENERATE(std::pair{MemoryType::Heap, ir::Memory::Device}, std::pair{MemoryType::GPUShared, ir::Memory::Shared},
                 std::pair{MemoryType::Register, ir::Memory::Stack});
    use_gpu();
    g.store_in(asked).compute_at(f, GENERATE(true, false) ? xo : xi);
    CHECK(memory_of(run(target).module(), "g") == given);
}

TEST_CASE_METHOD(Staged, "a Func's own bounds make it fit on the stack") {
    g.compute_root().bound(x, 0, 20).bound(y, 0, 10).store_in(MemoryType::Stack);
    CHECK(memory_of(run(host()).module(), "g") == ir::Memory::Stack);
}

TEST_CASE_METHOD(Staged, "a size known only at run time goes on the stack if it is small, and else on the heap") {
    g.compute_root().store_in(MemoryType::Stack);
    for (const int side : {5, 300}) {
        const ir::Module module = verify(f, host(), {{0, side}, {0, side}}).module();
        CHECK(find_all<ir::Allocate>(module).at(0).buffer->stack_bytes == 32 << 10);
    }
}

TEST_CASE("the copies of an allocation that unrolling makes share their place on the stack") {
    Param<int> reach("reach", 3);
    const bool is_constant = GENERATE(true, false);
    const int copies = is_constant ? 8 : 300;
    Func g("g"), f("f");
    g(x, y) = x + y;
    f(x, y) = g(x, y) - 2 * g(x + (is_constant ? 400000 : Expr(reach)), y);
    f.split(y, yo, yi, copies).reorder(yi, x).unroll(yi);
    g.compute_at(f, yi).store_in(MemoryType::Stack);
    // The general variant, for the lower image, is compiled with less effort.
    for (const int height : {copies, copies - 1})
        CHECK(verify(f, host(), {{0, 2}, {0, height}}).was_fast() == (height == copies));
}

TEST_CASE("Funcs on the stack count together only where they are alive together") {
    std::vector<Func> tables, stages{lambda(x, 0)};
    for (int i = 0; i < 8; i++) {
        tables.push_back(Func("table" + std::to_string(i)));
        tables[i](x) = x * (i + 1);
        stages.push_back(lambda(x, stages.back()(x) + tables[i](x) + tables[i](x + 400000)));
        tables[i].store_in(MemoryType::Stack);
    }
    Func f = stages.back().bound(x, 0, 4);
    SECTION("one after the other") {
        for (int i = 0; i < 8; i++) tables[i].compute_at(stages[i + 1].compute_root(), x);
        verify(f, host(), {{0, 4}});
    }
    SECTION("three at once, each with its own values") {
        for (int i = 0; i < 8; i++) tables[i].compute_root().store_in(i < 3 ? MemoryType::Stack : MemoryType::Heap);
        verify(f, host(), {{0, 4}});
    }
    SECTION("all at once") {
        for (int i = 0; i < 8; i++) i % 2 ? tables[i].compute_root() : tables[i].compute_at(f, x);
        require_error(ErrorKind::Schedule, {"table", "stack", "6291456"}, [&] { f.compile_jit(host()); });
    }
}

TEST_CASE_METHOD(Staged, "memory that cannot hold a Func is refused") {
    const auto refuses = [&](const Target &target, const char *word) {
        require_error(ErrorKind::Schedule, {g.name(), word}, [&] { f.compile_jit(target); });
    };
    SECTION("shared memory outside a kernel") {
        g.compute_at(f, xo).store_in(MemoryType::GPUShared);
        refuses(host(), "gpu_blocks");
    }
    SECTION("registers, for a size that is not constant") {
        g.compute_root().store_in(MemoryType::Register);
        refuses(host(), "bound()");
    }
    SECTION("the host's stack, for a kernel's input") {
        use_gpu();
        f.bound(x, 0, 16).bound(y, 0, 8);
        g.compute_root().store_in(MemoryType::Stack);
        refuses(emulator(), "kernel");
    }
}

TEST_CASE_METHOD(Staged, "align_storage pads rows, and computes nothing more") {
    const Target target = each_target();
    if (target.has_gpu_feature()) use_gpu();
    g.compute_at(f, xo).align_storage(x, 7);
    const Activity activity = run(target).execution()["g"];
    CHECK(activity.largest_allocation == 14 * 5);
    CHECK(activity.stores == 9 * 9 * 5);
}

TEST_CASE("shared memory is reused between stages of different types") {
    const Target target = each_gpu_target();
    std::vector<Func> stages{lambda(x, y, cast<uint32_t>(x * x + y))};
    for (const Type &type : {UInt(16), UInt(32), UInt(8), UInt(32)})
        stages.push_back(lambda(x, y, cast(type, stages.back()(63 - x, y) * 3 + 1)));
    Func f("f");
    f(x, y) = stages.back()(63 - x, y);
    f.bound(x, 0, 64).split(y, yo, yi, 3).gpu_blocks(yo).gpu_threads(x);
    for (Func &stage : stages) stage.compute_at(f, yi).gpu_threads(x);
    const int64_t bytes = shared_bytes(verify(f, target, {{0, 64}, {0, 7}}));
    CHECK(bytes >= 64 * (4 + 2));
    CHECK(bytes <= 64 * (4 + 4));
}

TEST_CASE("the limit on shared memory is that of the target's capability") {
    Func g("g"), f("f");
    g(x) = x;
    f(x) = g(x) + g(x + 20000);
    f.gpu_tile(x, xo, xi, 32);
    g.compute_at(f, xo).split(x, x, xi, 32).gpu_threads(xi);
    CHECK(shared_bytes(verify(f, emulator(), {{0, 32}})) == 20032 * 4);
    require_error(ErrorKind::Schedule, {g.name(), "80128", "65536", "smaller tile"},
                  [&] { f.compile_jit(Target("host-cuda-emulate-cuda_capability_75")); });
}

} // namespace
} // namespace heddle::test
