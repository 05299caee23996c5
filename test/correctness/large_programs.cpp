// Deep and long programs compile in reasonable time, and without running out of stack.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("an expression that is squared a hundred times") {
    const Target target = each_target();
    Expr e = cast<uint32_t>(x);
    for (int i = 0; i < 100; i++) e = e * e + i;
    Func f("f");
    f(x) = e;
    spread(f, x, target);
    verify(f, target, {{0, 8}});
}

TEST_CASE("twenty inlined three-tap stencils") {
    const Target target = each_target();
    const Buffer<> in = noise(UInt(16), {{-20, 48}});
    Func f("f");
    f(x) = in(x);
    for (int i = 0; i < 20; i++) {
        Func next("f");
        next(x) = f(x - 1) + f(x) * 3 + f(x + 1);
        f = next;
    }
    spread(f, x, target);
    const ir::Module module = verify(f, target, {{0, 8}}).module();
    CHECK(ir::find_all({find_all<ir::Store>(module).at(0).writes[0].value}, ir::Op::Load).size() == 41);
}

TEST_CASE("an expression 100,000 deep") {
    Expr e = x;
    for (int i = 0; i < 100000; i++) e = i % 2 == 0 ? e + 2 : e - 1;
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(e - 50000) + e;
    g.compute_root();
    CHECK(verify(f, host(), {{0, 4}}).execution()["g"].stores == 4);
}

TEST_CASE("an expression 100,000 deep of which nothing folds") {
    const Expr first = cast<uint32_t>(x);
    Expr e = first;
    uint32_t expected = 3;
    for (int i = 1; i < 100000; i += 2) {
        e = (e + i) ^ first;
        expected = (expected + i) ^ 3;
    }
    const Buffer<uint32_t> out = lambda(x, e).realize({4}, host());
    CHECK(out(3) == expected);
}

TEST_CASE("500 stages") {
    const bool inlined = GENERATE(false, true);
    Func f("f");
    f(x) = cast<uint32_t>(x);
    for (int i = 0; i < 500; i++) {
        Func next("f");
        next(x) = f(x + i % 2) * 3 + i;
        if (!inlined) f.compute_root();
        f = next;
    }
    CHECK(find_all<ir::Allocate>(verify(f, host(), {{0, 4}}).module()).size() == (inlined ? 0 : 500));
}

TEST_CASE("1,000 updates") {
    Func f("f");
    f(x) = cast<uint32_t>(x);
    for (int i = 0; i < 1000; i++) f(i % 7) = f((i + 3) % 7) * 3 + i;
    CHECK(verify(f, host(), {{0, 7}}).execution()["f"].stores == 1007);
}

} // namespace
} // namespace heddle::test
