// Unrolled loops.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("unroll copies the body") {
    const Target target = each_target();
    Func f("f");
    f(x, y) = x * y;
    f.unroll(x, 5);
    spread(f, y, target);
    CHECK(most_writes_per_iteration(verify(f, target, {{0, 23}, {0, 4}}).module(), "f") >= 5);
    verify(f, target, {{0, 3}, {0, 1}});
}

TEST_CASE("an unrolled domain leaves no loop") {
    const RDom r(0, 3, -1, 2);
    Func f("f");
    f(x) = cast<uint16_t>(x);
    f(x) = f(x) * 3 + cast<uint16_t>(r.x + r.y);
    f.update().unroll(r.x).unroll(r.y);
    const ir::Module module = verify(f, host(), {{0, 9}}).module();
    CHECK(most_writes_per_iteration(module, "f") == 6);
    CHECK(find_all<ir::For>(module).size() == 2);
}

TEST_CASE("unrolling a bounded dimension removes the selects on it") {
    const Target target = each_target();
    Func f("f");
    f(z, x) = select(z == 0, x, z == 1, x * 2, x * x);
    f.bound(z, 0, 3).unroll(z);
    spread(f, x, target);
    const ir::Module module = verify(f, target, {{0, 3}, {0, 8}}).module();
    for (const ir::Store &store : find_all<ir::Store>(module)) {
        CHECK(ir::find_all({store.writes[0].value}, ir::Op::Select).empty());
    }
}

TEST_CASE("a producer's constant region can be unrolled") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(x - 1) + g(x + 1);
    f.split(x, xo, xi, 4);
    g.compute_at(f, xo).unroll(x);
    spread(f, xo, target);
    CHECK(most_writes_per_iteration(verify(f, target, {{0, 19}}).module(), "g") >= 6);
    verify(f, target, {{0, 2}});
}

TEST_CASE("a loop of unknown extent cannot be unrolled") {
    Func ramp("ramp");
    ramp(x) = x;
    require_error(ErrorKind::Schedule, {"ramp", "x", "constant"}, [&] { ramp.unroll(x).realize({4}, host()); });
}

} // namespace
} // namespace heddle::test
