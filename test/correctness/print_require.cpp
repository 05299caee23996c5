// print, require, and the promises and checks on a pipeline's inputs.
#include "correctness/observers.h"

namespace heddle::test {
namespace {

TEST_CASE_METHOD(Observer, "print writes every kind of value, and gives its first") {
    Func f("f");
    f(x) = print(x - 1, "is", cast<uint64_t>(x - 1), cast<float>(x) / 4, cast<double>(x) * 1e10f, x == 0, "100%s") * 2;
    const Buffer<int> out = f.realize(this, {2}, host());
    CHECK(out(0) == -2);
    CHECK(printed == "-1 is 18446744073709551615 0.000000 0.000000e+00 true 100%s\n"
                     "0 is 0 0.250000 1.000000e+10 false 100%s\n");
}

TEST_CASE_METHOD(Observer, "a vector prints only its active lanes, in order") {
    Func g("g"), f("f");
    g(x) = print_when(x % 2 == 0, x * x, "at", x);
    f(x) = g(x) + 1;
    f.vectorize(x, 4, TailStrategy::GuardWithIf);
    f.realize(this, {7}, host());
    CHECK(printed == "0 at 0\n4 at 2\n16 at 4\n36 at 6\n");
}

TEST_CASE_METHOD(Observer, "a reduction prints at each admitted point, regrouped or not") {
    RDom r(0, 6);
    r.where(r != 2);
    Func f("f");
    f() += print(r);
    if (GENERATE(false, true)) f.update().vectorize(r, 4);
    CHECK(Buffer<int>(f.realize(this, {}, host()))() == 13);
    CHECK(printed == "0\n1\n3\n4\n5\n");
}

TEST_CASE("a printed coordinate is still bounded") {
    Observer observer;
    const Buffer<int> in = noise(Int(32), {{1, 3}});
    Func f("f");
    f(x) = in(print(x + 1));
    CHECK(Buffer<int>(f.realize(&observer, {3}, host()))(2) == in(3));
    CHECK(observer.printed == "1\n2\n3\n");
}

TEST_CASE("require fails with its line, its condition and the first point's values") {
    Param<int> limit("limit");
    Func g("g"), f("f");
    g(x, y) = require(x + y < limit, x * y, "too far:", x, y, 1.5f);
    f(x, y) = g(x, y) + 1;
    g.compute_at(f, y).vectorize(x, 4);
    if (GENERATE(false, true)) f.parallel(y);
    limit.set(100);
    verify(f, host(), {{0, 9}, {0, 3}});
    limit.set(10);
    require_error(ErrorKind::Argument, {"print_require.cpp", "Requirement Failed", "limit", "too far: 8 2 1.500000"},
                  [&] { f.realize({9, 3}, host()); });
}

TEST_CASE("a requirement in a bound is checked before anything is written") {
    Param<int> count("count");
    const RDom r(0, require(count < 5, count, "count is", count));
    Func f("f");
    f(x) = 1;
    f(x) += r;
    Pipeline pipeline(f);
    count.set(7);
    Buffer<int> out(3);
    out.fill(0);
    require_error(ErrorKind::Argument, {"count is 7"}, [&] { pipeline.realize(out, host()); });
    CHECK(out.all_equal(0));
    count.set(3);
    pipeline.realize(out, host());
    CHECK(out.all_equal(4));
}

TEST_CASE("a kernel cannot print, require or trace") {
    Func f("f");
    const int which = GENERATE(0, 1, 2);
    f(x) = which == 0 ? print(x) : which == 1 ? require(x >= 0, x) : x;
    if (which == 2) f.trace_stores();
    f.gpu_tile(x, xo, xi, 4);
    require_error(ErrorKind::Schedule, {f.name(), "GPU kernel"}, [&] { f.realize({8}, emulator()); });
}

TEST_CASE("a promise bounds a coordinate that depends on data") {
    const Target target = each_target();
    const Buffer<int> table = noise(Int(32), {{2, 5}});
    Buffer<int> index(9);
    index.fill([](int i) { return 2 + i % 5; });
    Func f("f");
    f(x) = table(unsafe_promise_clamped(index(x), 2, 6)) + select(x < 8, likely_if_innermost(x), 0);
    f.vectorize(x, 4);
    spread(f, x, target);
    verify(f, target, {{0, 9}});
    require_error(ErrorKind::Definition, {"uint8", "300"}, [] { unsafe_promise_clamped(cast<uint8_t>(x), 0, 300); });
}

TEST_CASE("set_host_alignment is checked on entry") {
    ImageParam in(UInt(8), 1, "in");
    in.set_host_alignment(32);
    Func f("f");
    f(x) = in(x + 1);
    const Buffer<uint8_t> all = noise(UInt(8), {{0, 40}});
    in.set(all);
    verify(f, host(), {{0, 9}});
    in.set(Buffer<uint8_t>(all.get()->cropped(0, 1, 39)));
    require_error(ErrorKind::Argument, {"in", "multiple of 32"}, [&] { f.realize({9}, host()); });
}

} // namespace
} // namespace heddle::test
