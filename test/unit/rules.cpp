#include "support/catch.h"

#include "arith/build.h"
#include "arith/rules.h"
#include "ir/print.h"

#include <cmath>

using namespace heddle::ir;

namespace {

Expr draw_constant(Arena &arena, Type type, std::mt19937_64 &random) {
    if (type.is_float()) {
        constexpr std::array extremes{0.0, -0.0, 1.0, -1.0, 0.5, 1e-45, 3e38, HUGE_VAL, -HUGE_VAL, double(NAN)};
        return arena.real(type, random() % 2 ? extremes[random() % extremes.size()] : double(int16_t(random())) / 7);
    }
    Range range = Range::of(type);
    std::array<int64_t, 6> extremes{0, 1, -1, 2, range.min, range.max};
    return arena.integer(type, random() % 2 ? extremes[random() % extremes.size()] : int64_t(random()));
}

std::vector<Type> all_types() {
    std::vector<Type> types{bool_type, {TypeCode::BFloat, 16}};
    for (uint8_t bits : {8, 16, 32, 64}) {
        types.insert(types.end(), {{TypeCode::Int, bits}, {TypeCode::UInt, bits}});
        if (bits > 8) types.push_back({TypeCode::Float, bits});
    }
    return types;
}

} // namespace

TEST_CASE("every value rewrite keeps the value, on random and extreme operands") {
    Arena arena;
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
    for (const Rule &rule : value_rules()) {
        int checked = 0;
        for (Type type : all_types()) {
            for (int attempt = 0; attempt < 60 && rule.applies_to(type); attempt++, checked++) {
                // Constants are folded before any rule is tried, so the two sides are computed independently.
                std::array wildcards{draw_constant(arena, type, random), draw_constant(arena, type, random),
                                     draw_constant(arena, type, random), arena.boolean(random() % 2)};
                Expr before = instantiate(rule.before, type, wildcards, arena);
                Expr after =
                    instantiate(rule.after, rule.after.op == Op::Const ? before.type() : type, wildcards, arena);
                bool both_nan =
                    before.type().is_float() && std::isnan(before->float_value()) && std::isnan(after->float_value());
                if (!is_const(before) || (before != after && !both_nan))
                    FAIL("rule " << &rule - value_rules().data() << " gives " << to_string(after) << " for "
                                 << to_string(before));
            }
        }
        CHECK(checked > 0);
    }
}

TEST_CASE("value rewrites apply to either order of operands") {
    Arena arena;
    Expr x = arena.new_symbol("x", int32_type)->expr, f = arena.new_symbol("f", float32_type)->expr;
    CHECK(0 + x * 1 == x);
    CHECK(is_const(0 * x, 0));
    CHECK(f + 0 != f); // -0 + 0 is +0.
    CHECK(f * 0 != constant_like(f, 0));
}
