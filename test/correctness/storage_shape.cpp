// The directives that shape an allocation: reorder_storage, fold_storage, bound_storage and hoist_storage.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

struct Rows {
    Func g{"g"}, f{"f"};
    const Box box{{-2, 10}, {3, 12}};

    Rows() {
        g(x, y) = x * x + 7 * y;
        f(x, y) = g(x, y - 1) - 2 * g(x, y) + g(x + 1, y + 1);
    }

    Activity run(const Target &target = host()) const { return verify(f, target, box).execution()["g"]; }
};

TEST_CASE_METHOD(Rows, "reorder_storage changes which dimension is dense") {
    g.compute_root().reorder_storage(y, x);
    const Activity activity = run();
    CHECK(activity.offsets.at(1) - activity.offsets.at(0) == 14);
    CHECK(activity.offsets.at(11) - activity.offsets.at(0) == 1);
}

TEST_CASE_METHOD(Rows, "reordered storage works in vectors and on a device") {
    const Target target = each_target();
    g.compute_root().reorder_storage(y, x).vectorize(x, 4);
    spread(g, y, target);
    spread(f, y, target);
    CHECK(run(target).largest_allocation >= 11 * 14);
}

TEST_CASE_METHOD(Rows, "fold_storage gives a ring of any size that holds the window") {
    const int rows = GENERATE(3, 5);
    g.store_root().compute_at(f, y).fold_storage(y, rows);
    const Activity activity = run();
    CHECK(activity.largest_allocation == 11 * rows);
    CHECK(activity.stores == 11 * 14);
}

TEST_CASE_METHOD(Rows, "an outer loop reuses nothing that an inner fold has overwritten") {
    f.split(x, xo, xi, 2).reorder(xi, y, xo);
    g.store_root().compute_at(f, y).fold_storage(y, 3);
    CHECK(run().stores == 5 * 3 * 14);
}

TEST_CASE_METHOD(Rows, "a fold or bound that is too small is an error, before anything is computed") {
    const bool folds = GENERATE(false, true);
    g.compute_at(f, y);
    if (folds)
        g.store_root().fold_storage(y, 2);
    else
        g.bound_storage(y, 2);
    require_error(ErrorKind::Bounds, {g.name(), folds ? "fold_storage(y, 2)" : "bound_storage(y, 2)", "is 3"},
                  [&] { f.realize({8, 8}); });
}

TEST_CASE_METHOD(Rows, "bound_storage makes a size constant") {
    g.compute_at(f, y).bound_storage(x, 32);
    CHECK(run().largest_allocation == 32 * 3);
    CHECK(memory_of(verify(f, host(), box).module(), "g") == ir::Memory::Stack);
    require_error(ErrorKind::Bounds, {"bound_storage(x, 32)", "is 41"}, [&] { f.realize({40, 2}); });
}

TEST_CASE_METHOD(Rows, "hoist_storage allocates once, and slides nothing") {
    g.compute_at(f, y).hoist_storage_root();
    const Activity activity = run();
    CHECK(activity.allocations == 1);
    CHECK(activity.largest_allocation == 11 * 3);
    CHECK(activity.stores == 11 * 3 * 12);
}

TEST_CASE("hoisted storage holds the largest iteration") {
    Func g("g"), f("f");
    g(x) = x * 3;
    f(x, y) = g(x * y);
    g.compute_at(f, y).hoist_storage_root();
    CHECK(verify(f, host(), {{0, 5}, {0, 4}}).execution()["g"].largest_allocation == 13);
}

TEST_CASE_METHOD(Rows, "storage directives that cannot apply are refused") {
    const auto refuses = [&](const char *word) {
        require_error(ErrorKind::Schedule, {word}, [&] { f.compile_jit(host()); });
    };
    SECTION("hoisting out of a parallel loop") {
        f.parallel(y);
        g.compute_at(f, x).hoist_storage_root();
        refuses("race");
    }
    SECTION("hoisting inwards") {
        g.compute_at(f, y).hoist_storage(f, x);
        refuses("hoist_storage(f");
    }
    SECTION("an inline Func") {
        g.reorder_storage(y, x);
        refuses("inlined");
    }
    SECTION("an output") {
        f.fold_storage(y, 4);
        refuses("output");
    }
    SECTION("a dimension named twice") {
        require_error(ErrorKind::Schedule, {"twice"}, [&] { g.reorder_storage(x, x); });
    }
}

} // namespace
} // namespace heddle::test
