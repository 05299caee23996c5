// Stages that share their outer loops.
#include "correctness/observers.h"

namespace heddle::test {
namespace {

struct Siblings : Observer {
    Func p{"p"}, a{"a"}, b{"b"}, f{"f"};
    const Box box{{-1, 9}, {2, 7}};

    Siblings() {
        p(x, y) = x * x - 3 * y;
        a(x, y) = p(x, y) + p(x + 1, y);
        b(x, y) = p(x, y - 1) * p(x, y);
    }

    void finish() {
        f(x, y) = a(x, y) + b(x - 1, y + 2) + b(x, y + 3);
        a.compute_root();
        b.compute_root();
    }

    /// For each row that is stored, its Func's letter and y.
    std::string order() {
        a.trace_stores();
        b.trace_stores();
        f.realize(this, {1, 2}, host());
        std::string text;
        for (const Event &event : events)
            if (event.code == halide_trace_store && event.coordinates[0] == 0)
                text += event.func[0] + std::to_string(event.coordinates[1]);
        return text;
    }
};

TEST_CASE_METHOD(Siblings, "a stage may share the loops of one whose values no result depends on") {
    f(x, y) = a(x, y) * 0 + b(x - 1, y + 2);
    a.compute_root();
    b.compute_root().compute_with(a, x, GENERATE(LoopAlignStrategy::Auto, LoopAlignStrategy::AlignEnd));
    const Execution execution = verify(f, host(), box).execution();
    CHECK(execution["a"].stores == 0);
    CHECK(execution["b"].stores == 9 * 7);
}

TEST_CASE_METHOD(Siblings, "shared loops line up by coordinate, by start or by end") {
    finish();
    using Case = std::pair<LoopAlignStrategy, std::string>;
    const auto [align, expected] =
        GENERATE(Case{LoopAlignStrategy::Auto, "a0a1b2b3b4"}, Case{LoopAlignStrategy::AlignStart, "a0b2a1b3b4"},
                 Case{LoopAlignStrategy::AlignEnd, "b2a0b3a1b4"});
    b.compute_with(a, GENERATE(x, y), {{y, align}});
    verify(f, host(), box);
    if (align != LoopAlignStrategy::Auto) b.compute_with(a, y, align);
    CHECK(order() == expected);
}

TEST_CASE_METHOD(Siblings, "a producer in a shared loop serves both stages") {
    f(x, y) = a(x, y) + b(x, y);
    a.compute_root();
    b.compute_root().compute_with(a, y);
    p.compute_at(a, y);
    const bool slides = GENERATE(false, true);
    if (slides) p.store_root();
    const Activity activity = verify(f, host(), box).execution()["p"];
    CHECK(activity.stores == 10 * (slides ? 8 : 14));
    CHECK(activity.largest_allocation == 10 * 2);
}

TEST_CASE_METHOD(Siblings, "shared loops may be tiles, parallel or vectors, of regions that differ") {
    finish();
    for (Func each : {a, b}) each.tile(x, y, xo, yo, xi, yi, 4, 2).parallel(yo).vectorize(xi);
    b.compute_with(a, GENERATE(yo, xo, yi, xi), GENERATE(LoopAlignStrategy::NoAlign, LoopAlignStrategy::AlignEnd));
    if (GENERATE(false, true)) p.compute_at(a, yo);
    const Verified run = verify(f, host(), box);
    CHECK(run.execution()["b"].parallel_stores > 0);
    CHECK(std::ranges::count(find_all<ir::For>(run.module()), ir::LoopKind::Parallel, &ir::For::kind) == 1);
    verify(f, host(), {{0, 1}, {0, 1}});
}

TEST_CASE_METHOD(Siblings, "stages share a kernel") {
    const Target target = each_gpu_target();
    finish();
    for (Func each : {a, b}) each.gpu_tile(x, y, xo, yo, xi, yi, 4, 2);
    const bool shares_threads = GENERATE(false, true);
    b.compute_with(a, shares_threads ? xi : xo);
    if (GENERATE(false, true)) p.compute_at(a, xo).gpu_threads(x, y);
    CHECK(verify(f, target, box).execution().launches.size() == 1);
}

TEST_CASE_METHOD(Siblings, "each point of a shared update runs once, and the stages keep their order") {
    const RDom r(0, 3);
    a(x, y) += r * x;
    b(x, y) = b(x, y) * 2 + 1;
    b(x, y) -= y;
    finish();
    if (GENERATE(false, true)) b.compute_with(a, y);
    a.update().compute_with(b.update(GENERATE(0, 1)), x);
    verify(f, host(), box);
}

TEST_CASE_METHOD(Siblings, "three stages share loops to different depths, as outputs or inside a consumer") {
    Func c("c");
    c(x, y) = x - y;
    b.compute_with(a, y);
    c.compute_with(b, x);
    verify(Pipeline({a, b, c}), host(), box);
    f(x, y) = a(x, y) + b(x + 1, y - 1) + c(x - 1, y + 1);
    f.split(y, yo, yi, 3);
    for (Func each : {a, b, c}) each.compute_at(f, yo);
    verify(f, host(), box);
}

TEST_CASE_METHOD(Siblings, "the stage that is named may have specializations") {
    finish();
    Param<bool> wide("wide");
    a.specialize(wide).vectorize(x, 4);
    b.compute_with(a, y, LoopAlignStrategy::AlignStart);
    wide.set(GENERATE(false, true));
    verify(f, host(), box);
}

TEST_CASE_METHOD(Siblings, "stages that cannot share loops are refused") {
    const auto refuses = [&](const std::string &words) {
        require_error(ErrorKind::Schedule, {"cannot be computed with", words}, [&] { f.realize({8, 8}, host()); });
    };
    a(x, y) += 1;
    b(x, y) += 1;
    finish();
    b.compute_with(a, x);
    SECTION("order") {
        b.reorder(y, x), refuses("same place");
    }
    SECTION("kind") {
        a.parallel(y), refuses("same kind");
    }
    SECTION("level") {
        b.compute_at(f, y), refuses("same level");
    }
    SECTION("a stage of the consumer that needs only one") {
        f(x, y) += b(x, y);
        a.compute_at(f, y), b.compute_at(f, y), refuses("has no use for the other");
    }
    SECTION("dependence") {
        b.compute_with(p.compute_root(), y), refuses("needs the values");
    }
    SECTION("cycle") {
        a.compute_with(b, y), refuses("in turn");
    }
    SECTION("stranger") {
        b.compute_with(lambda(x, y, 0), y), refuses("in this pipeline");
    }
    SECTION("own specialization") {
        b.specialize(Param<bool>()), refuses("specializations");
    }
    SECTION("crossed") {
        b.compute_with(a.update(), y), b.update().compute_with(a, y), refuses("out of order");
    }
}

TEST_CASE("either partner's tail widens what a producer in their shared loop reads") {
    const bool leader_rounds = GENERATE(true, false);
    Func source("source"), p("p"), a("a"), b("b"), f("f");
    source(x, y) = x * y;
    p(x, y) = source(x, y) + 1;
    a(x, y) = p(x, y) * 2;
    b(x, y) = p(x, y) * 3;
    f(x, y) = a(x, y) + b(x, y);
    source.compute_root();
    a.compute_root().split(y, yo, yi, 16, leader_rounds ? TailStrategy::RoundUp : TailStrategy::GuardWithIf);
    b.compute_root().split(y, yo, yi, 16, leader_rounds ? TailStrategy::GuardWithIf : TailStrategy::RoundUp);
    b.compute_with(a, yo);
    p.compute_at(a, yo);
    CHECK(verify(f, host(), {{0, 5}, {0, 17}}).execution()["source"].largest_allocation == 5 * 32);
}

} // namespace
} // namespace heddle::test
