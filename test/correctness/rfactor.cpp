// rfactor, and other directives that rearrange an update: each of its points must still count exactly once.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

struct Factored {
    Target target = each_target();
    Buffer<> in = noise(Int(32), {{0, 37}, {0, 11}});
    RVar outer{"outer"}, inner{"inner"};
    Func f{"f"};

    /// Runs the iterations of `z` side by side.
    void share_out(Func partial) const {
        partial.compute_root();
        if (target.has_gpu_feature())
            partial.update().gpu_blocks(z);
        else
            partial.update().parallel(z);
    }
};

TEST_CASE_METHOD(Factored, "rfactor gives each slice of a sum its own partial result") {
    const RDom r(0, 37);
    f(y) = 100;
    f(y) += in(r, y);
    const bool keeps_outer = GENERATE(true, false);
    const Func partial = f.update().split(r, outer, inner, 8).rfactor(keeps_outer ? outer : inner, z);
    share_out(partial);
    const Activity activity = verify(f, target, {{0, 3}}).execution()[partial.name()];
    CHECK(activity.largest_allocation == 3 * (keeps_outer ? 5 : 8));
    CHECK(activity.parallel_stores + activity.device_stores == 3 * 37);
}

TEST_CASE_METHOD(Factored, "rfactor after a pure Var is split") {
    const RDom r(0, 37);
    f(y) += in(r, y);
    share_out(f.update().split(y, yo, yi, 4).split(r, outer, inner, 5).rfactor(outer, z));
    for (const int rows : {1, 4, 11}) verify(f, target, {{0, rows}});
}

TEST_CASE_METHOD(Factored, "rfactor makes a histogram parallel") {
    RDom r(0, 37, 0, 11);
    r.where(r.x != r.y);
    f(x) = 0;
    f(in(r.x, r.y) & 15) += 1;
    share_out(f.update().rfactor(r.y, z));
    CHECK(find_all<ir::AtomicUpdate>(verify(f, target, {{0, 16}}).module()).empty());
}

TEST_CASE_METHOD(Factored, "rfactor keeps the first of equal minima on every target") {
    const RDom r(0, 37, 0, 11);
    const Expr value = in(r.x, r.y) % 40;
    f() = {99, -1, -1};
    f() = select(value < f()[0], Tuple(value, r.x, r.y), f());
    share_out(f.update().rfactor(GENERATE(true, false) ? r.x : r.y, z));
    verify(f, target, {});
}

TEST_CASE_METHOD(Factored, "a partial result is factored again") {
    const RDom r(0, 37, 0, 11);
    f() += in(r.x, r.y);
    Func rows = f.update().rfactor(r.y, y).compute_root();
    share_out(rows.update().split(r.x, outer, inner, 4).rfactor(inner, z));
    verify(f, target, {});
}

TEST_CASE_METHOD(Factored, "a vectorized Var that is fused with an RVar loses no update") {
    const RDom r(0, 3);
    const RVar both("both");
    f(x) += in(x, r);
    f.update().split(x, xo, xi, 4).reorder(xi, r, xo).vectorize(xi).fuse(xi, r, both);
    if (target.has_gpu_feature()) f.update().gpu_blocks(xo);
    require_error(ErrorKind::Schedule, {f.name(), "race"}, [&] { f.compile_jit(target); });
    f.update().atomic();
    verify(f, target, {{0, 10}});
}

} // namespace
} // namespace heddle::test
