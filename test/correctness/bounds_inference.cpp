// The regions that are inferred, seen in the points that a producer computes.
#include "correctness/checks.h"
#include "evaluate/evaluator.h"
#include "lang/handles.h"

namespace heddle::test {
namespace {

/// How many points of g are computed for f(x) = g(index), with x in [min, min + extent).
int64_t points(const Expr &index, int min, int extent, bool bounded = false) {
    Func g("g"), f("f");
    g(x) = cast<uint32_t>(x) * 3;
    f(x) = g(index);
    g.compute_root();
    if (bounded) f.bound(x, min, extent);
    return verify(f, host(), {{min, extent}}).execution()["g"].stores;
}

TEST_CASE("regions of affine indices are exact") {
    CHECK(points(x + 5, 0, 10) == 10);
    CHECK(points(3 * x, -2, 5) == 13);
    CHECK(points(7 - 2 * x, 0, 4) == 7);
    CHECK(points(x / 3, -4, 9) == 4);
    CHECK(points(x / -2, -3, 8) == 5);
    CHECK(points(-3 * (x + 5) / 6, -9, 14) == 8);
    CHECK(points(x - x + 4, 0, 10) == 1);
}

TEST_CASE("regions of other indices are their intervals") {
    CHECK(points(min(x, 4), 0, 10) == 5);
    CHECK(points(max(x, 4), 0, 10) == 6);
    CHECK(points(select(x < 3, x, x + 20), 0, 10) <= 30);
    CHECK(points(x * x, -3, 8) <= 29);
    CHECK(points(cast<int>(abs(x)), -6, 9) <= 7);
    CHECK(points(x >> 2, -5, 14) == 5);
}

TEST_CASE("terms that move together are bounded together") {
    CHECK(points(x - x % 4, 0, 64) == 61);
    CHECK(points(x - x % 4, -5, 37) == 37);
    CHECK(points(2 * (x + 1) - 2 * ((x + 1) % 3), 0, 10) == 19);
    CHECK(points((x + 5) / 4 - x / 4, -20, 100) == 2);
}

TEST_CASE("counts of bits, exp and log are bounded") {
    CHECK(points(popcount(x), -5, 100) == 33);
    CHECK(points(cast<int>(count_leading_zeros(cast<uint32_t>(x))), -5, 100) == 33);
    CHECK(points(cast<int>(count_trailing_zeros(cast<uint8_t>(x))), -5, 100) == 9);
    const Buffer<> rising = noise(UInt(8), {{3, 8}}), flattening = noise(UInt(8), {{0, 17}});
    Func f("f");
    f(x) = rising(cast<int>(exp(x * 0.02f) * 3)) + flattening(cast<int>(log(x * 4 + 1.0f) * 3));
    verify(f, host(), {{0, 64}});
}

TEST_CASE("a predicate narrows through another, in either order") {
    const bool limit_first = GENERATE(false, true);
    RDom r(0, 40, 0, 40);
    r.where(limit_first ? r.y < 12 && r.x <= r.y : r.x <= r.y && r.y < 12);
    Func g("g"), f("f");
    g(x) = x * 3;
    f(x) = 0;
    f(x) += g(x + r.x);
    g.compute_root();
    CHECK(verify(f, host(), {{0, 5}}).execution()["g"].stores == 16);
}

TEST_CASE("a clamp or a mask always bounds") {
    const bool bounded = GENERATE(false, true);
    CHECK(points(clamp(x ^ 2, 0, 31), 0, 32, bounded) == 32);
    CHECK(points((x ^ 2) % 32, 0, 32, bounded) == 32);
    CHECK(points((x ^ 2) & 31, 0, 32, bounded) == 32);
}

TEST_CASE("indices that wrap are bounded by their type") {
    CHECK(points(cast<uint8_t>(x) + 250, 0, 10) == 256);
    CHECK(points(cast<int8_t>(x * 20), 0, 10) <= 256);
    CHECK(points(cast<int8_t>(x) / cast<int8_t>(-1), -128, 3) <= 256);
    CHECK(points(cast<int>((cast<uint32_t>(x) + Expr(0xfffffffcU)) % 100), 0, 10) <= 100);
}

TEST_CASE("data is bounded by its type, or by the values of its Func") {
    const Buffer<> bytes = noise(UInt(8), {{0, 20}});
    const Buffer<> words = noise(Int(32), {{0, 20}});
    CHECK(points(bytes(x), 0, 20) == 256);
    CHECK(points(bytes(x) / 16, 0, 20) == 16);
    CHECK(points(clamp(words(x), -2, 5), 0, 20) == 8);
    CHECK(points(clamp(cast<int>(cast<float>(words(x)) / 3), 0, 9), 0, 20) == 10);
    Func index("index");
    index(x) = clamp(words(x), 0, 6);
    index.compute_root();
    CHECK(points(index(x), 0, 20) == 7);
}

TEST_CASE("an index read from storage that was never computed stays in range") {
    const Target target = each_target();
    const Buffer<> words = noise(Int(32), {{0, 20}});
    const GuardedBuffer table(Int(32), dense({{0, 7}}), Against::End);
    fill_with_noise(table.buffer());
    Func index("index"), g("g"), f("f");
    index(x) = clamp(words(x), 0, 6);
    g(x) = table.buffer()(index(x));
    f(x) = g(x);
    index.compute_root();
    g.compute_root().vectorize(x, 8, GENERATE(TailStrategy::Auto, TailStrategy::RoundUp));
    spread(g, x, target);
    for (const int extent : {1, 5, 9}) verify(f, target, {{0, extent}});
}

TEST_CASE("an index with no bound is refused") {
    const Buffer<> words = noise(Int(32), {{0, 4}});
    Func table("table"), reader("reader");
    table(x) = x;
    reader(x) = table(words(x));
    table.compute_root();
    require_error(ErrorKind::Bounds, {"table", "reader", "clamp"}, [&] { reader.compile_jit(host()); });
}

TEST_CASE("a region that passes the end of int32 is refused") {
    Param<int> shift("shift");
    Func g("g"), f("f");
    g(x) = cast<uint8_t>(x);
    f(x) = g(x) + g(x + shift);
    g.compute_root();
    shift.set(INT32_MAX - 2);
    require_error(std::nullopt, {"g"}, [&] { f.realize({8}, host()); });
}

TEST_CASE("a region of one point asks for no more inside a loop than was allocated outside it") {
    Param<int> row("row"), factor("factor");
    row.set(3), factor.set(2);
    // Over a range of y, each of these has a wider bound than at one y.
    const Expr coordinate = GENERATE(Expr(select(y < 6, y, 200)), Expr(y * y - y * 5), Expr(y ^ 77));
    Func h("h"), g("g"), f("f");
    h(x, y) = x + y * 3;
    g(x, y) = h(x, coordinate);
    bool is_exact = true;
    SECTION("in a sliding window") {
        f(x, y) = g(x, y / 2);
        g.store_root().compute_at(f, y);
        h.compute_at(f, y);
    }
    SECTION("under a split by a parameter") {
        f(x, y) = g(x, row);
        g.compute_root().split(y, yo, yi, factor, TailStrategy::GuardWithIf);
        h.store_at(LoopLevel::root()).compute_at(g, yo);
    }
    SECTION("in a piece of a fused loop") {
        f(x, y) = g(x, row);
        g.compute_root().fuse(x, y, fused).split(fused, xo, xi, 4, TailStrategy::GuardWithIf);
        h.store_at(LoopLevel::root()).compute_at(g, xo);
    }
    SECTION("where only the outer region is plainly one point") {
        f(x, y) = g(x, (y + 8 * row) / 8);
        f.bound(y, 0, 8).split(y, yo, yi, factor, TailStrategy::GuardWithIf);
        g.compute_at(f, yo);
        h.store_at(LoopLevel::root()).compute_at(f, yo);
    }
    SECTION("beside a tail that overshoots") {
        is_exact = false;
        const Expr rows = GENERATE_COPY(Expr(2), Expr(3), Expr(factor));
        f(x, y) = g(x, (y + 8 * row) / 8);
        f.bound(y, 0, 8).split(y, yo, yi, rows, TailStrategy::GuardWithIf);
        f.split(x, xo, xi, 4, TailStrategy::ShiftInwards);
        g.compute_at(f, yo);
        h.store_at(LoopLevel::root()).compute_at(f, yo);
    }
    const Activity activity = verify(f, host(), {{0, 8}, {0, 8}}).execution()["h"];
    CHECK(activity.stores <= 4 * (is_exact ? 8 : activity.largest_allocation));
}

TEST_CASE("a bounds query gives the region that the evaluator reads") {
    const Target target = each_target();
    ImageParam in(Int(32), 2, "in");
    const RDom r(-1, 3);
    Func g("g"), f("f");
    g(x, y) += in(2 * x + r, y / 2);
    f(x, y) = g(y, x) + g(y + 1, x - 3);
    g.compute_root().vectorize(x, 8);
    f.vectorize(x, 4);
    spread(f, y, target);

    const Buffer<int> query(nullptr, 0, 0);
    const Buffer<int> out(6, 5);
    f.compile_to_callable({in}, target)(query, out);

    in.set(noise(Int(32), {{query.min(0), query.width()}, {query.min(1), query.height()}}));
    const lang::Function *function = lang::Handles::function(f).get();
    reference::Evaluator evaluator({function});
    out.for_each_element([&](int i, int j) { evaluator.value_at(*function, {i, j}); });
    const reference::Region read = evaluator.region_read(*lang::Handles::parameter(in)).value();
    CHECK(read.min == reference::Point{query.left(), query.top()});
    CHECK(read.max == reference::Point{query.right(), query.bottom()});
}

} // namespace
} // namespace heddle::test
