// Producers staged in shared memory, and the barriers around them.
#include "arith/build.h"
#include "correctness/checks.h"
#include "driver/inspect.h"

namespace heddle::test {
namespace {

struct Blur {
    Buffer<> in = noise(Int(32), {{-1, 40}, {-1, 20}});
    Func rows{"rows"}, f{"f"};

    Blur() {
        rows(x, y) = in(x - 1, y) + in(x + 1, y);
        f(x, y) = rows(x, y - 1) + rows(x + 1, y + 1);
        f.gpu_tile(x, y, xo, yo, xi, yi, 8, 4);
    }
};

/// `stmt` with every statement for which `replace` gives something replaced by that.
ir::Stmt edited(const ir::Stmt &stmt, const std::function<std::optional<ir::Stmt>(const ir::Stmt &)> &replace) {
    if (!stmt) return stmt;
    if (const std::optional<ir::Stmt> replacement = replace(stmt)) return *replacement;
    return ir::map_children(stmt, [&](const ir::Stmt &child) { return edited(child, replace); });
}

TEST_CASE_METHOD(Blur, "a producer at the block level is in shared memory, behind one barrier") {
    const Target target = each_gpu_target();
    rows.compute_at(f, xo).gpu_threads(x, y);
    const Verified run = verify(f, target, {{0, 32}, {0, 12}});
    const ir::Module module = run.module();
    CHECK(memory_of(module, "rows") == ir::Memory::Shared);
    CHECK(find_all<ir::Barrier>(module).size() == 1);
    CHECK(has_match(run.ptx(), "st\\.shared"));
    CHECK(has_match(run.ptx(), "bar(rier)?\\.sync"));

    const Execution execution = run.execution();
    REQUIRE(execution.launches.size() == 1);
    CHECK(execution.launches[0].threads == std::array<int64_t, 3>{9, 6, 1});
    CHECK(execution.launches[0].shared_bytes >= 9 * 6 * 4);
    CHECK(execution["rows"].stores == 12 * 9 * 6);
    CHECK(execution["f"].stores == 32 * 12);
    for (const int size : {1, 5, 9, 17}) verify(f, target, {{0, size}, {0, size}});
}

TEST_CASE_METHOD(Blur, "a stage that lacks a thread axis stores each point once") {
    const Target target = each_gpu_target();
    rows.compute_at(f, xo);
    if (GENERATE(false, true)) rows.gpu_threads(x);
    CHECK(verify(f, target, {{0, 16}, {0, 4}}).execution()["rows"].stores == 2 * 9 * 6);
}

TEST_CASE_METHOD(Blur, "a producer in a thread is private, and needs no barrier") {
    const Target target = each_gpu_target();
    rows.compute_at(f, xi).unroll(x).unroll(y);
    const Verified run = verify(f, target, {{0, 17}, {0, 9}});
    const ir::Module module = run.module();
    CHECK(memory_of(module, "rows") == ir::Memory::Stack);
    CHECK(find_all<ir::Barrier>(module).empty());
    CHECK_FALSE(has_match(run.ptx(), "(ld|st)\\.(local|shared)"));
}

TEST_CASE("a chain of stages, with updates and mixed types, shares one kernel") {
    const Target target = each_gpu_target();
    const RDom r(1, 5);
    Func bytes("bytes"), sums("sums"), f("f");
    bytes(x, y) = cast<uint8_t>(x * 7 + y * 13);
    sums(x, y) = cast<uint64_t>(bytes(y, x));
    sums(r, y) += sums(r - 1, y);
    f(x, y) = sums(x % 6, y) + sums(5, y + 1);
    f.gpu_tile(x, y, xo, yo, xi, yi, 6, 3);
    bytes.compute_at(f, xo).gpu_threads(x, y);
    sums.compute_at(f, xo).gpu_threads(x, y).update().gpu_threads(y);
    const Verified run = verify(f, target, {{0, 13}, {0, 7}});
    CHECK(run.execution().launches.size() == 1);
    CHECK(find_all<ir::Barrier>(run.module()).size() == 3);
}

TEST_CASE("a tile that is staged in a loop has a barrier on the loop's back edge too") {
    const Target target = each_gpu_target();
    const Buffer<> a = noise(Int(16), {{0, 10}, {0, 9}});
    const Buffer<> b = noise(Int(16), {{0, 9}, {0, 10}});
    const RDom r(0, 10);
    const RVar outer("outer"), inner("inner");
    Func left("left"), right("right"), product("product");
    left(x, y) = a(x, y);
    right(x, y) = b(x, y);
    product(x, y) += left(r, y) * right(x, r);
    product.gpu_tile(x, y, xi, yi, 4, 4);
    product.update().gpu_tile(x, y, xo, yo, xi, yi, 4, 4).split(r, outer, inner, 4).reorder(inner, xi, yi, outer);
    left.compute_at(product, outer).gpu_threads(x, y);
    right.compute_at(product, outer).gpu_threads(x, y);
    CHECK(find_all<ir::Barrier>(verify(product, target, {{0, 9}, {0, 9}}).module()).size() >= 2);
}

TEST_CASE("a window slides in shared memory") {
    const Target target = each_gpu_target();
    Func g("g"), f("f");
    g(x, y) = x * y + x;
    f(x, y) = g(x - 1, y - 1) + g(x + 1, y + 1);
    f.tile(x, y, xo, yo, xi, yi, 8, 6).gpu_blocks(xo, yo).gpu_threads(xi);
    g.store_at(f, xo).compute_at(f, yi).gpu_threads(x);
    CHECK(verify(f, target, {{0, 16}, {0, 6}}).execution()["g"].stores == 2 * 10 * 8);
    verify(f, target, {{0, 11}, {0, 7}});
}

TEST_CASE_METHOD(Blur, "the emulator catches a barrier that is removed") {
    rows.compute_at(f, xo).gpu_threads(x, y);
    ir::Module module = driver::lowered_module(f, emulator());
    const Buffer<int> out(16, 8);
    driver::run_module(module, f, emulator(), out);
    module.body = edited(module.body, [](const ir::Stmt &stmt) {
        return ir::as<ir::Barrier>(stmt) != nullptr ? std::optional(ir::Stmt()) : std::nullopt;
    });
    require_error(ErrorKind::Device, {"rows"}, [&] { driver::run_module(module, f, emulator(), out); });
}

TEST_CASE_METHOD(Blur, "the emulator catches a region that is too small") {
    rows.compute_at(f, xo).gpu_threads(x);
    ir::Module module = driver::lowered_module(f, emulator());
    module.body = edited(module.body, [&](const ir::Stmt &stmt) -> std::optional<ir::Stmt> {
        const auto *loop = ir::as<ir::For>(stmt);
        if (loop == nullptr) return std::nullopt;
        return ir::make(ir::For{loop->counter, loop->begin, loop->end - 1, loop->kind, loop->body});
    });
    const Buffer<int> out(16, 8);
    require_error(ErrorKind::Device, {}, [&] { driver::run_module(module, f, emulator(), out); });
}

} // namespace
} // namespace heddle::test
