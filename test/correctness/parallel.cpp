// Parallel loops.
#include "correctness/checks.h"

#include <thread>

namespace heddle::test {
namespace {

TEST_CASE("a parallel loop runs each iteration once") {
    Func f("f");
    f(x, y) = x + y;
    f(x, y) += 1;
    f.update().parallel(y);
    for (const int height : {0, 1, 2, 67}) {
        CHECK(verify(f, host(), {{0, 5}, {-3, height}}).execution()["f"].parallel_stores == 5 * height);
    }
}

TEST_CASE("tasks of several iterations have their own producers") {
    const Buffer<> in = noise(Int(32), {{0, 300}, {0, 66}});
    Func g("g"), f("f");
    g(x, y) = in(x, y) * 2;
    f(x, y) = g(x, y) - g(x, y + 2);
    f.parallel(y, 8);
    g.compute_at(f, y).vectorize(x, 4);
    const Activity activity = verify(f, host(), {{0, 300}, {0, 64}}).execution()["g"];
    CHECK(activity.allocations == 8);
    CHECK(activity.parallel_stores == 8 * 10 * 300);
}

TEST_CASE("parallel loops nest") {
    Func g("g"), f("f");
    g(x, y, z) = x * y - z;
    f(x, y, z) = g(x, y, z) + g(x + 1, y + 1, z);
    f.parallel(z).parallel(y);
    g.compute_at(f, z).parallel(y).parallel(x, 3);
    const ir::Module module = verify(f, host(), {{0, 9}, {0, 8}, {0, 7}}).module();
    CHECK(std::ranges::count(find_all<ir::For>(module), ir::LoopKind::Parallel, &ir::For::kind) >= 4);
}

TEST_CASE("one pipeline runs on many threads at once") {
    const Target target = each_target();
    Param<int> shift("shift");
    Func g("g"), f("f");
    g(x, y) = x * y + shift;
    f(x, y) = g(x, y) + g(x, y + 1);
    g.compute_root().parallel(y);
    spread(f, y, target);
    const Callable callable = f.compile_to_callable({shift}, target);
    std::array<int, 4> wrong{};
    std::vector<std::jthread> threads;
    for (int t = 0; t < 4; t++) {
        threads.emplace_back([&, t] {
            for (int size = 1; size < 12; size++) {
                const Buffer<int> out(size, size);
                callable(t, out);
                out.for_each_element([&](int i, int j) { wrong[t] += out(i, j) != i * (2 * j + 1) + 2 * t; });
            }
        });
    }
    threads.clear();
    CHECK(wrong == std::array<int, 4>{});
}

TEST_CASE("schedules that would race are refused") {
    Func shared("shared"), f("f");
    shared(x) = x;
    SECTION("a parallel scan") {
        const RDom r(1, 7);
        shared(r) += shared(r - 1);
        require_error(ErrorKind::Schedule, {"shared"}, [&] {
            shared.update().parallel(r);
            shared.realize({8}, host());
        });
    }
    SECTION("storage outside the parallel loop that fills it") {
        f(x) = shared(x) + shared(x + 1);
        f.parallel(x);
        shared.store_root().compute_at(f, x);
        require_error(ErrorKind::Schedule, {"shared"}, [&] { f.realize({8}, host()); });
    }
}

} // namespace
} // namespace heddle::test
