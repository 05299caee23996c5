#include "kernel_kit.h"

#include <thread>

namespace heddle::ir {

TEST_CASE_METHOD(Kit, "threads that talk through memory need a barrier") {
    const Buffer *tile = buffer("tile", Memory::Shared);
    const int step = GENERATE(1, 63);
    auto rotate = [&](const Stmt &between) {
        return launch(1, 64,
                      allocate(tile, 64,
                               {store(tile, thread, load(in, thread)), between,
                                store(out, thread, load(tile, (thread + step) % 64))}));
    };
    CHECK(run(rotate(barrier())) == expected([&](int i) { return 100 + (i + step) % 64; }));
    CHECK_THAT(report(rotate(nullptr)),
               ContainsSubstring("data race on tile (shared memory)") && ContainsSubstring("no barrier between"));
}

TEST_CASE_METHOD(Kit, "a loop needs a barrier before it overwrites what was read") {
    const Buffer *tile = buffer("tile", Memory::Shared);
    auto accumulate = [&](Stmt at_end) {
        auto round = [&](Expr i) {
            return allocate(tile, 64,
                            {store(tile, thread, cast(int32_type, thread + i)), barrier(),
                             store(out, thread, load(out, thread) + load(tile, 63 - thread)), at_end});
        };
        return launch(1, 64, loop(3, round));
    };
    CHECK(run(accumulate(barrier())) == expected([](int i) { return 3 * (63 - i) + 3; }));
    CHECK_THAT(report(accumulate(nullptr)), ContainsSubstring("data race on tile"));
}

TEST_CASE_METHOD(Kit, "a race through reused shared memory names both buffers") {
    const Buffer *early = buffer("early", Memory::Shared);
    const Buffer *late = buffer("late", Memory::Shared);
    const Stmt first =
        allocate(early, 64, {store(early, thread, number(1)), barrier(), store(out, thread, load(early, 63 - thread))});
    CHECK_THAT(report(launch(1, 64, block({first, allocate(late, 64, {store(late, thread, number(2))})}))),
               ContainsSubstring("data race") && ContainsSubstring("early") && ContainsSubstring("late"));
}

TEST_CASE_METHOD(Kit, "no barrier orders two blocks") {
    const Expr differs = cast(int32_type, block_x + 1);
    SECTION("two stores") {
        CHECK_THAT(report(launch(2, 64, block({barrier(), store(out, thread, differs), barrier()}))),
                   ContainsSubstring("data race on out (global memory)") && ContainsSubstring("another block"));
    }
    SECTION("a load after a store") {
        CHECK_THAT(report(launch(2, 32, store(out, block_x * 32 + thread, load(out, thread) + 1))),
                   ContainsSubstring("this thread loads") && ContainsSubstring("another block stores"));
    }
    SECTION("a store after loads by both") {
        CHECK_THAT(report(launch(2, 32, store(out, block_x * 32 + thread, load(out, thread + 32) + 1))),
                   ContainsSubstring("this thread stores") && ContainsSubstring("another block loads"));
    }
}

TEST_CASE_METHOD(Kit, "storing the same value twice is no race") {
    const Expr shifted = min(block_x * 24, 40) + thread;
    CHECK(run(launch(3, 24, store(out, shifted, load(in, shifted)))) == expected([](int i) { return 100 + i; }));

    // Each thread may also read back what it stored.
    const Buffer *tile = buffer("tile", Memory::Shared);
    const Expr slot = thread / 4;
    CHECK(run(launch(1, 64,
                     allocate(tile, 16, {store(tile, slot, load(in, slot)), store(out, thread, load(tile, slot))}))) ==
          expected([](int i) { return 100 + i / 4; }));
}

TEST_CASE_METHOD(Kit, "a repeated store does not excuse a different one") {
    const Stmt change = guard(eq(thread, 1), store(out, index(0), number(6)));
    CHECK_THAT(report(launch(1, 2, block({store(out, index(0), number(5)), change}))), ContainsSubstring("data race"));
}

TEST_CASE_METHOD(Kit, "neighbouring bytes do not race") {
    const Type byte{TypeCode::UInt, 8};
    const Buffer *bytes = buffer("bytes", Memory::Shared, byte);
    CHECK(run(launch(1, 64,
                     allocate(bytes, 64,
                              {store(bytes, thread, cast(byte, thread)),
                               store(out, thread, cast(int32_type, load(bytes, thread)))}))) ==
          expected([](int i) { return i; }));
}

TEST_CASE_METHOD(Kit, "atomics race only with plain accesses") {
    const Stmt count = atomic(out, thread % 8, [](Expr old) { return old + 1; });
    CHECK(run(launch(3, 64, count)) == expected([](int i) { return i < 8 ? 24 : 0; }));
    CHECK_THAT(report(launch(3, 64, store(out, thread % 8, load(out, thread % 8) + 1))),
               ContainsSubstring("data race"));
    const Stmt peek = guard(eq(thread, 63), store(out, index(9), load(out, index(7))));
    CHECK_THAT(report(launch(1, 64, block({count, peek}))), ContainsSubstring("atomically updates"));
}

TEST_CASE_METHOD(Kit, "compare-and-swap works on every width, beside unwritten bytes and the allocation's end") {
    const Type type{TypeCode::UInt, static_cast<uint8_t>(GENERATE(8, 16, 32, 64))};
    const Buffer *bins = buffer("bins", Memory::Device, type);
    const Expr odd = thread % 3 * 2;
    CHECK(run(allocate(bins, 5,
                       {launch(1, 3, store(bins, odd, arena().integer(type, 1))),
                        launch(2, 6, atomic(bins, odd, [](Expr old) { return old * 3; })),
                        launch(1, 3, store(out, thread, cast(int32_type, load(bins, odd))))})) ==
          expected([](int i) { return i < 3 ? 81 : 0; }));
}

TEST_CASE("several host threads may emulate at once") {
    std::array<bool, 3> correct{};
    std::vector<std::thread> hosts;
    for (bool &result : correct) {
        hosts.emplace_back([&result] {
            Kit kit;
            const Buffer *tile = kit.buffer("tile", Memory::Shared);
            const Stmt mirror = kit.allocate(tile, 64,
                                             {Kit::store(tile, kit.thread, load(kit.in, kit.thread)), Kit::barrier(),
                                              Kit::store(kit.out, kit.thread, load(tile, 63 - kit.thread))});
            result = kit.run(kit.launch(500, 64, mirror)) == kit.expected([](int i) { return 163 - i; });
        });
    }
    for (std::thread &host : hosts) host.join();
    CHECK(correct == std::array{true, true, true});
}

} // namespace heddle::ir
