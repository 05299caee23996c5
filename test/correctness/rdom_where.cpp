// Predicated reduction domains.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("where leaves points out") {
    const Target target = each_target();
    RDom r(0, 6, 0, 6);
    r.where(r.x < r.y);
    r.where((r.x + r.y) % 2 == 1);
    Func f("f");
    f(x) = x;
    f(x) += r.x * r.y + x;
    spread(f.update(), x, target);
    CHECK(verify(f, target, {{0, 8}}).execution()["f"].stores == 8 + 8 * 9);
}

TEST_CASE("where may use a pure Var") {
    const Target target = each_target();
    RDom r(0, 10);
    r.where(r < x);
    Func f("f");
    f(x) = 0;
    f(x) += r + 1;
    if (GENERATE(false, true)) f.update().vectorize(x, 4);
    spread(f.update(), x, target);
    CHECK(verify(f, target, {{-2, 9}}).execution()["f"].stores == 9 + 21);
}

TEST_CASE("where narrows the region that is read") {
    const Target target = each_target();
    const GuardedBuffer in(Int(32), dense({{3, 4}}), Against::End);
    fill_with_noise(in.buffer());
    RDom r(0, 100);
    r.where(r >= 3 && r < 7);
    Func f("f");
    f(x) = 0;
    f(x) += in.buffer()(r) * x;
    spread(f.update(), x, target);
    verify(f, target, {{0, 5}});
}

TEST_CASE("a split's guard covers a predicate that reads an input") {
    const Target target = each_target();
    const GuardedBuffer in(UInt(8), dense({{0, 7}}), Against::End);
    fill_with_noise(in.buffer());
    RDom r(0, 7);
    r.where(in.buffer()(r) % 2 != 0);
    Func f("f");
    f(x) = 0;
    f(x) += r * x;
    const RVar outer("outer"), inner("inner");
    f.update().split(r, outer, inner, 4, TailStrategy::GuardWithIf).unroll(inner);
    spread(f.update(), x, target);
    verify(f, target, {{0, 5}});
}

TEST_CASE("a predicate that reads its own Func is judged once for all elements") {
    const Target target = each_target();
    Func f("f");
    f(x) = Tuple(x, 0);
    RDom r(0, 10);
    r.where(f(x)[0] < 8);
    f(x) = Tuple(f(x)[0] + 1, r + 1);
    f.update().vectorize(x, 4);
    spread(f.update(), x, target);
    CHECK(vector_widths(verify(f, target, {{0, 8}}).module()).contains(4));
    const Buffer<int> steps = f.realize({8}, target)[1];
    for (int i = 0; i < 8; i++) CHECK(steps(i) == 8 - i);
}

} // namespace
} // namespace heddle::test
