// Every tail strategy, at every extent up to twice the factor and one, between guard pages.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

constexpr int factor = 4;
constexpr int rows = 4;

struct Split {
    ImageParam in{Int(32), 2, "in"};
    Func f{"f"};
    Target target = each_target();

    void schedule(Stage stage, TailStrategy tail) const {
        stage.split(x, xo, xi, factor, tail);
        if (GENERATE(false, true)) stage.vectorize(xi);
        spread(stage, y, target);
    }

    /// The input is just what the algorithm reads. Gives the stores of one row.
    int64_t run(int extent, int reach = 0) {
        int64_t stores = 0;
        for (const Against side : {Against::Start, Against::End}) {
            const GuardedBuffer data(Int(32), dense({{-3, extent > 0 ? extent + reach : 0}, {0, rows}}), side);
            fill_with_noise(data.buffer());
            in.set(data.buffer());
            stores = verify(f, target, {{-3, extent}, {0, rows}}).execution()["f"].stores;
        }
        return stores / rows;
    }
};

int rounded_up(int extent) {
    return (extent + factor - 1) / factor * factor;
}

TEST_CASE_METHOD(Split, "the default tail works for every extent") {
    f(x, y) = in(x, y) * 2 + in(x + 1, y);
    schedule(f, TailStrategy::Auto);
    for (int extent = 0; extent <= 2 * factor + 1; extent++) {
        CAPTURE(extent);
        CHECK(run(extent, 1) <= rounded_up(extent));
    }
}

TEST_CASE_METHOD(Split, "a guarded tail stores each point once") {
    f(x, y) = in(x, y) * 2 + in(x + 1, y);
    schedule(f, GENERATE(TailStrategy::GuardWithIf, TailStrategy::Predicate));
    for (int extent = 0; extent <= 2 * factor + 1; extent++) CHECK(run(extent, 1) == extent);
}

TEST_CASE_METHOD(Split, "an update runs once for each point, at every extent") {
    f(x, y) = x;
    f(x, y) += in(x, y);
    schedule(f.update(), GENERATE(TailStrategy::Auto, TailStrategy::GuardWithIf));
    for (int extent = 0; extent <= 2 * factor + 1; extent++) CHECK(run(extent) == 2 * extent);
}

TEST_CASE_METHOD(Split, "ShiftInwards recomputes, and needs one whole tile") {
    f(x, y) = in(x, y) * 2;
    schedule(f, TailStrategy::ShiftInwards);
    for (int extent = 1; extent < factor; extent++) require_error(ErrorKind::Bounds, {}, [&] { run(extent); });
    for (int extent = factor; extent <= 2 * factor + 1; extent++) CHECK(run(extent) == rounded_up(extent));
}

TEST_CASE_METHOD(Split, "RoundUp needs an output that is a multiple of the factor") {
    f(x, y) = in(x, y) * 2;
    schedule(f, TailStrategy::RoundUp);
    for (int extent = 0; extent <= 2 * factor + 1; extent++) {
        if (extent % factor == 0) {
            CHECK(run(extent) == extent);
        } else {
            require_error(ErrorKind::Bounds, {}, [&] { run(extent); });
        }
    }
}

TEST_CASE_METHOD(Split, "a tail covers a producer at the inner loop") {
    Func g("g");
    g(x, y) = in(x, y) + 1;
    f(x, y) = g(x, y) * g(x + 1, y);
    schedule(f, GENERATE(TailStrategy::Auto, TailStrategy::GuardWithIf));
    g.compute_at(f, GENERATE(0, 1) == 0 ? xi : xo);
    for (int extent = 0; extent <= 2 * factor + 1; extent++) CHECK(run(extent, 1) >= extent);
}

TEST_CASE_METHOD(Split, "a producer's default tail asks for no more input") {
    Func g("g");
    g(x, y) = in(x, y) + 1;
    g(x, y) *= in(x, y);
    f(x, y) = g(x, y) - g(x + 1, y);
    g.compute_root();
    schedule(g, TailStrategy::Auto);
    g.update().vectorize(x, factor + 1);
    for (int extent = 0; extent <= 2 * factor + 1; extent++) CHECK(run(extent, 1) == extent);
}

TEST_CASE("RoundUp makes a producer compute and allocate whole tiles") {
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(x);
    g.compute_root().split(x, xo, xi, factor, TailStrategy::RoundUp);
    for (int extent = 1; extent <= 2 * factor + 1; extent++) {
        const Activity activity = verify(f, host(), {{0, extent}}).execution()["g"];
        CHECK(activity.stores == rounded_up(extent));
        CHECK(activity.largest_allocation >= rounded_up(extent));
    }
}

TEST_CASE("nested splits whose factors do not divide") {
    const Target target = each_target();
    const Var inner("inner"), outer("outer");
    Func f("f");
    f(x, y) = x - y;
    f(x, y) += x * y + 1;
    for (Stage stage : {Stage(f), f.update()}) {
        stage.split(x, xo, xi, 5).split(xi, xi, inner, 3).split(xo, outer, xo, 2);
        spread(stage, y, target);
    }
    for (int extent = 0; extent <= 21; extent++) verify(f, target, {{1, extent}, {0, 2}});
}

TEST_CASE("an RVar's split keeps its order") {
    Param<int> count("count"), step("step");
    const RDom r(-1, count);
    Func f("f");
    f(x) = cast<uint32_t>(x);
    f(x) = f(x) * 7 + cast<uint32_t>(r);
    f.update().split(r, RVar("outer"), RVar("inner"), GENERATE(0, 1) == 0 ? Expr(factor) : Expr(step));
    step.set(3);
    for (int extent = 0; extent <= 2 * factor + 1; extent++) {
        count.set(extent);
        CHECK(verify(f, host(), {{0, 1}}).execution()["f"].stores == 1 + extent);
    }
}

} // namespace
} // namespace heddle::test
