#include "support/catch.h"

#include "arith/prover.h"
#include "arith/step.h"
#include "ir/print.h"
#include "unit/random_index.h"

using namespace heddle::ir;
using heddle::test::DrawnIndex;
using heddle::test::IndexDrawer;
using heddle::test::Point;

namespace {

/// Calls `is_right(drawer, index)` on many expressions, and gives the first for which it fails.
template <typename IsRight>
std::string first_failure(unsigned count, IsRight is_right) {
    for (unsigned seed = 0; seed < count; seed++) {
        IndexDrawer drawer(seed);
        DrawnIndex index = drawer.draw(int(1 + seed % 4));
        for (int attempt = 0; attempt < 6; attempt++)
            if (!is_right(drawer, index)) return "seed " + std::to_string(seed) + ": " + to_string(index.expr);
    }
    return "";
}

} // namespace

TEST_CASE("the normal form keeps an index's value, range and congruence") {
    CHECK(first_failure(4000, [](IndexDrawer &drawer, const DrawnIndex &index) {
              Point point = drawer.point();
              int64_t value = index.at(point);
              auto [modulus, remainder] = index.expr->congruence;
              return drawer.value(index.expr, point) == value && Range{value, value}.within(index.expr->range) &&
                     (modulus ? euclidean_mod(value, modulus) : value) == remainder;
          }) == "");
}

TEST_CASE("the prover's bounds hold wherever its facts do") {
    CHECK(first_failure(2000, [](IndexDrawer &drawer, const DrawnIndex &index) {
              Point point = drawer.point();
              DrawnIndex other = drawer.draw(2);
              Prover prover;
              prover.assume(le(other.expr, other.at(point)));
              int64_t gap = index.at(point) - other.at(point);
              return prover.lower_bound(index.expr - other.expr) <= gap &&
                     gap <= prover.upper_bound(index.expr - other.expr) &&
                     drawer.value(prover.simplify(index.expr), point) == index.at(point);
          }) == "");
}

TEST_CASE("an interval holds every value, and narrows with its symbols") {
    CHECK(first_failure(2000, [](IndexDrawer &drawer, const DrawnIndex &index) {
              Point point = drawer.point();
              auto around = [&](int64_t reach) {
                  Interval range{drawer.arena.index(std::max<int64_t>(point[2] - reach, -50)),
                                 drawer.arena.index(std::min<int64_t>(point[2] + reach, 50))};
                  Interval found = IntervalAnalysis({{drawer.symbols[2], range}})(index.expr);
                  return found.bounded() ? Range{drawer.value(found.min, point), drawer.value(found.max, point)}
                                         : Range{};
              };
              int64_t value = index.at(point);
              Range narrow = around(drawer.between(0, 3)), wide = around(drawer.between(3, 20));
              return Range{value, value}.within(narrow) && narrow.within(wide);
          }) == "");
}

TEST_CASE("a solution satisfies its condition, and a direction is kept") {
    CHECK(first_failure(3000, [](IndexDrawer &drawer, const DrawnIndex &index) {
              Point point = drawer.point(), next = point;
              next[2] = std::min<int64_t>(point[2] + 1, 50);
              Direction direction = direction_of(index.expr, drawer.symbols[2]);
              if (index.at(next) > index.at(point) ? !direction.rises
                                                   : index.at(next) < index.at(point) && !direction.falls)
                  return false;
              auto [counter, provided] = solve(le(index.expr, 3), drawer.symbols[2]);
              bool is_solution = provided && drawer.value(provided, point) &&
                                 (!counter.min || drawer.value(counter.min, point) <= point[2]) &&
                                 (!counter.max || point[2] <= drawer.value(counter.max, point));
              return !is_solution || index.at(point) <= 3;
          }) == "");
}

TEST_CASE("tiles have constant extents, whatever their base") {
    Arena arena;
    Expr extent = arena.new_symbol("extent", index_type, {1, 1 << 30})->expr;
    Expr tiles = ceil_div(extent, arena.index(8));
    Expr tile = arena.new_symbol("tile", index_type, {0, 1 << 30})->expr;
    Expr base = min(tile * 8, extent - 8);
    CHECK(is_const((base + 9) - (base - 1), 10));
    Prover prover;
    CHECK(prover.upper_bound(min(tile * 8 + 7, extent - 1) - tile * 8) == 7);
    CHECK(prover.upper_bound((base + 7) / 2 - base / 2) == 4);
    CHECK(prover.upper_bound(max(min(base + 8, extent), 0) - max(min(base - 1, extent), 0)) == 9);
    Expr wide = extent;
    for (int i = 0; i < 12; i++) wide = max(wide, arena.new_symbol("other", index_type, {0, 1 << 30})->expr);
    Expr start = min(tile * 2, wide / 2 - 2) * 2;
    CHECK(prover.upper_bound((min(start + 3, wide - 1) - start + 2) / 2) == 2);
    CHECK_FALSE(prover.proves(lt(tile * 8, extent)));
    prover.assume(lt(tile, tiles));
    CHECK(prover.proves(lt(tile * 8, extent)));
}

TEST_CASE("coefficients that overflow are refused") {
    Arena arena;
    Expr x = arena.new_symbol("x")->expr * (int64_t{1} << 40);
    CHECK_THROWS_AS(x * (int64_t{1} << 40), heddle::CompileError);
}
