// Sliding windows, and the folding of their storage.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("a window slides over rows, and its storage folds") {
    Func g("g"), f("f");
    g(x, y) = x * y + y;
    f(x, y) = g(x, y - 1) + g(x, y) * 2 - g(x, y + 1);
    g.store_root().compute_at(f, y);
    for (const int height : {1, 2, 20}) {
        const Activity activity = verify(f, host(), {{0, 10}, {-7, height}}).execution()["g"];
        CHECK(activity.stores == 10 * (height + 2));
        CHECK(activity.largest_allocation <= 10 * 4);
    }
}

TEST_CASE("a window slides within each tile") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(x - 1) + g(x + 2);
    f.split(x, xo, xi, 8);
    g.store_at(f, xo).compute_at(f, xi);
    spread(f, xo, target);
    const Activity activity = verify(f, target, {{0, 32}}).execution()["g"];
    CHECK(activity.stores == 4 * 11);
    CHECK(activity.largest_allocation <= 4);
    for (const int extent : {1, 7, 9, 37}) verify(f, target, {{-3, extent}});
}

TEST_CASE("a window slides within parallel strips") {
    Func g("g"), f("f");
    g(x, y) = x - y * y;
    f(x, y) = g(x, y) + g(x + 1, y + 2);
    f.split(y, yo, yi, 8).parallel(yo).vectorize(x, 4);
    g.store_at(f, yo).compute_at(f, yi).vectorize(x, 4);
    CHECK(verify(f, host(), {{0, 15}, {0, 24}}).execution()["g"].stores == 3 * 10 * 16);
    verify(f, host(), {{0, 3}, {0, 11}});
}

TEST_CASE("a window slides backwards, and at other speeds") {
    const auto stores = [](const std::function<Expr(const Func &)> &value) {
        Func g("g"), f("f");
        g(x) = x * x;
        f(x) = value(g);
        g.store_root().compute_at(f, x);
        const Activity activity = verify(f, host(), {{-6, 20}}).execution()["g"];
        CHECK(activity.largest_allocation <= 4);
        return activity.stores;
    };
    CHECK(stores([](const Func &g) { return g(-x) + g(2 - x); }) == 22);
    CHECK(stores([](const Func &g) { return g(2 * x) + g(2 * x + 2); }) == 41);
    CHECK(stores([](const Func &g) { return g(x / 2) + g(x / 2 + 1); }) == 11);
}

TEST_CASE("chains of resampling stages slide without losing values") {
    const Buffer<> in = noise(UInt(16), {{-40, 120}});
    const int pattern = GENERATE(range(0, 8));
    CAPTURE(pattern);
    std::vector<Func> chain{Func("stage")};
    chain[0](x) = in(x);
    for (int i = 0; i < 3; i++) {
        Func next("stage");
        const Expr at = (pattern >> i & 1) != 0 ? x / 2 : 2 * x;
        next(x) = chain.back()(at - 1) * 3 + chain.back()(at + 1);
        chain.push_back(next);
    }
    for (int i = 0; i < 3; i++) chain[i].store_root().compute_at(chain[3], x);
    for (const int extent : {1, 2, 11}) verify(chain[3], host(), {{-3, extent}});
}

TEST_CASE("two producers slide on different loops") {
    Func rows("rows"), points("points"), f("f");
    rows(x, y) = x * y;
    points(x, y) = rows(x, y - 1) + rows(x, y + 1);
    f(x, y) = points(x - 1, y) - points(x + 1, y) + rows(x, y);
    rows.store_root().compute_at(f, y);
    points.store_at(f, y).compute_at(f, x);
    const Execution execution = verify(f, host(), {{0, 9}, {0, 7}}).execution();
    CHECK(execution["rows"].stores == 11 * 9);
    CHECK(execution["points"].stores == 11 * 7);
}

TEST_CASE("a producer with an update slides") {
    const RDom r(0, 3);
    Func g("g"), f("f");
    g(x) = x;
    g(x) += r * x;
    f(x) = g(x) + g(x + 2);
    g.store_root().compute_at(f, x);
    CHECK(verify(f, host(), {{0, 10}}).execution()["g"].stores == 12 * 4);
}

TEST_CASE("a window that cannot slide is still right") {
    const Buffer<> in = noise(UInt(8), {{0, 12}});
    const std::vector<Expr> others{x * x % 7, 11 - x, cast<int>(in(x) % 9), Expr(0), y};
    Func g("g"), f("f");
    g(x, y) = x * 31 + y;
    f(x, y) = g(x, y) + g(others[GENERATE(range(0, 5))], x);
    g.store_root().compute_at(f, x);
    verify(f, host(), {{0, 12}, {0, 3}});
}

TEST_CASE("a window slides under a shifted tail") {
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(x - 1) + g(x + 1);
    f.vectorize(x, 4);
    g.store_root().compute_at(f, x).vectorize(x, 4);
    for (int extent = 0; extent <= 13; extent++) verify(f, host(), {{0, extent}});
}

} // namespace
} // namespace heddle::test
