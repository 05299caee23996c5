// Funcs whose elements stay in the registers of the threads that compute them.
#include "correctness/kernel_checks.h"

namespace heddle::test {
namespace {

TEST_CASE("a matrix product keeps its accumulator in registers across a loop that stages tiles") {
    const Target target = each_gpu_target();
    const TailStrategy tail = GENERATE(TailStrategy::Auto, TailStrategy::GuardWithIf);
    ImageParam a(Int(16), 2, "a"), b(Int(16), 2, "b");
    const RDom k(0, a.width());
    const RVar step("step"), inner("inner");
    const Var column("column"), row("row");
    Func left("left"), right("right"), sums("sums"), product("product");
    left(x, y) = a(x, y);
    right(x, y) = b(x, y);
    sums(x, y) += left(k, y) * right(x, k);
    product(x, y) = sums(x, y);

    product.tile(x, y, xo, yo, x, y, 16, 8, tail).gpu_blocks(xo, yo);
    sums.compute_at(product, xo).store_in(MemoryType::Register);
    for (Stage stage : {Stage(product), Stage(sums), sums.update()})
        stage.tile(x, y, column, row, 4, 2, tail).unroll(column).unroll(row).gpu_threads(x, y);
    sums.update().split(k, step, inner, 4).reorder(column, row, inner, x, y, step);
    for (Func tile : {left, right}) tile.compute_at(sums, step).tile(x, y, xi, yi, 4, 4, tail).gpu_threads(xi, yi);

    for (const auto &[width, height, depth] : {std::array{32, 16, 8}, {19, 11, 7}, {3, 1, 1}, {16, 8, 0}}) {
        CAPTURE(width, height, depth);
        a.set(noise(Int(16), {{0, depth}, {0, height}}));
        b.set(noise(Int(16), {{0, width}, {0, depth}}));
        const Verified run = verify(product, target, {{0, width}, {0, height}});
        const ir::Module module = run.module();
        CHECK(find_all<ir::Launch>(module).size() == 1);
        CHECK(memory_of(module, "sums") == ir::Memory::Stack);
        CHECK(shared_bytes(run) == (4 * 8 + 16 * 4) * 2);
        const std::string ptx = run.ptx();
        CHECK_FALSE(contains(ptx, ".local"));
        CHECK_FALSE(contains(ptx, "shfl"));
    }
}

struct Striped {
    Target target = each_gpu_target();
    Buffer<> in = noise(Int(32), {{0, 80}, {0, 12}});
    Func held{"held"}, f{"f"};

    void read_neighbours() {
        f(x, y) = held(x, y) - 2 * held(x + 1, y + 1);
        f.gpu_tile(x, y, xo, yo, xi, yi, 15, 2).gpu_lanes(xi);
        held.compute_at(f, yi);
    }
    void compile() { f.compile_jit(target); }
};

TEST_CASE_METHOD(Striped, "a stage without lanes stores each register in the lane that owns it") {
    const RDom r(0, 3);
    held(x, y) = in(x, y);
    held(x, y) = held(x, y) * 2 + in(x + r, y);
    read_neighbours();
    if (GENERATE(true, false))
        held.gpu_lanes(x);
    else
        held.update().gpu_lanes(x);
    check_shuffles(verify(f, target, {{0, 20}, {0, 3}}));
}

TEST_CASE_METHOD(Striped, "registers that an update lays out keep their values when its domain is empty") {
    Param<int> count("count");
    const RDom r(0, count);
    held(x, y) = in(x, y);
    held(x, y) += in(x + r, y);
    read_neighbours();
    held.update().gpu_lanes(x);
    for (const int value : {2, 0}) {
        count.set(value);
        check_shuffles(verify(f, target, {{3, 20}, {1, 3}}));
    }
}

TEST_CASE_METHOD(Striped, "a Var that is fused with an RVar keeps a register for each of its points") {
    const RDom r(0, 3);
    held(x, y) = in(x, y);
    held(x, y) += in(x + r, y);
    read_neighbours();
    held.update().reorder(x, r, y).fuse(r, y, RVar("both")).gpu_lanes(x);
    verify(f, target, {{0, 20}, {0, 3}});
}

TEST_CASE_METHOD(Striped, "a thread's own registers may be indexed by data") {
    const RDom r(0, 9);
    held(z, x) = 0;
    held(in(x, r) & 3, x) += 1;
    f(x) = held(in(x, 10) & 3, x);
    f.gpu_tile(x, xo, xi, 8);
    held.compute_at(f, xi).store_in(MemoryType::Register);
    CHECK_FALSE(contains(verify(f, target, {{0, 19}}).ptx(), ".local"));
}

TEST_CASE_METHOD(Striped, "a store to a register that another lane owns is refused") {
    held(x, y) = in(x, y);
    held(x, y) += 1;
    read_neighbours();
    held.gpu_lanes(x).update().unroll(x, 2).gpu_lanes(x);
    require_error(ErrorKind::Schedule, {held.name(), "another thread owns", "GPUShared"}, [&] { compile(); });
    held.store_in(MemoryType::GPUShared);
    CHECK(memory_of(verify(f, target, {{0, 20}, {0, 3}}).module(), "held") == ir::Memory::Shared);
}

TEST_CASE_METHOD(Striped, "a scan over lanes needs shared memory") {
    const RDom r(1, 15);
    held(x, y) = in(x, y);
    held(r, y) += held(r - 1, y);
    read_neighbours();
    f.bound(x, 0, 15);
    held.gpu_lanes(x);
    CHECK(memory_of(verify(f, target, {{0, 15}, {0, 3}}).module(), "held") == ir::Memory::Shared);
    held.store_in(MemoryType::Register);
    require_error(ErrorKind::Schedule, {held.name(), "registers", "store_in"}, [&] { compile(); });
}

TEST_CASE_METHOD(Striped, "a read of another warp's registers is refused") {
    held(x) = in(x, 0);
    f(x) = held(x) + held(x + 1);
    f.gpu_tile(x, xo, xi, 63);
    held.compute_at(f, xo).gpu_threads(x).store_in(MemoryType::Register);
    require_error(ErrorKind::Schedule, {held.name(), f.name(), "warp", "GPUShared"}, [&] { compile(); });
}

} // namespace
} // namespace heddle::test
