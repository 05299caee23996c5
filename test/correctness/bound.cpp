// bound().
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("bound sets the region that is computed") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(x + 1);
    g.compute_root().bound(x, -2, 12);
    spread(g, x, target);
    const Activity activity = verify(f, target, {{0, 3}}).execution()["g"];
    CHECK(activity.stores == 12);
    CHECK(activity.largest_allocation == 12);
    verify(f, target, {{-3, 12}});
}

TEST_CASE("a bound makes an extent constant") {
    Func f("f");
    f(x, y) = x * y;
    f.bound(x, 0, 5).vectorize(x);
    CHECK(vector_widths(verify(f, host(), {{0, 5}, {0, 3}}).module()) == std::set<int64_t>{5});
}

TEST_CASE("a bound may use Params") {
    Param<int> size("size");
    Func g("g"), f("f");
    g(x) = x + size;
    f(x) = g(x);
    g.compute_root().bound(x, 0, size * 2);
    for (const int value : {2, 7}) {
        size.set(value);
        CHECK(verify(f, host(), {{0, 4}}).execution()["g"].stores == value * 2);
    }
}

TEST_CASE("needing more than a bound is an error when the pipeline runs") {
    Func table("table"), f("f");
    table(x) = x;
    f(x) = table(x + 1);
    table.compute_root().bound(x, 0, 16);
    verify(f, host(), {{0, 15}});
    require_error(ErrorKind::Bounds, {"table", "16"}, [&] { f.realize({16}, host()); });
}

TEST_CASE("a bounded output needs a buffer of that size") {
    Func fixed("fixed");
    fixed(x) = x;
    fixed.bound(x, 0, 8);
    for (const int size : {7, 9}) {
        const Buffer<int> out(size);
        require_error(ErrorKind::Bounds, {"fixed"}, [&] { fixed.realize(out, host()); });
    }
}

} // namespace
} // namespace heddle::test
