#include "kernel_kit.h"

namespace heddle::ir {

TEST_CASE_METHOD(Kit, "every thread must reach a barrier") {
    const Stmt mark = store(out, thread, number(1));
    CHECK_THAT(report(launch(1, 64, block({guard(lt(thread, 40), barrier()), mark}))),
               ContainsSubstring("divergent barrier") && ContainsSubstring("thread (40, 0, 0) has exited"));
    CHECK_THAT(report(launch(1, 64, make(If{lt(thread, 32), block({barrier(), mark}), block({mark, barrier()})}))),
               ContainsSubstring("waits at a different barrier"));
    CHECK(run(launch(2, 64, block({guard(eq(block_x, 1), barrier()), mark}))) == expected([](int) { return 1; }));
}

TEST_CASE_METHOD(Kit, "shuffles stay within their group") {
    const int group = GENERATE(2, 8, 32);
    const Type type{TypeCode::Int, static_cast<uint8_t>(GENERATE(16, 32, 64))};
    const Expr next = shuffle(cast(type, load(in, thread)), thread + 1, group);
    CHECK(run(launch(1, 64, store(out, thread, cast(int32_type, next)))) ==
          expected([&](int i) { return 100 + i / group * group + (i + 1) % group; }));
}

TEST_CASE_METHOD(Kit, "a shuffle needs its source lane") {
    auto read_lane = [&](int lane) { return store(out, thread, shuffle(load(in, thread), index(lane), 32)); };
    SECTION("a partial warp may shuffle among its own") {
        CHECK(run(launch(1, 20, read_lane(19))) == expected([](int i) { return i < 20 ? 119 : 0; }));
    }
    SECTION("a lane that does not exist") {
        CHECK_THAT(report(launch(1, 20, read_lane(20))), ContainsSubstring("shuffle from inactive lane 20"));
    }
    SECTION("a lane that has exited") {
        CHECK_THAT(report(launch(1, 32, guard(lt(thread, 20), read_lane(25)))),
                   ContainsSubstring("shuffle from inactive lane 25, which has exited"));
    }
    SECTION("a lane that is elsewhere") {
        CHECK_THAT(report(launch(1, 32, block({guard(lt(thread, 20), read_lane(0)), barrier()}))),
                   ContainsSubstring("divergent shuffle") && ContainsSubstring("thread (20, 0, 0)"));
    }
}

TEST_CASE_METHOD(Kit, "narrow floats and the maths library work in kernels") {
    const Type type = GENERATE(Type{TypeCode::Float, 16}, Type{TypeCode::BFloat, 16}, Type{TypeCode::Float, 64});
    const Buffer *tile = buffer("tile", Memory::Shared, type);
    const Expr x = cast(float32_type, load(tile, thread));
    const Expr same = build(Op::Round, {build(Op::Exp, {build(Op::Log, {build(Op::FastInverse, {x})}) * -1})});
    CHECK(run(launch(1, 64,
                     allocate(tile, 64,
                              {store(tile, thread, cast(type, load(in, thread))),
                               store(out, thread, cast(int32_type, same))}))) ==
          expected([](int i) { return 100 + i; }));
}

} // namespace heddle::ir
