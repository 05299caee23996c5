#include "kernel_kit.h"

namespace heddle::ir {

namespace {

/// Only the first 40 elements of `half` are written.
struct HalfWritten : Kit {
    const Buffer *half = buffer("half", Memory::Shared);
    const Expr value = load(half, thread);
    const Expr is_written = lt(thread, 40);

    Stmt kernel(const Stmt &use) const {
        return launch(1, 64,
                      allocate(half, 64, {guard(is_written, store(half, thread, load(in, thread))), barrier(), use}));
    }
};

} // namespace

TEST_CASE_METHOD(HalfWritten, "poison is reported where it matters") {
    SECTION("in an output, after arithmetic") {
        const Expr root = build(Op::Exp, {cast(float32_type, value % 3)});
        CHECK_THAT(report(kernel(store(out, thread, cast(int32_type, root) * 3))),
                   ContainsSubstring("unwritten memory of half reaches the output out") &&
                       ContainsSubstring("thread (40, 0, 0)"));
    }
    SECTION("in an address, even a clamped one") {
        CHECK_THAT(report(kernel(store(out, thread, load(in, cast(index_type, min(max(value, 0), 63)))))),
                   ContainsSubstring("unwritten memory of half is used in an address in in"));
    }
    SECTION("in a branch") {
        CHECK_THAT(report(kernel(guard(lt(value, 120), store(out, thread, number(1))))),
                   ContainsSubstring("unwritten memory of half decides a branch"));
    }
    SECTION("through a select's condition") {
        CHECK_THAT(report(kernel(store(out, thread, select(lt(value, 120), number(1), number(2))))),
                   ContainsSubstring("reaches the output"));
    }
    SECTION("through a shuffle") {
        CHECK_THAT(report(kernel(store(out, thread, shuffle(value, index(9), 32)))),
                   ContainsSubstring("unwritten memory of half") && ContainsSubstring("thread (32, 0, 0)"));
    }
}

TEST_CASE_METHOD(HalfWritten, "poison that is dropped is legal") {
    const auto written_or_zero = expected([](int i) { return i < 40 ? 100 + i : 0; });
    SECTION("in the arm that is not chosen") {
        CHECK(run(kernel(store(out, thread, select(is_written, value, number(0))))) == written_or_zero);
    }
    SECTION("beside a false condition") {
        CHECK(run(kernel(guard(both(lt(value, 1000), is_written), store(out, thread, value)))) == written_or_zero);
    }
    SECTION("in a lane that no shuffle reads") {
        CHECK(run(kernel(store(out, thread, shuffle(value, index(3), 32)))) ==
              expected([](int i) { return 103 + i / 32 * 32; }));
    }
    SECTION("once frozen") {
        const Expr offset = cast(index_type, min(max(build(Op::Freeze, {value}) - 100, 0), 63));
        CHECK(run(kernel(store(out, thread, select(is_written, load(in, offset), number(0))))) == written_or_zero);
    }
}

TEST_CASE_METHOD(HalfWritten, "each element of a vector has its own poison") {
    auto copy_first = [&](int count) {
        auto lane = [&](Expr i) {
            const Expr x = thread * 16 + i;
            return store(out, x, select(lt(x, count), load(half, x) + 1, number(0)));
        };
        return kernel(guard(lt(thread, 4), loop(16, lane, LoopKind::Vectorized)));
    };
    CHECK(run(copy_first(40)) == expected([](int i) { return i < 40 ? 101 + i : 0; }));
    CHECK_THAT(report(copy_first(41)), ContainsSubstring("unwritten memory of half"));
}

TEST_CASE_METHOD(HalfWritten, "elements that share a word in a shuffle keep their own poison") {
    const Type narrow{TypeCode::UInt, static_cast<uint8_t>(GENERATE(8, 16))};
    auto copy_first = [&](int count) {
        auto lane = [&](Expr i) {
            const Expr received = shuffle(cast(narrow, load(half, thread % 4 * 4 + i + 37)), index(0), 4);
            return store(out, i, select(lt(i, count), cast(int32_type, received), number(0)));
        };
        return kernel(loop(4, lane, LoopKind::Vectorized));
    };
    CHECK(run(copy_first(3)) == expected([](int i) { return i < 3 ? 137 + i : 0; }));
    CHECK_THAT(report(copy_first(4)), ContainsSubstring("unwritten memory of half"));
}

TEST_CASE_METHOD(HalfWritten, "an atomic update may take poison to an intermediate") {
    const Type type = GENERATE(int32_type, float32_type);
    const Buffer *totals = buffer("totals", Memory::Device, type);
    auto copy_first = [&](int count) {
        const Expr operand = cast(type, value);
        return allocate(totals, 64,
                        {kernel(block({store(totals, thread, operand),
                                       atomic(totals, thread, [&](Expr old) { return old * operand; }),
                                       atomic(totals, thread, [&](Expr old) { return old + operand; })})),
                         launch(1, count, store(out, thread, cast(int32_type, load(totals, thread))))});
    };
    CHECK(run(copy_first(40)) == expected([](int i) { return i < 40 ? (100 + i) * (101 + i) : 0; }));
    CHECK_THAT(report(copy_first(41)), ContainsSubstring("reaches the output"));
}

TEST_CASE_METHOD(HalfWritten, "poison keeps its origin through memory and across kernels") {
    const Buffer *between = buffer("between", Memory::Device);
    auto copy_first = [&](int count) {
        return allocate(
            between, 64,
            {kernel(store(between, thread, value)), launch(1, count, store(out, thread, load(between, thread)))});
    };
    CHECK(run(copy_first(40)) == expected([](int i) { return i < 40 ? 100 + i : 0; }));
    CHECK_THAT(report(copy_first(41)), ContainsSubstring("unwritten memory of half reaches the output out"));
}

TEST_CASE_METHOD(HalfWritten, "an intermediate may take poison to the host") {
    const Buffer *both_sides = buffer("both_sides", Memory::Mirrored);
    const Stmt copy = loop(40, [&](Expr i) { return store(out, i, load(both_sides, i)); });
    CHECK(run(allocate(both_sides, 64,
                       {make(Acquire{both_sides, Side::Device, true, kernel(store(both_sides, thread, value))}),
                        make(Acquire{both_sides, Side::Host, false, make(Acquire{out, Side::Host, true, copy})})})) ==
          expected([](int i) { return i < 40 ? 100 + i : 0; }));
}

TEST_CASE_METHOD(Kit, "what an earlier lifetime left behind is unwritten") {
    const Memory memory = GENERATE(Memory::Shared, Memory::Stack);
    const Buffer *tile = buffer("tile", memory);
    auto write_only_at_first = [&](Expr round) {
        return allocate(tile, 64,
                        {guard(eq(round, 0), store(tile, thread, number(5))), store(out, thread, load(tile, thread))});
    };
    CHECK_THAT(report(launch(1, 64, loop(2, write_only_at_first))), ContainsSubstring("unwritten memory of tile"));
    CHECK_THAT(report(launch(2, 64, write_only_at_first(block_x))),
               ContainsSubstring("unwritten memory of tile") && ContainsSubstring("block (1, 0, 0)"));
}

} // namespace heddle::ir
