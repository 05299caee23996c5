// sum, product, minimum, maximum, argmin and argmax as expressions.
#include "correctness/kernel_checks.h"

namespace heddle::test {
namespace {

TEST_CASE("inline reductions run inside their consumer") {
    const Target target = each_target();
    const Buffer<> in = noise(UInt(8), {{-1, 12}, {-1, 6}});
    const RDom r(-1, 3, -1, 3);
    const Expr value = in(x + r.x, y + r.y);
    const Tuple least = argmin(value % 4), greatest = argmax(value % 4);
    Func f("f");
    f(x, y) = {sum(value), product(value | 1), minimum(value), maximum(value), least[0],
               least[1],   greatest[0],        greatest[1],    greatest[2]};
    spread(f, y, target);
    const Verified run = verify(f, target, {{0, 10}, {0, 4}});
    CHECK(run.execution().launches.size() == (target.has_gpu_feature() ? 1 : 0));
    CHECK(memory_of(run.module(), "sum") == ir::Memory::Stack);
}

TEST_CASE("inline reductions nest") {
    const Target target = each_target();
    const Buffer<> in = noise(Int(32), {{0, 12}, {0, 4}});
    const RDom columns(0, 3), rows(0, 4);
    Func f("f");
    f(x) = maximum(rows, sum(columns, in(x + columns, rows)) - rows);
    spread(f, x, target);
    verify(f, target, {{0, 10}});
}

TEST_CASE("an inline reduction that is given a Func can be spread over lanes") {
    const Target target = each_gpu_target();
    const Buffer<> in = noise(Int(32), {{0, 24}, {0, 5}});
    const RDom r(0, 24);
    Func row("row"), f("f");
    f(x, y) = in(x, y) * 24 - sum(in(r, y), row);
    f.gpu_tile(x, y, xo, yo, xi, yi, 24, 2);
    row.compute_at(f, yi).update().gpu_lanes(r);
    check_shuffles(verify(f, target, {{0, 24}, {0, 5}}));
}

} // namespace
} // namespace heddle::test
