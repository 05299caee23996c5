// What only a GPU has: shared memory, shuffles, wide accesses, launch limits and libdevice.
#include "harness.h"
#include "support/catch.h"

#include <llvm/Config/llvm-config.h>

namespace heddle::test {

using ir::Expr;

TEST_CASE("threads exchange values through shared memory") {
    const Place place = GENERATE(from_range(gpus()));
    Program p;
    Array &in = p.input(f32, 128).fill([](int64_t i) { return i; });
    Array &out = p.output(f32, 128);
    ir::Buffer *tile = p.module.arena->new_buffer("tile", f32, ir::Memory::Shared);
    tile->shared_offset = p.index(16);
    auto reverse = [&](Expr block, Expr thread) {
        return ir::make(ir::Allocate{
            tile,
            {p.index(64)},
            ir::block({ir::make(ir::Store{{{tile, thread, in(block * 64 + thread)}}}), ir::make(ir::Barrier{}),
                       out.store(block * 64 + thread, ir::load(tile, 63 - thread))})});
    };
    const ir::Stmt body = p.launch(p.index(2), 64, reverse, 16 + 64 * 4);
    REQUIRE(p.run(place, body) == HEDDLE_OK);
    for (int i = 0; i < 128; i++) CHECK(out.number(i) == (i ^ 63));
    const std::string ptx = p.ptx(body, 50);
    CHECK(occurrences(ptx, ".reqntid 64, 1, 1") == 1);
    CHECK(occurrences(ptx, "ld.global.nc") == 1);
    CHECK(occurrences(ptx, "st.shared") == 1);
    CHECK(occurrences(ptx, ".version 6.0") == 1);
}

TEST_CASE("shuffles move values of any width, packed into words") {
    const Place place = GENERATE(from_range(gpus()));
    const auto [type, lanes, words] = GENERATE(table<ir::Type, int, int>(
        {{ir::bool_type, 1, 1}, {u8, 1, 1}, {u8, 7, 2}, {f16, 2, 1}, {f32, 3, 3}, {i64, 1, 2}, {f64, 2, 4}}));
    Program p;
    Array &in = p.input(type, 32 * lanes).fill([](int64_t i) { return i; });
    Array &out = p.output(type, 32 * lanes);
    const ir::Stmt body = p.launch(p.index(1), 32, [&, lanes = lanes](Expr, Expr thread) {
        return p.vector(lanes, [&](Expr lane) {
            return out.store(thread * lanes + lane, ir::shuffle(in(thread * lanes + lane), thread - 3, 8));
        });
    });
    REQUIRE(p.run(place, body) == HEDDLE_OK);
    for (int i = 0; i < out.count; i++) {
        const int source = i / lanes / 8 * 8 + (i / lanes + 5) % 8;
        CHECK(out.number(i) == in.number(source * lanes + i % lanes));
    }
    CHECK(occurrences(p.ptx(body), "shfl.sync.idx") == words);
}

TEST_CASE("a kernel's accesses are as wide as their proved alignment") {
    const Place place = GENERATE(from_range(gpus()));
    const auto [type, alignment, loads] =
        GENERATE(table<ir::Type, int, int>({{f32, 16, 2}, {f32, 4, 8}, {f16, 16, 1}}));
    Program p;
    Array &in = p.input(type, 256).fill([](int64_t i) { return i; });
    Array &out = p.output(type, 256);
    in.buffer->alignment = out.buffer->alignment = alignment;
    const ir::Stmt body = p.launch(p.index(1), 32, [&](Expr, Expr thread) {
        return p.vector(8, [&](Expr lane) { return out.store(thread * 8 + lane, in(thread * 8 + lane) + 5); });
    });
    REQUIRE(p.run(place, body) == HEDDLE_OK);
    for (int i = 0; i < 256; i++) CHECK(out.number(i) == i + 5);
    const std::string ptx = p.ptx(body);
    INFO(ptx);
    CHECK(occurrences(ptx, "ld.global") == loads);
    CHECK(occurrences(ptx, "st.global") == loads);
    CHECK(occurrences(ptx, "f16x2") == (type == f16 ? 4 : 0));
}

TEST_CASE("a grid may have more than 65,535 blocks in y or z") {
    const Place place = GENERATE(from_range(gpus()));
    const int axis = GENERATE(1, 2);
    Program p;
    Array &out = p.output(i32, 65537);
    auto number = [&](Expr block, Expr) { return out.store(block, ir::cast(i32, block + 1)); };
    REQUIRE(p.run(place, p.launch(p.parameter(out.count), 1, number, 0, axis)) == HEDDLE_OK);
    for (int i : {0, 65534, 65535, 65536}) CHECK(out.number(i) == i + 1);
}

TEST_CASE("kernels launch from parallel loops, with few parameters however much is invariant") {
    const Place place = GENERATE(from_range(gpus()));
    Program p;
    Array &out = p.output(i32, 4 * 600);
    const Expr scale = p.parameter(3, {0, 100});
    const ir::Stmt body = p.loop(ir::LoopKind::Parallel, p.index(4), [&](Expr task) {
        return p.launch(p.index(1), 1, [&](Expr, Expr) {
            std::vector<ir::Stmt> stores;
            for (int i = 0; i < 600; i++)
                stores.push_back(out.store(task * 600 + i, ir::cast(i32, (task + i) * scale)));
            return ir::guard(ir::lt(task, scale), ir::block(stores));
        });
    });
    REQUIRE(p.run(place, body) == HEDDLE_OK);
    for (int i = 0; i < out.count; i += 7) CHECK(out.number(i) == (i < 1800 ? (i / 600 + i % 600) * 3 : 0));
}

TEST_CASE("only fast_math approximates and flushes, and only strict floats never fuse") {
    Program p;
    Array &in = p.input(f32, 3), &out = p.output(f32, 1);
    auto kernel = [&](bool strict) {
        const Expr product = ir::build(ir::Op::Mul, {in(p.index(0)), in(p.index(1))}, strict);
        const Expr sum = ir::build(ir::Op::Add, {product, in(p.index(2))}, strict);
        return p.on(gpus()[0], out.store(p.index(0), ir::build(ir::Op::Div, {sum, in(p.index(0))}, strict)));
    };
    const std::string plain = p.ptx(kernel(false)), fast = p.ptx(kernel(false), 90, true),
                      strict = p.ptx(kernel(true), 90, true);
    CHECK(occurrences(plain, "fma.rn.f32") == 1);
    CHECK(occurrences(plain, "div.rn.f32") == 1);
    if (LLVM_VERSION_MAJOR >= 22) CHECK(occurrences(fast, "div.approx.ftz.f32") == 1);
    CHECK(occurrences(strict, "mul.rn.f32") == 1);
    CHECK(occurrences(strict, "div.rn.f32") == 1);
}

} // namespace heddle::test
