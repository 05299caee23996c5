// Funcs with several values, and pipelines with several outputs.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("each element of a tuple has storage of its own type") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x) = Tuple(cast<uint8_t>(x * 40), cast<double>(x) / 4, x % 3 == 0);
    f(x) = Tuple(select(g(x)[2], g(x + 1)[1], cast<double>(g(x - 1)[0])), g(x)[2]);
    g.compute_root().vectorize(x, 4);
    spread(g, x, target);
    spread(f, x, target);
    std::set<int> widths;
    const ir::Module module = verify(f, target, {{-2, 19}}).module();
    for (const ir::Allocate &allocate : find_all<ir::Allocate>(module)) widths.insert(allocate.buffer->type.bytes());
    CHECK(widths == std::set{1, 8});
}

TEST_CASE("an update reads every element before it stores any") {
    const Target target = each_target();
    const RDom r(0, 9);
    Func f("f");
    f(x) = Tuple(x, 1);
    f(x) = Tuple(f(x)[1], f(x)[0] + f(x)[1] + r);
    if (GENERATE(false, true)) f.update().vectorize(x, 4);
    spread(f.update(), x, target);
    verify(f, target, {{0, 11}});
}

TEST_CASE("an update's coordinates are read before it stores") {
    const RDom r(0, 12);
    Func f("f");
    f(x) = Tuple(x * 3 + 1, 0);
    f(clamp(f(r % 8)[0] % 8, 0, 7)) = Tuple(r + 5, f(r % 8)[0]);
    verify(f, host(), {{0, 8}});
}

TEST_CASE("updating one element keeps the others") {
    const Target target = each_target();
    Func f("f");
    f(x) = Tuple(x, cast<int8_t>(x * 9));
    f(x)[1] += cast<int8_t>(f(x)[0]);
    spread(f.update(), x, target);
    verify(f, target, {{0, 30}});
}

TEST_CASE("an argmax keeps the first of equal maxima") {
    const Target target = each_target();
    const Buffer<> in = noise(UInt(8), {{0, 40}, {0, 6}});
    const RDom r(0, 40);
    const Expr key = in(r, y) / 64;
    Func f("f");
    f(y) = Tuple(0, cast<uint8_t>(0));
    f(y) = select(key > f(y)[1], Tuple(r, key), f(y));
    spread(f.update(), y, target);
    verify(f, target, {{0, 6}});
}

TEST_CASE("outputs of different sizes share a producer") {
    const Target target = each_target();
    Func g("g"), left("left"), right("right");
    g(x) = x * x;
    left(x) = g(x - 1);
    right(x, y) = cast<uint8_t>(g(x + y));
    g.compute_root();
    spread(left, x, target);
    const Realization outputs(std::vector{noise(Int(32), {{0, 6}}), noise(UInt(8), {{2, 5}, {0, 3}})});
    CHECK(verify_into(Pipeline({left, right}), target, outputs).execution()["g"].stores == 10);
}

} // namespace
} // namespace heddle::test
