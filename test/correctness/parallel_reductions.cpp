// parallel on a reduction variable.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

bool has_parallel_loop(const ir::Module &module) {
    return std::ranges::count(find_all<ir::For>(module), ir::LoopKind::Parallel, &ir::For::kind) > 0;
}

TEST_CASE("CPU threads share a reduction of any length, with no atomics") {
    ImageParam in(Int(32), 2, "in");
    const RDom r(0, in.width());
    const RVar task("task"), step("step");
    Func f("f");
    f(y) = Tuple(y, -5000);
    f(y) = Tuple(f(y)[0] + in(r, y), max(f(y)[1], in(r, y) - 2000));
    SECTION("a task for each point") {
        f.update().parallel(r);
    }
    SECTION("tasks of vectors") {
        f.update().split(r, task, step, 16).parallel(task).vectorize(step, 4);
    }
    SECTION("tasks around the pure loop") {
        f.update().split(r, task, step, 16).reorder(step, y, task).parallel(task);
    }
    SECTION("tasks within tasks") {
        f.update().parallel(r, 16).parallel(y);
    }
    SECTION("tasks within a vector") {
        f.update().vectorize(y, 2).reorder(r, y).parallel(r, 16);
    }
    for (const int length : {0, 1, 15, 16, 17, 333}) {
        CAPTURE(length);
        in.set(noise(Int(32), {{0, length}, {0, 3}}));
        const ir::Module module = verify(f, host(), {{0, 3}}).module();
        CHECK(has_parallel_loop(module));
        CHECK(find_all<ir::AtomicUpdate>(module).empty());
    }
}

TEST_CASE("a parallel reduction may be computed in the lanes of its consumer's vector") {
    const Buffer<> in = noise(Int(32), {{0, 40}, {0, 40}});
    const RDom r(0, 37);
    const Var lane("lane");
    const RVar task("task"), step("step");
    Func f("f"), g("g");
    f(y) += in(r, y);
    // The region of f differs in size from lane to lane.
    g(x) = f(x) - f(x + x % 3);
    g.split(x, x, lane, 4).vectorize(lane);
    f.compute_at(g, lane);
    SECTION("tasks for the RVar") {
        f.update().parallel(r, 8);
    }
    SECTION("tasks around the pure loop") {
        f.update().split(r, task, step, 8).reorder(step, y, task).parallel(task).vectorize(step);
    }
    SECTION("tasks for the pure loop, around a vector of the RVar") {
        f.update().parallel(y).vectorize(r, 4);
    }
    for (const int width : {3, 4, 19}) CHECK(has_parallel_loop(verify(g, host(), {{0, width}}).module()));
}

TEST_CASE("a parallel argmin keeps the first of equals, among the points that where allows") {
    const Buffer<> in = noise(UInt(8), {{0, 19}, {0, 23}});
    RDom r(0, 19, 0, 23);
    r.where(r.x + r.y > 20);
    Func best("best"), f("f");
    f() = argmin(in(r.x, r.y) % 4, best);
    best.compute_root().update().parallel(r.y);
    CHECK(has_parallel_loop(verify(f, host(), {}).module()));
}

TEST_CASE("a parallel float sum is the same with any number of threads") {
    const Buffer<float> in = noise(Float(32), {{0, 50021}});
    const RDom r(0, 50021);
    Func total("total");
    total() += abs(in(r));
    total.update().parallel(r, 256);
    std::set<float> results;
    for (const int threads : {1, 2, 5, 5}) {
        const int before = heddle_set_num_threads(threads);
        const Buffer<float> out = total.realize({}, host());
        heddle_set_num_threads(before);
        results.insert(out());
    }
    double exact = 0;
    for (const float value : in) exact += std::abs(value);
    CHECK(results.size() == 1);
    CHECK(*results.begin() == Approx(exact).epsilon(1e-5));
}

TEST_CASE("a parallel histogram with no atomic is refused, with the remedies") {
    const RDom r(0, 100);
    Func bins("bins");
    bins(x) = 0;
    bins(r % 4) += 1;
    require_error(ErrorKind::Schedule, {"bins", "atomic", "rfactor"}, [&] {
        bins.update().parallel(r);
        bins.compile_jit(host());
    });
}

TEST_CASE("a Func that says where regrouped totals go cannot be computed among their loops") {
    const RDom r(0, 3, 0, 5);
    Func place("place"), bins("bins");
    place(x) = x / 2;
    bins(x) = 0;
    bins(clamp(place(r.x), 0, 1)) += r.y;
    bins.update().parallel(r.y);
    place.compute_root();
    verify(bins, host(), {{0, 2}});
    place.compute_at(bins, r.x);
    require_error(ErrorKind::Schedule, {"place", "where they go"}, [&] { bins.compile_jit(host()); });
}

} // namespace
} // namespace heddle::test
