// Loops, allocations, failures and atomic updates.
#include "harness.h"
#include "support/catch.h"

#include <atomic>

namespace heddle::test {

using ir::Expr;
using ir::LoopKind;

TEST_CASE("a failure in nested parallel loops frees every allocation") {
    Program p;
    const int failing_row = GENERATE(-1, 5);
    const Expr rows = p.parameter(8), bad = p.parameter(failing_row);
    Array &out = p.output(i32, 32);
    const ir::Buffer *whole = p.module.arena->new_buffer("whole", i32, ir::Memory::Heap);
    const ir::Buffer *row = p.module.arena->new_buffer("row", i32, ir::Memory::Heap);
    const ir::Stmt loops = p.loop(LoopKind::Parallel, rows, [&](Expr y) {
        const ir::Stmt columns = p.loop(LoopKind::Parallel, p.index(4), [&](Expr x) {
            return ir::block(
                {ir::make(ir::Assert{ir::negate(ir::eq(y, bad)), ErrorKind::Bounds, {"row ", " is bad"}, {y}}),
                 ir::make(ir::Store{{{row, x, ir::cast(i32, y * rows + x)}}}), out.store(y * 4 + x, ir::load(row, x))});
        });
        return ir::make(ir::Allocate{row, {rows}, columns});
    });

    static std::atomic<int> live, made;
    live = made = 0;
    heddle_context context{};
    context.allocate = [](heddle_context *, size_t bytes) {
        live++, made++;
        return aligned_alloc(128, (bytes + 127) / 128 * 128);
    };
    context.deallocate = [](heddle_context *, void *memory) {
        live--;
        free(memory);
    };
    context.on_error = [](heddle_context *, int, const char *) {};
    const int status = p.run(cpus()[0], ir::make(ir::Allocate{whole, {rows, rows}, loops}), context);
    CHECK(made >= 2);
    CHECK(live == 0);
    if (failing_row >= 0) {
        CHECK(status == HEDDLE_ERROR_BOUNDS);
        CHECK_THAT(heddle_last_error(), Catch::Matchers::ContainsSubstring("row 5 is bad"));
    } else {
        REQUIRE(status == HEDDLE_OK);
        for (int i = 0; i < 32; i++) CHECK(out.number(i) == i / 4 * 8 + i % 4);
    }
}

TEST_CASE("a failed assumption reports its bit and does nothing") {
    Program p;
    const Expr n = p.parameter(3);
    Array &out = p.output(i32, 1);
    p.module.assumptions = {{2, ir::lt(n, 10)}, {63, ir::lt(n, 2)}, {63, ir::lt(0, n)}};
    CHECK(p.run(cpus()[0], out.store(p.index(0), ir::cast(i32, n))) == HEDDLE_RT_ASSUMPTIONS_FAILED);
    CHECK(heddle_rt_failed_assumptions() == uint64_t{1} << 63);
    CHECK(out.number(0) == 0);
}

TEST_CASE("a symbol that is bound again does not keep what was computed from it") {
    const Place place = GENERATE(from_range(all_places()));
    Program p;
    const Expr n = p.parameter(3);
    Array &out = p.output(i32, 2);
    const ir::Symbol *t = p.module.arena->new_symbol("t");
    auto copy = [&](int i) { return ir::make(ir::Let{t, n + i, out.store(p.index(i), ir::cast(i32, t->expr * n))}); };
    const ir::Stmt never = p.loop(LoopKind::Serial, n - 5, [&](Expr i) { return out.store(i, ir::cast(i32, i)); });
    REQUIRE(p.run(place, p.on(place, ir::block({copy(0), copy(1), never}))) == HEDDLE_OK);
    CHECK(out.number(0) == 9);
    CHECK(out.number(1) == 12);
}

TEST_CASE("an expression may be 100,000 deep") {
    Program p;
    Array &in = p.input(u32, 2).fill([](int64_t i) { return i + 3; });
    Array &out = p.output(u32, 1);
    Expr e = in(p.index(0));
    uint32_t expected = 3;
    for (int i = 0; i < 50000; i++) {
        e = ir::build(ir::Op::Xor, {ir::build(ir::Op::Xor, {e, in(p.index(1))}), ir::constant_like(e, i)});
        expected ^= 4U ^ i;
    }
    REQUIRE(p.run(cpus()[0], out.store(p.index(0), e)) == HEDDLE_OK);
    CHECK(out.number(0) == expected);
}

TEST_CASE("atomic updates of every type lose nothing") {
    const Place place = GENERATE(from_range(all_places()));
    Program p;
    const Expr lanes = p.parameter(3);
    std::vector<std::array<Array *, 3>> arrays;
    auto updates = [&](Expr task) {
        return p.vector(4, [&](Expr lane) {
            std::vector<ir::Stmt> all;
            for (ir::Type type : {u8, i16, i32, u64, f16, bf16, f32, f64}) {
                auto [sum, largest, toggled] =
                    arrays.emplace_back(std::array{&p.output(type, 2), &p.output(type, 1), &p.output(type, 1)});
                const ir::Symbol *old = p.module.arena->new_symbol("old", type);
                const Expr amount = ir::cast(type, ir::cast(i32, lane)),
                           id = ir::cast(type, ir::cast(i32, task + lane));
                all.push_back(ir::make(ir::AtomicUpdate{sum->buffer, lane % 2, old, old->expr + amount}));
                all.push_back(ir::make(ir::AtomicUpdate{largest->buffer, p.index(0), old, ir::max(old->expr, id)}));
                all.push_back(ir::make(ir::AtomicUpdate{toggled->buffer, p.index(0), old, 9 - old->expr}));
            }
            return ir::guard(ir::lt(lane, lanes), ir::block(all));
        });
    };
    const ir::Stmt body =
        place.is_gpu() ? p.launch(p.index(3), 21, [&](Expr block, Expr thread) { return updates(block * 21 + thread); })
                       : p.loop(LoopKind::Parallel, p.index(63), updates);
    REQUIRE(p.run(place, body) == HEDDLE_OK);
    for (auto [sum, largest, toggled] : arrays) {
        INFO(place.name << " " << to_string(sum->buffer->type));
        CHECK(sum->number(0) == 126);
        CHECK(sum->number(1) == 63);
        CHECK(largest->number(0) == 64);
        CHECK(toggled->number(0) == 9);
    }
    if (place.is_gpu()) {
        const std::string ptx = p.ptx(body);
        CHECK(occurrences(ptx, ".add.f32") > 0);
        CHECK(occurrences(ptx, ".max.s32") == 4);
        CHECK(occurrences(p.ptx(body, 50), "atom.") > 0);
    }
}

} // namespace heddle::test
