// Boundary conditions.
#include "correctness/checks.h"
#include "correctness/instruction_sets.h"

namespace heddle::test {
namespace {

using namespace BoundaryConditions;

std::vector<Func> all_conditions(const ImageParam &in) {
    return {repeat_edge(in), repeat_image(in), mirror_image(in), mirror_interior(in), constant_exterior(in, 9)};
}

TEST_CASE("each boundary condition has its own pattern") {
    int data[] = {1, 2, 3};
    ImageParam in(Int(32), 1, "in");
    in.set(Buffer<int>(data));
    std::vector<std::string> patterns;
    for (const Func &extended : all_conditions(in)) {
        Func f("f");
        f(x) = extended(x - 4);
        const Buffer<int> out = f.realize({11}, host());
        patterns.emplace_back();
        for (int i = 0; i < 11; i++) patterns.back() += std::to_string(out(i));
    }
    CHECK(patterns ==
          std::vector<std::string>{"11111233333", "31231231231", "33211233211", "12321232123", "99991239999"});
}

TEST_CASE("boundary conditions read nothing outside an input of any size") {
    const Target target = each_target();
    const bool vectorized = GENERATE(false, true);
    ImageParam in(Int(32), 2, "in");
    std::vector<Func> outputs;
    for (const Func &extended : all_conditions(in)) {
        Func f("f");
        f(x, y) = extended(x - 1, y) * 3 + extended(x + 2, y - 1);
        if (vectorized) f.vectorize(x, 4);
        spread(f, y, target);
        outputs.push_back(f);
    }
    const Pipeline pipeline(outputs);
    for (const Box &box : {Box{{0, 1}, {0, 1}}, Box{{0, 2}, {3, 2}}, Box{{-3, 5}, {-1, 3}}, Box{{1, 17}, {0, 4}}}) {
        for (const Against side : {Against::Start, Against::End}) {
            const GuardedBuffer data(Int(32), dense(box), side);
            fill_with_noise(data.buffer());
            in.set(data.buffer());
            verify(pipeline, target, {{-9, 35}, {-4, 11}});
        }
    }
}

TEST_CASE("a clamped vector under a mask reads only what its set lanes need, and gathers nothing") {
    const Target target = GENERATE(from_range(instruction_sets()));
    const Type type = GENERATE(UInt(8), Int(32));
    const int step = GENERATE(1, 2);
    ImageParam in(type, 1, "in");
    Param<int> limit("limit", 1000);
    RDom r(0, 40);
    r.where(r >= 3);
    Func out("out");
    // The clamp may reach far past the input, which ends at a guard page.
    out(x) = in(clamp(step * x - 2, 0, limit));
    out(r) += in(clamp(step * r - 9, 0, limit));
    out.vectorize(x, 16, TailStrategy::GuardWithIf).update().vectorize(r, 16);
    const GuardedBuffer data(type, dense(Box{{0, 42 * step - 1}}), Against::End);
    fill_with_noise(data.buffer());
    in.set(data.buffer());
    for (const int high : {1000, 36, 0}) {
        limit.set(high);
        const Verified run = verify(out, target, {{0, 43}});
        if (high == 0) CHECK_FALSE(has_match(run.assembly(), "gather"));
    }
}

TEST_CASE("a boundary condition limits the region of the Func that it wraps") {
    const Target target = each_target();
    Func g("g"), f("f");
    g(x, y) = x * 10 + y;
    f(x, y) = mirror_image(g, {{2, 5}, {Expr(), Expr()}})(x, y);
    g.compute_root();
    spread(f, y, target);
    CHECK(verify(f, target, {{-20, 50}, {-3, 4}}).execution()["g"].stores == 5 * 4);
}

} // namespace
} // namespace heddle::test
