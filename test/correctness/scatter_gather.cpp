// Updates with several stores.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("a sorting network reads both of a pair before it stores either") {
    const Target target = each_target();
    const Buffer<int> in = noise(Int(32), {{0, 11}, {0, 4}});
    Buffer<int> pairs(2, 5);
    const int network[5][2] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}};
    pairs.fill([&](int side, int step) { return network[step][side]; });
    const RDom r(0, 5);
    const Expr low = clamp(pairs(0, r), 0, 3), high = clamp(pairs(1, r), 0, 3);
    Func f("f");
    f(x, y) = in(x, y);
    f(x, scatter(low, high)) = gather(min(f(x, low), f(x, high)), max(f(x, low), f(x, high)));
    f.update().vectorize(x, 4);
    spread(f.update(), x, target);
    verify(f, target, {{0, 11}, {0, 4}});
    const Buffer<int> out = f.realize({11, 4}, target);
    for (int i = 1; i < 4; i++) CHECK(out(7, i - 1) <= out(7, i));
}

TEST_CASE("the last of a scatter's duplicates wins, even if it restores the old value") {
    Func f("f");
    f(x) = {x, -x};
    f(scatter(1, 3, 1)) = {gather(10, 20, 30), gather(f(3)[0], f(1)[0], f(1)[1])};
    verify(f, host(), {{0, 5}});
    const Realization out = f.realize({5}, host());
    CHECK((Buffer<int>(out[0])(1) == 30 && Buffer<int>(out[1])(1) == -1 && Buffer<int>(out[1])(3) == 1));
}

TEST_CASE("a producer covers every place that is scattered to or gathered from") {
    Func g("g"), f("f");
    const RDom r(0, 6);
    g(x) = x * x;
    g(scatter(r - 9, r + 20)) += g(gather(r + 30, r));
    f(x) = g(x);
    g.compute_root();
    verify(f, host(), {{-9, 40}});
    verify(f, host(), {{22, 2}});
}

TEST_CASE("an update gives back its coordinates and values") {
    Func f("f");
    const RDom r(0, 4);
    f(x) = x;
    f(scatter(r, 7 - r)) = f(gather(7 - r, r));
    CHECK(f.update_args().size() == 1);
    CHECK_THAT((std::ostringstream() << f.update_value()).str(), Catch::Matchers::StartsWith("gather(" + f.name()));
    CHECK(Buffer<int>(f.realize({8}, host()))(1) == 6);
}

TEST_CASE("misplaced and mismatched gathers are refused") {
    Func f("f");
    require_error(ErrorKind::Definition, {"first definition", "gather()"}, [&] { f(x) = gather(x, 1); });
    f(x) = x;
    const RDom r(0, 8);
    require_error(ErrorKind::Definition, {"2 values", "3"}, [&] { f(scatter(0, 1)) = gather(1, 2, 3); });
    require_error(ErrorKind::Definition, {"int32", "float32"}, [&] { gather(1, 2.0f); });
    require_error(ErrorKind::Definition, {"inside"}, [&] { gather(1, gather(2, 3)); });
    f(scatter(r, r + 1)) = gather(f(r + 1), f(r));
    f.update().parallel(r);
    require_error(ErrorKind::Schedule, {"same element"}, [&] { f.realize({9}, host()); });
}

} // namespace
} // namespace heddle::test
