// tile, fuse and reorder, seen in the order of the stores.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

using Offsets = std::vector<int64_t>;

Func gradient() {
    Func f("f");
    f(x, y) = x + 100 * y;
    return f;
}

Offsets order(const Func &f, int width, int height) {
    return verify(f, host(), {{0, width}, {0, height}}).execution()["f"].offsets;
}

TEST_CASE("x is innermost by default") {
    CHECK(order(gradient(), 3, 2) == Offsets{0, 1, 2, 3, 4, 5});
}

TEST_CASE("reorder lists loops innermost first") {
    CHECK(order(gradient().reorder(y, x), 3, 2) == Offsets{0, 3, 1, 4, 2, 5});
    CHECK(order(gradient().split(x, xo, xi, 2).reorder(xo, xi), 6, 1) == Offsets{0, 2, 4, 1, 3, 5});
}

TEST_CASE("tile finishes one tile before the next") {
    CHECK(order(gradient().tile(x, y, xo, yo, xi, yi, 2, 2), 4, 2) == Offsets{0, 1, 4, 5, 2, 3, 6, 7});
}

TEST_CASE("fuse makes one loop of two") {
    const Verified run = verify(gradient().fuse(y, x, fused), host(), {{0, 3}, {0, 2}});
    CHECK(run.execution()["f"].offsets == Offsets{0, 3, 1, 4, 2, 5});
    CHECK(find_all<ir::For>(run.module()).size() == 1);
}

TEST_CASE("tiles, fused and split again, cover every size") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x, y) = x * y;
    f(x, y) = g(x, y) + g(x + 1, y + 1);
    f(x, y) += x;
    for (Stage stage : {Stage(f), f.update()}) {
        stage.tile(x, y, xo, yo, xi, yi, 3, 2).fuse(xo, yo, fused).fuse(xi, yi, z).vectorize(z, 4);
        spread(stage, fused, target);
    }
    g.compute_at(f, fused);
    for (const int width : {0, 1, 3, 7}) {
        for (const int height : {0, 1, 2, 5}) verify(f, target, {{-2, width}, {3, height}});
    }
}

TEST_CASE("an update's pure loop moves inside its domain, and RVars fuse") {
    const RDom r(0, 2, 0, 2);
    Func f("f");
    f(x) = cast<uint32_t>(x);
    f(x) = f(x) * 5 + cast<uint32_t>(r.x + 2 * r.y);
    const RVar both("both");
    f.update().fuse(r.x, r.y, both).reorder(x, both);
    CHECK(verify(f, host(), {{0, 2}}).execution()["f"].offsets == Offsets{0, 1, 0, 1, 0, 1, 0, 1, 0, 1});
}

TEST_CASE("RVars whose order matters cannot be swapped") {
    const RDom r(0, 3, 0, 3);
    Func ordered("ordered");
    ordered(x) = 0;
    ordered(x) = ordered(x) * 2 + r.x - r.y;
    require_error(ErrorKind::Schedule, {"ordered"}, [&] {
        ordered.update().reorder(r.y, r.x);
        ordered.realize({1}, host());
    });
}

} // namespace
} // namespace heddle::test
