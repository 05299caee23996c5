// Loop partitioning: only the edges of a loop pay for boundary conditions and tails.
#include "correctness/checks.h"

namespace heddle::test {
namespace {

constexpr int width = 200;
constexpr int height = 12;

/// Of one row's stores.
int64_t edge_stores(const Func &f, int extent = width) {
    return verify(f, host(), {{0, extent}, {0, height}}).execution()["f"].edge_stores / height;
}

TEST_CASE("the steady state has no boundary condition") {
    using namespace BoundaryConditions;
    ImageParam in(Int(32), 2, "in");
    in.set(noise(Int(32), {{0, width}, {0, height}}));
    const std::vector<Func> conditions{repeat_edge(in), mirror_image(in), mirror_interior(in), repeat_image(in),
                                       constant_exterior(in, 0, {{in.left(), in.width()}})};
    const int condition = GENERATE(range(0, 5));
    const int lanes = GENERATE(1, 8);
    CAPTURE(condition, lanes);
    Func f("f");
    f(x, y) = conditions[condition](x - 2, y) + conditions[condition](x + 2, y);
    if (lanes > 1) f.vectorize(x, lanes);
    CHECK(edge_stores(f) > 0);
    CHECK(edge_stores(f) <= 2 * (2 + 2 * lanes));
}

TEST_CASE("a partitioned loop is right when its steady state is empty") {
    ImageParam in(Int(32), 1, "in");
    const Func extended = BoundaryConditions::repeat_edge(in);
    Func f("f");
    f(x) = extended(x - 3) - extended(x + 3);
    if (GENERATE(false, true)) f.vectorize(x, 4);
    for (const int size : {1, 5, 7, 12}) {
        in.set(noise(Int(32), {{0, size}}));
        for (const int min : {-30, -4, 0, 4, 30}) {
            for (const int extent : {1, 6, 19}) verify(f, host(), {{min, extent}});
        }
    }
}

TEST_CASE("what holds only in the last tile is not taken for the steady state") {
    Func f("f"), g("g");
    g(x, y) = x + y;
    f(x, y) = g(x, y - 1) + g(x, y + 1);
    f.tile(x, y, xi, yi, 8, 2, TailStrategy::GuardWithIf).split(y, yo, y, 2, TailStrategy::GuardWithIf);
    f.vectorize(xi).parallel(yo);
    g.compute_at(f, y).vectorize(x, 8);
    CHECK(edge_stores(f, width + 3) <= 8);
}

TEST_CASE("only the last vector of a guarded loop is masked") {
    Func f("f");
    f(x, y) = x * y;
    f.vectorize(x, 8, TailStrategy::GuardWithIf);
    CHECK(edge_stores(f, 203) <= 3);
}

TEST_CASE("a long loop in a kernel pays for its tail only in its last step") {
    Param<int> length("length", 1003);
    const RDom r(0, length);
    Func f("f");
    f(x) = cast<uint32_t>(x);
    f(x) = f(x) * 3 + cast<uint32_t>(r);
    f.gpu_tile(x, xi, 4).update().unroll(r, 8).gpu_tile(x, xi, 4);
    CHECK(verify(f, each_gpu_target(), {{0, 8}}).execution()["f"].edge_stores <= 3 * 8);
}

TEST_CASE("a block that takes a long stretch of a flat array has a steady state") {
    ImageParam in(Int(32), 1, "in");
    in.set(noise(Int(32), {{0, 1 << 18}}));
    Func f("f");
    f(x) = in(x) + 1;
    f.split(x, xo, x, 1 << 18, TailStrategy::GuardWithIf)
        .split(x, x, xi, 32)
        .reorder(x, xi)
        .gpu_blocks(xo)
        .gpu_threads(xi);
    CHECK(verify(f, emulator(), {{0, 1 << 18}}).execution()["f"].edge_stores == 0);
}

TEST_CASE("a block does not spend more on finding its steady state than that saves") {
    ImageParam in(Float(32), 2, "in");
    in.set(noise(Float(32), {{0, 64}, {0, 16}}));
    const Expr dx = x - 31.5f, dy = y - 7.5f, squared = (dx * dx + dy * dy) / 1024, bend = squared * (squared - 0.5f);
    Func f("f");
    f(x, y) = BoundaryConditions::repeat_edge(in)(cast<int>(x + dx * bend), cast<int>(y + dy * bend));
    auto code_size = [&] {
        return verify(f, emulator().with_feature(Target::StrictFloat), {{0, 64}, {0, 16}}).ptx().size();
    };
    f.gpu_tile(x, y, xo, yo, xi, yi, 32, 4);
    const size_t partitioned = code_size();
    f.never_partition_all();
    CHECK(partitioned < 2 * code_size());
}

TEST_CASE("an edge that every strip meets does not keep a sliding producer from its steady state") {
    Func f("f"), g("g"), h("h");
    h(x, y) = x + y;
    g(x, y) = h(x / 2 - 1, y / 2 - 2) + h(x / 2 + 1, y / 2 + 2);
    f(x, y) = g(x, y);
    f.output_buffer().dim(0).set_min(0).dim(1).set_min(0);
    f.tile(x, y, xi, yi, 16, 2, TailStrategy::GuardWithIf).split(y, yo, y, 16, TailStrategy::GuardWithIf);
    f.vectorize(xi).parallel(yo);
    g.compute_at(f, x).align_bounds(x, 2).align_bounds(y, 2).tile(x, y, xi, yi, 2, 2).unroll(xi).unroll(yi);
    h.store_at(f, yo).compute_at(f, y).vectorize(x, 8);
    const Activity rows = verify(f, host(), {{0, 320}, {0, 160}}).execution()["h"];
    CHECK(rows.edge_stores * 3 < rows.stores);
}

TEST_CASE("likely marks the steady state") {
    const auto edges = [](bool marked) {
        Func f("f");
        const Expr usual = x * y;
        f(x, y) = select(x < 5, 0, marked ? likely(usual) : usual);
        return edge_stores(f);
    };
    CHECK(edges(true) <= 5);
    CHECK(edges(false) == width);
}

} // namespace
} // namespace heddle::test
