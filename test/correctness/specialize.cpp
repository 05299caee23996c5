#include "correctness/checks.h"

namespace heddle::test {
namespace {

TEST_CASE("specialize picks the first schedule whose condition holds") {
    Param<int> mode("mode");
    Func f("f");
    f(x, y) = x * mode + y;
    f.specialize(mode == 1).vectorize(x, 4);
    f.specialize(mode > 0).parallel(y).specialize(mode == 3).vectorize(x, 2);
    for (int value = 0; value < 4; value++) {
        CAPTURE(value);
        mode.set(value);
        const Activity activity = verify(f, host(), {{0, 8}, {0, 3}}).execution()["f"];
        CHECK(activity.stores == 24);
        CHECK(activity.vector_stores == (value % 2 == 1 ? 24 : 0));
        CHECK(activity.parallel_stores == (value >= 2 ? 24 : 0));
    }
}

TEST_CASE("a specialization copies the schedule as it stands, and its condition finds it again") {
    Param<bool> wide("wide");
    Func f("f");
    f(x, y) = x - y;
    f.split(x, xo, xi, 4).specialize(wide);
    f.parallel(y).specialize(wide).vectorize(xi);
    wide.set(true);
    const Activity activity = verify(f, host(), {{0, 8}, {0, 3}}).execution()["f"];
    CHECK(activity.vector_stores == 24);
    CHECK(activity.parallel_stores == 0);
}

TEST_CASE("a specialization knows its condition") {
    ImageParam in(UInt(8), 2, "in");
    Func f("f");
    f(x, y) = in(x, y) / 2;
    SECTION("an extent becomes constant") {
        f.specialize(f.output_buffer().height() == 3).unroll(y);
        in.set(noise(UInt(8), {{0, 8}, {0, 5}}));
        verify(f, host(), {{0, 8}, {0, 5}});
        CHECK(verify(f, host(), {{0, 8}, {0, 3}}).execution()["f"].stores == 24);
    }
    SECTION("a stride becomes constant") {
        in.dim(0).set_stride(Expr());
        f.specialize(in.dim(0).stride() == 3).vectorize(x, 16);
        Buffer<uint8_t> pixels = Buffer<uint8_t>::make_interleaved(32, 2, 3);
        fill_with_noise(pixels);
        in.set(pixels.sliced(2, 1));
        const ir::Module module = verify(f, host(), {{0, 32}, {0, 2}}).module();
        const ir::Symbol *stride = module.arguments[0].dimensions[0].stride.assumed;
        for (const ir::For &loop : find_all<ir::For>(module)) {
            if (loop.kind != ir::LoopKind::Vectorized) continue;
            ir::for_each_stmt(loop.body, [&](const ir::Stmt &stmt) {
                for (const ir::Expr e : ir::expressions_of(stmt)) CHECK_FALSE(e->depends_on(stride));
            });
        }
    }
}

TEST_CASE("a producer that the chosen specialization does not read is not computed, nor is its input needed") {
    const Target target = each_target();
    Param<bool> blurred("blurred");
    ImageParam in(Int(32), 1, "in");
    Func g("g"), f("f");
    g(x) = in(x - 1) + in(x + 1);
    f(x) = select(blurred, g(x), in(x));
    g.compute_root();
    spread(f, x, target);
    f.specialize(blurred);
    in.set(noise(Int(32), {{0, 9}}));
    blurred.set(false);
    CHECK(verify(f, target, {{1, 7}}).execution()["g"].stores == 0);
    const Buffer<int> copied = f.realize({9}, target);
    CHECK(copied(8) == Buffer<int>(in.get())(8));
    blurred.set(true);
    CHECK(verify(f, target, {{1, 7}}).execution()["g"].stores == 7);
}

TEST_CASE("an update is specialized apart, with producers in each branch's loops") {
    Param<int> count("count");
    const RDom r(0, count);
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = x;
    f(x) += g(x + r);
    f.update().specialize(count == 4).unroll(r);
    g.compute_at(f, x);
    count.set(GENERATE(0, 3, 4));
    CHECK(verify(f, host(), {{0, 5}}).execution()["g"].stores == 5 * count.get());
}

TEST_CASE("specialize_fail rejects what no specialization takes") {
    Param<int> mode("mode");
    Func f("f");
    f(x) = x + mode;
    f.specialize(mode == 1);
    f.specialize_fail("mode must be {1}");
    mode.set(1);
    verify(f, host(), {{0, 4}});
    mode.set(2);
    CHECK_THROWS_WITH(f.realize({4}), Catch::Matchers::ContainsSubstring("mode must be {1}"));
    require_error(ErrorKind::Schedule, {"specialize_fail"}, [&] { f.specialize(mode == 2); });
}

TEST_CASE("a specialization's condition is a bool of parameters") {
    Param<int> mode("mode");
    Func f("f");
    f(x) = x;
    require_error(ErrorKind::Schedule, {"specialize", "x"}, [&] { f.specialize(x > 0); });
    require_error(ErrorKind::Schedule, {"specialize", "int32"}, [&] { f.specialize(mode); });
}

TEST_CASE("partition policies decide whether a loop has a steady state") {
    ImageParam in(Int(32), 2, "in");
    in.set(noise(Int(32), {{0, 20}, {0, 6}}));
    const Func edge = BoundaryConditions::repeat_edge(in);
    Func f("f");
    f(x, y) = edge(x - 1, y - 1);
    const auto edge_stores = [&] { return verify(f, host(), {{0, 20}, {0, 6}}).execution()["f"].edge_stores; };
    const auto loops = [&] { return find_all<ir::For>(verify(f, host(), {{0, 20}, {0, 6}}).module()).size(); };
    CHECK(edge_stores() < 20);
    const size_t usual = loops();
    f.always_partition(y);
    CHECK(loops() > usual);
    f.never_partition(x, y);
    CHECK(edge_stores() == 120);
    CHECK(loops() == 2);
}

} // namespace
} // namespace heddle::test
