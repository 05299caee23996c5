// Where a producer is computed, seen in how often it runs and how much it allocates.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

struct Blur {
    Func g{"g"}, f{"f"};

    Blur() {
        g(x, y) = x * y + x;
        f(x, y) = g(x, y) + g(x + 1, y) + g(x, y + 1) + g(x + 1, y + 1);
    }

    Activity producer(const Target &target = host()) const {
        return verify(f, target, {{0, 8}, {0, 8}}).execution()["g"];
    }
};

TEST_CASE_METHOD(Blur, "an inlined producer has no storage") {
    CHECK(producer().allocations == 0);
}

TEST_CASE_METHOD(Blur, "compute_root computes each point once") {
    const Target target = each_target();
    g.compute_root();
    spread(f, y, target);
    const Activity activity = producer(target);
    CHECK(activity.stores == 81);
    CHECK(activity.allocations == 1);
}

TEST_CASE_METHOD(Blur, "compute_at a row") {
    g.compute_at(f, y);
    const Activity activity = producer();
    CHECK(activity.stores == 8 * 18);
    CHECK(activity.largest_allocation == 18);
}

TEST_CASE_METHOD(Blur, "compute_at a point") {
    const Target target = each_target();
    g.compute_at(f, x);
    spread(f, y, target);
    const Activity activity = producer(target);
    CHECK(activity.stores == 64 * 4);
    CHECK(activity.largest_allocation == 4);
}

TEST_CASE_METHOD(Blur, "a tile's producer has a constant size, and lives on the stack") {
    const Target target = each_target();
    f.tile(x, y, xo, yo, xi, yi, 4, 2);
    g.compute_at(f, xo);
    spread(f, yo, target);
    CHECK(producer(target).stores == 8 * 15);
    const Verified run = verify(f, target, {{-1, 11}, {2, 9}});
    CHECK(run.execution()["g"].largest_allocation == 15);
    CHECK(memory_of(run.module(), "g") == ir::Memory::Stack);
}

TEST_CASE_METHOD(Blur, "a producer inside a producer") {
    Func out("out");
    out(x, y) = f(x, y) - f(x, y + 1) + g(x, y);
    f.compute_at(out, y);
    g.compute_at(out, y);
    const Execution execution = verify(out, host(), {{0, 8}, {0, 4}}).execution();
    CHECK(execution["f"].stores == 4 * 16);
    CHECK(execution["g"].stores == 4 * 27);
}

TEST_CASE("a producer at a loop of an update") {
    const RDom r(0, 5);
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = 0;
    f(x) += g(x + r) + g(x + r + 1);
    const bool at_domain = GENERATE(false, true);
    g.compute_at(f, at_domain ? VarOrRVar(r) : VarOrRVar(x));
    CHECK(verify(f, host(), {{0, 3}}).execution()["g"].stores == (at_domain ? 3 * 5 * 2 : 3 * 6));
}

TEST_CASE("a producer at a loop that two stages have") {
    Func g("g"), f("f");
    g(x) = x * x;
    f(x) = g(x);
    f(x) += g(x + 10);
    g.compute_at(f, x);
    CHECK(verify(f, host(), {{0, 6}}).execution()["g"].stores == 12);
}

TEST_CASE("illegal placements are refused") {
    Func producer("producer"), middle("middle"), consumer("consumer");
    producer(x, y) = x + y;
    middle(x, y) = producer(x, y);
    consumer(x, y) = middle(x, y) + producer(x, y + 1);
    middle.compute_root();
    const auto refuses = [&](const std::function<void()> &schedule) {
        require_error(ErrorKind::Schedule, {"producer"}, [&] {
            schedule();
            consumer.realize({4, 4}, host());
        });
    };
    SECTION("a loop that does not hold every use") {
        refuses([&] { producer.compute_at(consumer, y); });
    }
    SECTION("a loop that does not exist") {
        refuses([&] { producer.compute_at(middle, z); });
    }
    SECTION("storage inside the computation") {
        refuses([&] { producer.compute_root().store_at(consumer, y); });
    }
}

} // namespace
} // namespace heddle::test
