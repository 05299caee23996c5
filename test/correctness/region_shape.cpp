// The directives that widen the region computed: bound_extent, align_extent and align_bounds.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

struct Neighbours {
    ImageParam in{Int(32), 1, "in"};
    Func g{"g"}, f{"f"};

    Neighbours() {
        g(x) = in(x) * 3;
        f(x) = g(x) + g(x + 1);
        in.set(noise(Int(32), {{-16, 48}}));
    }

    int64_t points_computed(int min, int extent, const Target &target = host()) const {
        return verify(f, target, {{min, extent}}).execution()["g"].stores;
    }
};

TEST_CASE_METHOD(Neighbours, "bound_extent fixes how much is computed, but not where") {
    const Target target = each_target();
    g.compute_root().bound_extent(x, 12).vectorize(x);
    spread(f, x, target);
    CHECK(points_computed(-3, 5, target) == 12);
    CHECK(points_computed(7, 11, target) == 12);
    require_error(ErrorKind::Bounds, {"bound_extent(x, 12)", "is 13"}, [&] { f.realize({12}, target); });
}

TEST_CASE_METHOD(Neighbours, "align_extent rounds each tile's extent up") {
    f.split(x, xo, xi, 4);
    g.compute_at(f, xo).align_extent(x, 4);
    CHECK(points_computed(1, 12) == 3 * 8);
}

TEST_CASE_METHOD(Neighbours, "align_bounds moves both ends out") {
    g.compute_root().align_bounds(x, 8, GENERATE(0, 8));
    CHECK(points_computed(-1, 3) == 16);
    CHECK(points_computed(0, 7) == 8);
    CHECK(points_computed(0, 8) == 16);
}

TEST_CASE_METHOD(Neighbours, "an aligned region needs no tail, and does need its input") {
    g.compute_root().align_bounds(x, 4, 1).vectorize(x, 4);
    const Activity activity = verify(f, host(), {{2, 9}}).execution()["g"];
    CHECK(activity.vector_stores == 12);
    CHECK(activity.edge_stores == 0);
    in.set(noise(Int(32), {{0, 9}}));
    require_error(ErrorKind::Bounds, {"in", "[-3, 8]"}, [&] { f.realize({8}); });
}

} // namespace
} // namespace heddle::test
