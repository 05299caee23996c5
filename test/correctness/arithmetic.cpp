// Every operation in every type, on extreme operands.
#include "correctness/extremes.h"

namespace heddle::test {
namespace {

/// Without `may_overflow`, leaves out what is refused for constants that do.
std::vector<Expr> operations(const Expr &a, const Expr &b, bool may_overflow = true) {
    const Type type = a.type();
    std::vector<Expr> all{a == b, a != b, select(a == b, b, a)};
    if (type.is_bool()) {
        all.insert(all.end(), {a && b, a || b, a ^ b, !a});
        return all;
    }
    if (may_overflow) all.insert(all.end(), {a + b, a - b, a * b});
    if (may_overflow && !type.is_uint()) all.push_back(-a);
    all.insert(all.end(), {a / b, a % b, min(a, b), max(a, b), absd(a, b), a<b, a <= b, a> b, a >= b});
    if (!type.is_uint()) all.push_back(abs(a));
    if (type.is_float()) {
        all.insert(all.end(), {floor(a), ceil(a), round(a), trunc(a), sqrt(a), fma(a, b, b)});
        return all;
    }
    const Expr other_signedness = reinterpret(type.with_code(type.is_int() ? Type::UInt : Type::Int), b);
    all.insert(all.end(), {div_round_to_zero(a, b), mod_round_to_zero(a, b), a & b, a | b, a ^ b, ~a, a << b, a >> b,
                           a << other_signedness, a >> other_signedness, popcount(a), count_leading_zeros(a),
                           count_trailing_zeros(a)});
    return all;
}

/// Each of `count` values in scalar code and, in a second output, in vectors.
void verify_scalar_and_vector(const std::vector<Expr> &values, int count, const Target &target) {
    Func scalar("scalar"), vector("vector");
    scalar(x) = Tuple(values);
    vector(x) = Tuple(values);
    vector.vectorize(x, target.has_gpu_feature() ? 2 : 4);
    spread(scalar, x, target);
    spread(vector, x, target);
    CHECK(vector_widths(verify(Pipeline({scalar, vector}), target, {{0, count}}).module()).size() == 1);
}

TEST_CASE("arithmetic at run time") {
    const Target target = each_target().with_feature(Target::StrictFloat);
    const Type type = GENERATE(from_range(all_types()));
    CAPTURE(type);
    Values lefts, rights;
    for (const reference::Scalar a : extremes(type)) {
        for (const reference::Scalar b : extremes(type)) {
            lefts.push_back(a);
            rights.push_back(b);
        }
    }
    verify_scalar_and_vector(operations(buffer_of(lefts)(x), buffer_of(rights)(x)), static_cast<int>(lefts.size()),
                             target);
}

TEST_CASE("division and shifts by a constant") {
    const Target target = each_target();
    const Type type = GENERATE(Int(8), UInt(16), Int(32), UInt(32), Int(64));
    CAPTURE(type);
    const Expr a = buffer_of(extremes(type))(x);
    std::vector<Expr> values;
    for (const reference::Scalar b : extremes(type)) {
        values.insert(values.end(), {a / literal(b), a % literal(b), a << literal(b), a >> literal(b)});
    }
    verify_scalar_and_vector(values, static_cast<int>(extremes(type).size()), target);
}

TEST_CASE("arithmetic on constants") {
    const Type type = GENERATE(from_range(all_types()));
    for (const reference::Scalar a : extremes(type)) {
        for (const reference::Scalar b : extremes(type)) {
            const bool is_small = std::abs(to_real(a)) < 0x1p15 && std::abs(to_real(b)) < 0x1p15;
            require_folded(operations(literal(a), literal(b), is_small || !type.is_int() || type.bits() < 32));
        }
    }
}

TEST_CASE("arithmetic on coordinates") {
    const Target target = each_target();
    const Expr a = x - 20;
    verify_scalar_and_vector({-3 * (a + 5) / 6, a / -2, a % -3, a / 4 * 4 + a % 4, 100 / a, 100 % a, a >> 1, a & 7,
                              a * a / 3, min(a, 3) - max(a, -3), select(a / 3 < -2, a, -a)},
                             40, target);
}

TEST_CASE("strict floats are not fused") {
    const Target target = each_target();
    const Buffer<float> in = noise(Float(32), {{0, 66}});
    Func f("f");
    f(x) = strict_float(in(x)*in(x + 1) + in(x + 2));
    f.vectorize(x, 4);
    spread(f, x, target);
    CHECK_FALSE(has_match(verify(f, target, {{0, 64}}).assembly(), "fmadd|fmla|fma\\.rn"));
}

} // namespace
} // namespace heddle::test
