#include "lang/nodes.h"
#include "lang/reduction.h"
#include "language/meaning.h"

#include <functional>

using namespace heddle;
using namespace heddle::test;

namespace {

using Update = std::function<Tuple(const FuncRef &own, const Expr &value, const Expr &place)>;

std::optional<lang::Reduction> match(int size, const Update &update) {
    const Var x("x");
    const RDom r(0, 10, "r");
    Func f;
    f(x) = Tuple(std::vector<Expr>(size, 0));
    f(x) = update(f(x), Param<int>("v"), r);
    return lang::match_reduction(data(f).stages[1]);
}

/// "combined of operand from identity".
std::string describe(const std::function<Expr(Expr own, Expr value)> &update) {
    const auto found = match(1, [&](auto &own, auto &value, auto &) { return Tuple(update(own, value)); });
    if (!found) return "none";
    CHECK(found->commutative);
    return lang::to_string(found->combined[0]) + " of " + lang::to_string(found->operands[0]) + " from " +
           lang::to_string(found->identities[0]);
}

} // namespace

TEST_CASE("chains of one associative operation are recognised") {
    CHECK(describe([](Expr f, Expr v) { return (v + f) - 2; }) == "($0 + $1) of (v - 2) from 0");
    CHECK(describe([](Expr f, Expr v) { return f - v; }) == "($0 + $1) of (0 - v) from 0");
    CHECK(describe([](Expr f, Expr v) { return 3 * (v * f); }) == "($0 * $1) of (v * 3) from 1");
    CHECK(describe([](Expr f, Expr v) { return min(f, v); }) == "min($0, $1) of v from 2147483647");
    CHECK(describe([](Expr f, Expr v) { return v & f; }) == "($0 & $1) of v from -1");
    CHECK(describe([](Expr f, Expr v) { return select(v < 0, f, f ^ v); }) ==
          "($0 ^ $1) of select(!(v < 0), v, 0) from 0");
    CHECK(describe([](Expr f, Expr v) { return select(v > f, v, f); }) ==
          "select(($0 < $1), $1, $0) of v from -2147483648");

    CHECK(describe([](Expr f, Expr v) { return v - f; }) == "none");
    CHECK(describe([](Expr f, Expr v) { return f * 2 + v; }) == "none");
    CHECK(describe([](Expr f, Expr v) { return f + f * v; }) == "none");
    CHECK(describe([](Expr f, Expr v) { return f / v; }) == "none");
    CHECK(describe([](Expr f, Expr v) { return select(v < f, v + 1, f); }) == "none");
    CHECK(describe([](Expr, Expr v) { return v; }) == "none");
}

TEST_CASE("tuples are recognised if they are independent, or follow one key") {
    CHECK(match(2, [](auto &f, auto &v, auto &) { return Tuple(f[0] + v, max(v, f[1])); }).value().commutative);
    const lang::Reduction first =
        match(3, [](auto &f, auto &v, auto &r) {
            return Tuple(select(v < f[1], r, f[0]), min(f[1], v), select(f[1] <= v, f[2], r * 2));
        }).value();
    CHECK((first.key == 1 && !first.last_wins && !first.commutative));
    const lang::Reduction last =
        match(2, [](auto &f, auto &v, auto &r) { return select(f[0] > v, f, {v, r}); }).value();
    CHECK((last.key == 0 && last.last_wins));

    CHECK_FALSE(match(2, [](auto &f, auto &v, auto &) { return Tuple(f[1] + v, f[0] + v); }));
    CHECK_FALSE(match(2, [](auto &f, auto &v, auto &r) { return Tuple(max(f[0], v), select(v < f[0], r, f[1])); }));
    CHECK_FALSE(match(3, [](auto &f, auto &v, auto &r) {
        return Tuple(min(f[0], v), select(v < f[0], r, f[1]), select(v <= f[0], r, f[2]));
    }));
}

