#include "emulator/memory.h"
#include "kernel_kit.h"

namespace heddle::ir {

TEST_CASE_METHOD(Kit, "every thread of every block runs") {
    const Expr x = block_x * 16 + thread;
    CHECK(run(launch(4, 16, store(out, x, load(in, x) * 2 + cast(int32_type, block_x)))) ==
          expected([](int i) { return (100 + i) * 2 + i / 16; }));
}

TEST_CASE_METHOD(Kit, "global accesses stay inside their allocation") {
    SECTION("past the end") {
        CHECK_THAT(report(launch(1, 64, store(out, thread, load(in, thread + 1)))),
                   ContainsSubstring("out-of-bounds load from in (global memory)") &&
                       ContainsSubstring("kernel probe") && ContainsSubstring("thread (63, 0, 0)"));
    }
    SECTION("before the start") {
        CHECK_THAT(report(launch(1, 64, store(out, thread - 1, number(1)))),
                   ContainsSubstring("out-of-bounds store to out") && ContainsSubstring("byte -4"));
    }
    SECTION("far enough to land in another") {
        CHECK_THAT(report(launch(1, 64, store(out, thread, load(in, thread + 192)))),
                   ContainsSubstring("out-of-bounds load from in"));
    }
    SECTION("a masked load is no access") {
        CHECK(run(launch(1, 64, store(out, thread, load(in, thread + 1, lt(thread, 63))))) ==
              expected([](int i) { return i < 63 ? 101 + i : 0; }));
    }
}

TEST_CASE_METHOD(Kit, "a shared buffer may not reach into its neighbour") {
    const Buffer *first = buffer("first", Memory::Shared);
    const Buffer *second = buffer("second", Memory::Shared, int32_type, 256);
    CHECK_THAT(report(launch(1, 64, allocate(first, 63, {allocate(second, 64, {store(first, thread, number(1))})}))),
               ContainsSubstring("out-of-bounds store to first (shared memory)"));
}

TEST_CASE_METHOD(Kit, "a shared buffer may not reach past the launch's shared memory") {
    const Buffer *tile = buffer("tile", Memory::Shared);
    CHECK_THAT(report(launch(1, 64, allocate(tile, 64, {store(tile, thread, number(1))}), 128)),
               ContainsSubstring("out-of-bounds store to tile") && ContainsSubstring("thread (32, 0, 0)"));
}

TEST_CASE_METHOD(Kit, "local memory is private and bounded") {
    const Buffer *own = buffer("own", Memory::Stack);
    auto kernel = [&](int extent) {
        return launch(1, 64,
                      allocate(own, extent,
                               {loop(8, [&](Expr i) { return store(own, i, cast(int32_type, thread * 8 + i)); }),
                                barrier(), store(out, thread, load(own, thread % 8))}));
    };
    CHECK(run(kernel(8)) == expected([](int i) { return i * 8 + i % 8; }));
    CHECK_THAT(report(kernel(4)), ContainsSubstring("out-of-bounds store to own (local memory)"));
}

TEST_CASE_METHOD(Kit, "a vector access must be as aligned as the compiler believed") {
    // The buffer claims an alignment of 16, and is put at byte 4.
    const Buffer *tile = buffer("tile", Memory::Shared, int32_type, 4);
    const Stmt fill = loop(4, [&](Expr i) { return store(tile, thread * 4 + i, number(1)); }, LoopKind::Vectorized);
    CHECK_THAT(report(launch(1, 16, allocate(tile, 64, {fill}))), ContainsSubstring("misaligned store to tile"));
}

TEST_CASE_METHOD(Kit, "the limits are those of capability 9.0") {
    const Stmt body = guard(lt(thread, 64), store(out, thread, number(1)));
    CHECK(run(launch(1, 1024, body, 227 << 10)) == expected([](int) { return 1; }));
    CHECK_THAT(report(launch(1, 1025, body)), ContainsSubstring("1024"));
    CHECK_THAT(report(launch(1, 64, body, (227 << 10) + 16)), ContainsSubstring("232448"));
}

TEST_CASE_METHOD(Kit, "an allocation that the host cannot hold is refused") {
    const Buffer *huge = buffer("huge", Memory::Device);
    const Expr elements = index(static_cast<int64_t>(emulator::host_memory_budget() / sizeof(int)));
    CHECK_THROWS_WITH(run(make(Allocate{huge, {elements}, launch(1, 1, store(huge, thread, number(1)))})),
                      ContainsSubstring("ran out of memory while allocating huge"));
}

TEST_CASE_METHOD(Kit, "a fault leaves no allocation behind, and the next launch works") {
    const size_t before = emulator::count_global_allocations();
    const Buffer *scratch = buffer("scratch", Memory::Device);
    CHECK_THAT(report(allocate(scratch, 10, {launch(1, 64, block({barrier(), store(scratch, thread, number(1))}))})),
               ContainsSubstring("out-of-bounds store to scratch"));
    CHECK(emulator::count_global_allocations() == before);
    CHECK(run(launch(1, 64, block({barrier(), store(out, thread, number(7))}))) == expected([](int) { return 7; }));
}

} // namespace heddle::ir
