// Illegal definitions and schedules that no feature's own tests refuse.
#include "language/meaning.h"

#include <type_traits>

using namespace heddle;
using namespace heddle::test;

namespace {

const Var x("x"), y("y"), xo("xo"), xi("xi");

/// A schedule is judged when it is compiled, so the directive and the compilation go in one statement.
void compile(Func func, const Stage & /*scheduled*/) {
    func.compile_jit(Target("host"));
}

} // namespace

TEST_CASE("only an int32 or a float32 becomes an Expr unasked") {
    CHECK(std::is_convertible_v<int32_t, Expr>);
    CHECK(std::is_convertible_v<float, Expr>);
    CHECK_FALSE(std::is_convertible_v<double, Expr>);
    CHECK_FALSE(std::is_convertible_v<int64_t, Expr>);
    CHECK_FALSE(std::is_convertible_v<uint32_t, Expr>);
}

TEST_CASE("a 64-bit coordinate is refused, on either side of a definition") {
    Func f = lambda(x, x);
    CHECK_REFUSED("may not fit an int32", lambda(x, f(cast<int64_t>(x))));
    CHECK_REFUSED("may not fit an int32", lambda(x, f(cast<uint64_t>(x))));
    CHECK_REFUSED("may not fit an int32", f(cast<int64_t>(RDom(0, 4))) = 0);
}

TEST_CASE("a Func takes no more definitions once it is realized, or reads a clone") {
    Func realized = lambda(x, x);
    realized.realize({2}, Target("host"));
    CHECK_REFUSED("cannot take another definition", realized(x) += 1);

    Func source = lambda(x, x), reader = lambda(x, source(x));
    source.clone_in(reader);
    CHECK_REFUSED("cannot take another definition", reader(x) += 1);
}

TEST_CASE("an update must match the types and the number of the first definition's values") {
    Func single = lambda(x, x), pair;
    pair(x) = {x, 0.5f};
    CHECK_REFUSED("gives uint8", single(x) = cast<uint8_t>(x));
    CHECK_REFUSED("gives", single(x) = Tuple(x, x));
    CHECK_REFUSED("gives", pair(x) = x);
    CHECK_REFUSED("gives", pair(x) = Tuple(x, 0.5f, x));
    CHECK_REFUSED("gives", pair(x) = Tuple(x, x));
    CHECK(single.num_update_definitions() + pair.num_update_definitions() == 0);
}

TEST_CASE("an update's pure Vars keep their places in its predicate too") {
    Func f = lambda(x, y, x + y);
    RDom shifted(0, 4), loose(0, 4);
    shifted.where(f(x + 1, shifted) > 0);
    loose.where(loose < y);
    CHECK_REFUSED("(x + 1)", f(x, shifted) += 1);
    CHECK_REFUSED("Var y", f(x, loose) += 1);
    CHECK_REFUSED("in dimension 0", f(x, y) = f(y, x));
}

TEST_CASE("an RDom's bounds may not call a Func") {
    const Func count = lambda(Expr(4));
    CHECK_REFUSED("cannot depend on", RDom(0, count()));
    CHECK_REFUSED("cannot depend on", RDom(count(), 4));
}

TEST_CASE("an update may not use more implicit Vars than its left side has") {
    const Func plane = lambda(x, y, x + y);
    Func f;
    f(_) = lambda(x, x)(_);
    CHECK_REFUSED("_1", f(_) += plane(_));
    CHECK_REFUSED("_0", f(0) = plane(0, _));
    CHECK_REFUSED("appears twice", plane(_, _) + 1);
}

TEST_CASE("an update refuses the tails that would repeat its points") {
    Func f = lambda(x, x);
    f(x) += 1;
    SECTION("shifted inwards") {
        CHECK_REFUSED("some points twice", compile(f, f.update().split(x, xo, xi, 4, TailStrategy::ShiftInwards)));
    }
    SECTION("rounded up within a tile") {
        f.update().split(x, xo, xi, 8);
        CHECK_REFUSED("the next tile twice", compile(f, f.update().split(xi, xi, y, 3, TailStrategy::RoundUp)));
    }
}

TEST_CASE("an RVar refuses every tail that is not masked") {
    const TailStrategy tail = GENERATE(TailStrategy::RoundUp, TailStrategy::ShiftInwards, TailStrategy::RoundUpAndBlend,
                                       TailStrategy::ShiftInwardsAndBlend);
    CAPTURE(static_cast<int>(tail));
    const RDom r(0, 7);
    const RVar outer("outer"), inner("inner");
    Func f = lambda(x, x);
    f(x) += r;
    CHECK_REFUSED("GuardWithIf", compile(f, f.update().split(r, outer, inner, 4, tail)));
}