TEST_CASE("rfactor never changes the result") {
    const Var x("x"), u("u"), v("v"), xi("xi");
    const RVar inner("inner"), outer("outer"), fused("fused");
    const std::vector<std::function<void(Func &, const RDom &, const Expr &)>> algorithms{
        [&](Func &f, const RDom &, const Expr &e) { f(x) -= e; },
        [&](Func &f, const RDom &r, const Expr &e) { f(e + r.y) += 1; },
        [&](Func &f, const RDom &r, const Expr &) { f(r.y) += random_uint() / 100; },
        [&](Func &f, const RDom &r, const Expr &e) {
            f(x) = {x % 3, -1, -1};
            f(x) = select(e < f(x)[0], Tuple(e, r.x, r.y), f(x));
        },
        [&](Func &f, const RDom &r, const Expr &e) {
            f(x) = {-1, Int(32).min()};
            const Expr key = select(x == 1, Int(32).min(), e);
            f(x) = {select(key >= f(x)[1], r.x + 100 * r.y, f(x)[0]), max(f(x)[1], key)};
        },
    };
    const std::vector<std::function<void(Stage, const RDom &)>> schedules{
        [&](Stage s, const RDom &r) { s.rfactor(r.y, u); },
        [&](Stage s, const RDom &r) { s.rfactor(r.x, u); },
        [&](Stage s, const RDom &r) { s.rfactor({{r.y, u}, {r.x, v}}); },
        [&](Stage s, const RDom &r) { s.split(r.x, outer, inner, 3).rfactor(inner, u); },
        [&](Stage s, const RDom &r) { s.split(r.y, outer, inner, 8).rfactor(outer, u); },
        [&](Stage s, const RDom &r) { s.fuse(r.x, r.y, fused).split(fused, outer, inner, 4).rfactor(inner, u); },
        [&](Stage s, const RDom &r) { s.split(r.y, outer, inner, 2).rfactor(outer, u).update().rfactor(r.x, v); },
    };
    const auto result = [&](size_t algorithm, int schedule, bool predicated, int width) {
        RDom r(2, Param<int>("width", width), -1, 5);
        if (predicated) r.where(r.x != 4 && r.y != 3);
        Func f;
        algorithms[algorithm](f, r, (r.x * r.x * 3 + r.y * 5 + (algorithm == 1 ? Expr(0) : x)) % 4);
        if (schedule >= 0) schedules[schedule](f.update(), r);
        return row(f, -1, 6);
    };
    for (size_t algorithm = 0; algorithm < algorithms.size(); algorithm++) {
        for (int schedule = 0; schedule < static_cast<int>(schedules.size()); schedule++) {
            for (const auto &[predicated, width] : {std::pair(false, 7), std::pair(true, 7), std::pair(false, 0)}) {
                INFO(algorithm << " " << schedule << " " << predicated << " " << width);
                CHECK(result(algorithm, schedule, predicated, width) == result(algorithm, -1, predicated, width));
            }
        }
    }
}

TEST_CASE("rfactor keeps the pure loops, and refuses what it cannot regroup") {
    const Var x("x"), xi("xi"), u("u");
    const RDom r(0, 10, "r");
    Func f, scan;
    f(x) += r * x;
    CHECK_REFUSED("already uses that name", f.update().rfactor(r, x));
    CHECK_REFUSED("are: r.x, x", f.update().rfactor(RVar("other"), u));

    const RVar inner("inner"), outer("outer");
    Func partials = f.update().split(x, x, xi, 4).split(r, outer, inner, 4).rfactor(inner, u);
    CHECK(partials.dimensions() == 2);
    CHECK_REFUSED("are: u, outer, xi, x, Var", partials.update().unroll(inner));
    CHECK_REFUSED("are: inner, xi, x, Var", f.update().unroll(outer));
    CHECK(values_at(partials, {{1, 1}, {1, 3}}) == std::vector<double>{1 + 5 + 9, 3 + 7});

    scan(x) = 0;
    scan(r) = scan(r - 1) + 1;
    CHECK_REFUSED("associative", scan.update().rfactor(r, u));
}
