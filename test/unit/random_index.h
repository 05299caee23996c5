// Draws index expressions together with a plain function that computes them, to check the arithmetic against.
#pragma once

#include "arith/build.h"
#include "arith/rewrite.h"

#include <array>
#include <random>

namespace heddle::test {

using Point = std::array<int64_t, 3>;

struct DrawnIndex {
    ir::Expr expr;
    std::function<int64_t(const Point &)> at;
};

class IndexDrawer {
public:
    ir::Arena arena;
    /// A lane, an aligned base, and a value of either sign.
    std::array<const ir::Symbol *, 3> symbols{arena.new_symbol("a", ir::index_type, {0, 7}),
                                              arena.new_symbol("b", ir::index_type, {-40, 40}, {4, 0}),
                                              arena.new_symbol("c", ir::index_type, {-50, 50})};

    explicit IndexDrawer(unsigned seed) : random_(seed) {}

    int64_t between(int64_t least, int64_t most) { return least + int64_t(random_() % uint64_t(most - least + 1)); }
    Point point() { return {between(0, 7), between(-10, 10) * 4, between(-50, 50)}; }

    /// Folds `e` at the point.
    int64_t value(ir::Expr e, const Point &point) {
        ir::Bindings bindings;
        for (size_t i = 0; i < 3; i++) bindings[symbols[i]] = arena.index(point[i]);
        ir::Expr folded = ir::substitution(bindings)(e);
        return is_const(folded) ? folded->value : ir::Range::no_min;
    }

    DrawnIndex draw(int depth) {
        if (depth == 0) {
            auto i = size_t(between(0, 3));
            return i == 3 ? constant() : DrawnIndex{symbols[i]->expr, [i](const Point &p) { return p[i]; }};
        }
        DrawnIndex a = draw(depth - 1), b = between(0, 1) ? constant() : draw(int(between(0, depth - 1)));
        auto join = [&](ir::Expr e, int64_t (*plain)(int64_t, int64_t)) {
            return DrawnIndex{e, [x = a.at, y = b.at, plain](const Point &p) { return plain(x(p), y(p)); }};
        };
        switch (between(0, 9)) {
        case 0:
        case 1: return join(a.expr + b.expr, [](int64_t x, int64_t y) { return x + y; });
        case 2: return join(a.expr - b.expr, [](int64_t x, int64_t y) { return x - y; });
        case 3: return join(a.expr * b.expr, [](int64_t x, int64_t y) { return x * y; });
        case 4: return join(a.expr / b.expr, [](int64_t x, int64_t y) { return y ? (x - modulo(x, y)) / y : 0; });
        case 5: return join(a.expr % b.expr, modulo);
        case 6: return join(min(a.expr, b.expr), [](int64_t x, int64_t y) { return std::min(x, y); });
        case 7: return join(max(a.expr, b.expr), [](int64_t x, int64_t y) { return std::max(x, y); });
        case 8:
            return join(select(le(a.expr, b.expr), a.expr + 1, b.expr),
                        [](int64_t x, int64_t y) { return x <= y ? x + 1 : y; });
        default:
            return join(select(eq(a.expr, b.expr), b.expr * 2, a.expr),
                        [](int64_t x, int64_t y) { return x == y ? y * 2 : x; });
        }
    }

private:
    static int64_t modulo(int64_t x, int64_t y) { return y ? (x % y + std::abs(y)) % y : 0; }

    DrawnIndex constant() {
        constexpr std::array<int64_t, 12> usual{-3, -1, 0, 1, 2, 2, 3, 4, 4, 6, 8, 16};
        int64_t value = usual[between(0, usual.size() - 1)];
        return {arena.index(value), [value](const Point &) { return value; }};
    }

    std::mt19937_64 random_;
};

} // namespace heddle::test
