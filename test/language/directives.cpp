#include "lang/revision.h"
#include "language/meaning.h"

#include <array>

using namespace heddle;
using namespace heddle::test;

namespace {

/// Innermost first, without Var::outermost().
std::string loops(const Func &func, int stage = 0) {
    constexpr std::array kinds{"", ":parallel", ":vector", ":unrolled", ":block", ":thread", ":lane"};
    const lang::StageSchedule &schedule = data(func).stages[stage].schedule;
    std::string text;
    for (size_t i = 0; i + 1 < schedule.loops.size(); i++)
        text += (i == 0 ? "" : " ") + schedule.variables[schedule.loops[i].variable].name +
                kinds[static_cast<int>(schedule.loops[i].kind)];
    return text;
}

const lang::Function *read_by(const Func &consumer, const Func &callee) {
    return lang::resolve_call(data(consumer), data(callee));
}

} // namespace

TEST_CASE("directives arrange the loops") {
    const Var x("x"), y("y"), c("c"), xi("xi"), yi("yi"), t("t");
    Func f;
    f(x, y, c) = x;
    f(x, RDom(0, 4, "r"), c) += 1;
    CHECK(loops(f, 1) == "r.x x c");

    SECTION("on the CPU") {
        f.tile(x, y, xi, yi, 8, 4).fuse(x, y, t).parallel(t).vectorize(xi, 4).reorder(c, yi).unroll(c);
        CHECK(loops(f) == "xi.inner:vector xi c:unrolled t:parallel yi");
        CHECK(loops(f, 1) == "r.x x c");
    }
    SECTION("the name goes to the outer loop") {
        CHECK(loops(f.parallel(y, 8).rename(c, t)) == "x y.inner y:parallel t");
    }
    SECTION("on the GPU") {
        CHECK(loops(f.gpu_tile(x, y, xi, yi, 32, 2).gpu_lanes(xi)) == "xi:lane yi:thread x:block y:block c");
    }
    SECTION("in one GPU thread") {
        CHECK(loops(f.gpu_single_thread()) == "x y c single_thread:thread single_block:block");
    }
}

TEST_CASE("a refused directive lists the choices and changes nothing") {
    const Var x("x"), y("y"), z("z"), xi("xi");
    Func f;
    CHECK_REFUSED("to be defined", f.vectorize(x));
    f(x, y) = x;
    CHECK_REFUSED("are: x, y, Var::outermost()", f.unroll(z));
    CHECK_REFUSED("already has one", f.tile(x, y, xi, xi, 2, 2));
    CHECK_REFUSED("by 0", f.split(x, x, xi, 0));
    CHECK_REFUSED("cannot depend on y", f.split(x, x, xi, y));
    CHECK_REFUSED("may not fit an int32", f.split(x, x, xi, 2.0f));
    CHECK_REFUSED("names x twice", f.reorder(x, y, x));
    CHECK_REFUSED("inside another loop", f.reorder(Var::outermost(), x));
    CHECK_REFUSED("other than CUDA", f.gpu_tile(x, xi, 4, TailStrategy::Auto, DeviceAPI::Metal));
    CHECK_REFUSED("GPUShared", f.store_in(MemoryType::VTCM));
    CHECK_REFUSED("dimensions are (x, y)", f.bound(z, 0, 1));
    CHECK_REFUSED("no update(0)", f.update());
    CHECK(loops(f) == "x y");
}

TEST_CASE("a pipeline's revision follows exactly what it depends on") {
    const Var x;
    const ImageParam in(Int(32), 1);
    Param<int> p;
    LoopLevel level;
    Func f = lambda(x, in(x) + p);
    const Func g = lambda(x, f(x));
    uint64_t last = lang::pipeline_revision({&data(g)});
    const auto changed = [&] {
        return std::exchange(last, lang::pipeline_revision({&data(g)})) != lang::pipeline_revision({&data(g)});
    };

    lambda(x, f(x)).vectorize(x, 4);
    p.set(3);
    CHECK_FALSE(changed());
    f.compute_at(level);
    CHECK(changed());
    level.set(LoopLevel::root());
    CHECK(changed());
    in.dim(0).set_min(0);
    CHECK(changed());
    f.in();
    CHECK(changed());
    f.in().unroll(x, 2);
    CHECK(changed());
}

TEST_CASE("in() redirects the right calls") {
    const Var x("x");
    const RDom r(0, 3);
    Func f = lambda(x, x);
    const Func g = lambda(x, f(x)), h = lambda(x, f(x)), hidden, summed = lambda(x, sum(f(x + r), hidden));

    const Func own = f.in(g), global = f.in();
    CHECK(own.same_as(f.in(g)));
    CHECK(own.args()[0].same_as(x));
    CHECK(read_by(g, f) == &data(own));
    CHECK(read_by(h, f) == &data(global));
    CHECK(read_by(own, f) == &data(f));
    CHECK(read_by(global, f) == &data(f));

    const Func outer = f.in().in();
    CHECK(read_by(h, f) == &data(outer));
    CHECK(read_by(outer, global) == &data(global));
    const Func for_sum = f.in(summed);
    CHECK(read_by(hidden, f) == &data(for_sum));

    CHECK_REFUSED("does not use", f.in(lambda(x, x)));
    CHECK_REFUSED("already has another", f.in({g, h}));
    CHECK_REFUSED("cannot take another definition", g(x) += 1);
    CHECK(ImageParam(UInt(8), 2).in().args()[1].same_as(_1));
}
