// in(): copies of a Func that its consumers read instead.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

struct TwoReaders {
    Target target = each_target();
    Func source{"source"}, near{"near"}, far{"far"}, f{"f"};

    TwoReaders() {
        source(x, y) = x * x - 3 * y;
        near(x, y) = source(x, y) + source(x + 1, y);
        far(x, y) = source(x + 4, y);
        f(x, y) = near(x, y) * 2 - far(x, y);
        source.compute_root();
        f.split(x, xo, xi, 8);
        if (target.has_gpu_feature()) f.gpu_blocks(xo, y).gpu_threads(xi);
    }

    /// For two tiles of one row.
    Execution run() const { return verify(f, target, {{0, 16}, {0, 1}}).execution(); }
};

TEST_CASE_METHOD(TwoReaders, "in(g) stages only what g reads") {
    const Func copy = source.in(near).compute_at(f, xo);
    const Execution execution = run();
    CHECK(execution[copy.name()].stores == 2 * 9);
    CHECK(execution[source.name()].stores == 20);
}

TEST_CASE_METHOD(TwoReaders, "each consumer may have a wrapper of its own") {
    const Func first = source.in(near).compute_at(f, xo), second = source.in(far).compute_root();
    const Execution execution = run();
    CHECK(execution[first.name()].stores == 2 * 9);
    CHECK(execution[second.name()].stores == 16);
}

TEST_CASE_METHOD(TwoReaders, "in() stages what all consumers read") {
    const Func copy = (GENERATE(true, false) ? source.in() : source.in({near, far})).compute_at(f, xo);
    CHECK(run()[copy.name()].stores == 2 * 12);
}

TEST_CASE_METHOD(TwoReaders, "in().in() stages twice") {
    const Func outer = source.in().compute_at(f, xo), inner = source.in().in().compute_at(f, xi);
    const Execution execution = run();
    CHECK(execution[outer.name()].stores == 2 * 12);
    CHECK(execution[inner.name()].stores == 16 * 5);
}

TEST_CASE("an input is staged through its wrapper") {
    const Target target = each_gpu_target();
    ImageParam in(UInt(8), 2, "in");
    in.set(noise(UInt(8), {{0, 11}, {0, 13}}));
    Func f("f");
    f(x, y) = in(y, x);
    f.gpu_tile(x, y, xo, yo, xi, yi, 4, 4);
    const Func copy = in.in().compute_at(f, xo).gpu_threads(_0, _1);
    CHECK(memory_of(verify(f, target, {{0, 13}, {0, 11}}).module(), copy.name()) == ir::Memory::Shared);
}

} // namespace
} // namespace heddle::test
