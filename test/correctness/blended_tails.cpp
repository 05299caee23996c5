// The tails that keep old values, and those that mask one kind of access.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("every tail strategy that an update may have updates each point once") {
    const TailStrategy tail = GENERATE(TailStrategy::ShiftInwardsAndBlend, TailStrategy::RoundUpAndBlend,
                                       TailStrategy::PredicateLoads, TailStrategy::PredicateStores);
    const int nesting = GENERATE(0, 1, 2);
    const RDom r(0, 2);
    Func g("g"), f("f");
    g(x, y) = {x + y, 1};
    g(x, y) = {g(x, y)[0] * 2 + r, g(x, y)[0]};
    f(x, y) = g(x, y)[0] + g(x, y)[1];
    g.compute_root();
    if (nesting == 0) g.update().vectorize(x, 4, tail);
    if (nesting > 0) g.update().split(x, xo, x, 6, TailStrategy::GuardWithIf).vectorize(x, 4, tail);
    if (nesting == 2) g.update().parallel(xo);
    for (const int width : {1, 3, 4, 7, 13}) verify(f, host(), {{-2, width}, {0, 2}});
}

TEST_CASE("a blended tail has no mask, and needs room for its whole tile") {
    const bool shifts = GENERATE(false, true);
    Func f("f");
    f(x) = x;
    f(x) += 1;
    f.update().vectorize(x, 8, shifts ? TailStrategy::ShiftInwardsAndBlend : TailStrategy::RoundUpAndBlend);
    const int fits = shifts ? 11 : 16;
    CHECK(verify(f, host(), {{0, fits}}).execution()["f"].vector_stores == 16);
    Buffer<int> small(5);
    require_error(ErrorKind::Bounds, {"tail"}, [&] { f.realize(small, host()); });
    CHECK(Buffer<int>(f.realize({5}, host()))(4) == 5);
}

TEST_CASE("a blended tail over tiles that shift inwards does not undo the last of them") {
    const TailStrategy tail = GENERATE(TailStrategy::ShiftInwardsAndBlend, TailStrategy::RoundUpAndBlend);
    Func g("g"), f("f");
    g(x) = x + 1;
    f(x) = g(x);
    g.compute_root().unroll(x, 4).vectorize(x, 2, tail);
    for (const int width : {10, 16, 17}) verify(f, host(), {{0, width}});
}

TEST_CASE("a blended tail does not undo points that a later tail reaches") {
    const TailStrategy blend = GENERATE(TailStrategy::ShiftInwardsAndBlend, TailStrategy::RoundUpAndBlend);
    const TailStrategy later = GENERATE(TailStrategy::ShiftInwards, TailStrategy::RoundUp,
                                        TailStrategy::ShiftInwardsAndBlend, TailStrategy::RoundUpAndBlend);
    Func g("g"), f("f");
    g(x) = x + 1;
    f(x) = g(x);
    g.compute_root().split(x, xo, xi, 3).vectorize(xo, 4, blend).vectorize(xi, 8, later);
    g.bound_extent(x, 18);
    verify(f, host(), {{0, 18}});

    Param<int> factor("factor");
    factor.set(2);
    Func h("h"), k("k");
    h(x) = x + 1;
    k(x) = h(x);
    h.compute_root().split(x, xo, xi, factor, TailStrategy::GuardWithIf);
    h.vectorize(xo, 4, blend).vectorize(xi, 8, later);
    for (const int width : {3, 10, 17}) verify(k, host(), {{0, width}});
}

TEST_CASE("a blended tail works in a kernel, and is refused for an RVar") {
    const Target target = each_gpu_target();
    const RDom r(0, 7);
    Func f("f");
    f(x) = x;
    f(x) += r;
    f.update().gpu_tile(x, xo, xi, 4, TailStrategy::ShiftInwardsAndBlend);
    verify(f, target, {{0, 10}});
    f.update().unroll(r, 2, TailStrategy::RoundUpAndBlend);
    require_error(ErrorKind::Schedule, {"RoundUpAndBlend", "RVar"}, [&] { f.realize({10}, target); });
}

} // namespace
} // namespace heddle::test
