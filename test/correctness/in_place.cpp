// Outputs that overlap inputs.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("a pointwise pipeline runs in place, changing each point once") {
    const Target target = each_target();
    ImageParam in(Int(32), 2, "in");
    Func f("f");
    f(x, y) = in(x, y) * 2 + 1;
    f.vectorize(x, 4);
    spread(f, y, target);
    for (int width = 1; width <= 9; width++) {
        CAPTURE(width);
        const Buffer<> data = noise(Int(32), {{0, width}, {0, 6}});
        in.set(data);
        CHECK_FALSE(verify_into(f, target, Realization(data)).was_fast());
    }
}

TEST_CASE("overlaps that would change the result are refused") {
    const Target target = each_target();
    ImageParam in(Int(32), 1, "source");
    Func f("result");
    Buffer<int> data = noise(Int(32), {{0, 12}});
    const Buffer<int> original = data.copy();
    in.set(data);
    SECTION("a stencil") {
        f(x) = in(x) + in(x + 1);
    }
    SECTION("a shifted view") {
        f(x) = in(x);
        in.set(data.translated(0, -1));
    }
    SECTION("an update that reads the input again") {
        f(x) = in(x) + 1;
        f(x) += in(x);
    }
    SECTION("a producer whose update reads other positions") {
        const RDom r(1, 10);
        Func scan("scan");
        scan(x) = in(x);
        scan(r) += scan(r - 1);
        f(x) = scan(x);
    }
    spread(f, x, target);
    require_error(ErrorKind::Argument, {"source", "result"}, [&] { f.realize(data.cropped(0, 0, 11), target); });
    for (int i = 0; i < 12; i++) CHECK(data(i) == original(i));
}

TEST_CASE("disjoint parts of one allocation do not overlap") {
    const Target target = each_target();
    ImageParam in(Int(32), 1, "in");
    Func f("f");
    f(x) = in(x - 10) + in(x - 9);
    spread(f, x, target);
    const Buffer<> data = noise(Int(32), {{0, 19}});
    in.set(data.cropped(0, 0, 10));
    verify_into(f, target, Realization(data.cropped(0, 10, 9)));
}

} // namespace
} // namespace heddle::test
