// undef: stores that are left out, which is how an output is updated in place.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("an undefined first step leaves the output for its updates") {
    const Target target = each_target();
    Func f("f");
    const RDom r(1, 19);
    f(x, y) = undef<int>();
    f(r, y) += f(r - 1, y);
    spread(f.update(), y, target);
    Buffer<int> sums(20, 5);
    sums.fill(1);
    const Verified run = verify_into(f, target, Realization({sums}));
    CHECK(sums(19, 4) == 20);
    CHECK(run.execution()["f"].stores == 19 * 5);
}

TEST_CASE("a select stores only where its defined arm is taken, also through an inline Func") {
    const Target target = each_target();
    const Buffer<int> in = noise(Int(32), {{0, 23}});
    Func g("g"), f("f");
    g(x) = select(x % 3 == 0, undef<int>(), in(x) > 0, in(x), x < 9, undef<int>(), x);
    f(x) = g(x) * 0 + x;
    if (GENERATE(false, true)) f.vectorize(x, 4);
    spread(f, x, target);
    Buffer<int> out(23);
    out.fill(-1);
    verify_into(f, target, Realization({out}));
    for (int i = 0; i < 23; i++) CHECK(out(i) == (i % 3 == 0 || (in(i) <= 0 && i < 9) ? -1 : i));
}

TEST_CASE("each element of a Tuple is kept where it is undefined") {
    Func f("f");
    f(x) = {x, 10 * x, undef<int>()};
    f(x) = {undef<int>(), select(x > 2, f(x)[0], undef<int>()), select(x > 4, 7, undef<int>())};
    Buffer<int> a(8), b(8), c(8);
    c.fill(-1);
    verify_into(f, host(), Realization({a, b, c}));
    CHECK((a(5) == 5 && b(2) == 20 && b(3) == 3 && c(4) == -1 && c(5) == 7));
}

TEST_CASE("an undefined coordinate drops its store") {
    Func f("f");
    const RDom r(0, 10);
    f(x) = 0;
    f(select(r % 2 == 0, r / 2, undef<int>())) += r;
    verify(f, host(), {{0, 6}});
    CHECK(Buffer<int>(f.realize({6}, host()))(4) == 8);
}

TEST_CASE("what undef leaves unwritten bounds no coordinate") {
    const Buffer<int> table = noise(Int(32), {{0, 256}});
    Func index("index"), f("f");
    index(x) = select(x < 4, cast<uint8_t>(x), undef<uint8_t>());
    f(x) = select(x < 4, table(index(x)), 0);
    index.compute_root();
    verify(f, host(), {{0, 9}});
}

TEST_CASE("undef is refused in a bound, and beside a scatter") {
    require_error(ErrorKind::Definition, {"undef"}, [] { RDom(0, undef<int>()); });
    Func f("f");
    f(x) = 0;
    f(scatter(0, 1)) = gather(undef<int>(), 1);
    require_error(ErrorKind::Definition, {"undef()", "scatter()"}, [&] { f.realize({2}, host()); });
}

} // namespace
} // namespace heddle::test
