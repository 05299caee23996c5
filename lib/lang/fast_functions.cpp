// The fast_ functions. Their polynomials are minimax fits, with the constant term fixed so that exp(0) and log(1) are
// exact. test/language/math.cpp measures the bounds that the header states.
#include "lang/checks.h"

#include <heddle/math_functions.h>
#include <heddle/operators.h>

#include <numbers>

namespace heddle {

using namespace lang;

namespace {

Expr float32_operand(const Expr &a, const char *what) {
    const SourceLocation where = location_of(a);
    const Node &node = defined_node(a, what, where);
    if (node->type != ir::float32_type)
        refuse_definition(
            where, fmt::format("{} needs a float32, but {} is {}.", what, to_string(node), to_string(node->type)),
            "Convert it with cast<float>().");
    return {a, where};
}

/// The coefficients are given from the highest power down.
Expr polynomial(const Expr &x, std::initializer_list<float> coefficients) {
    Expr sum;
    for (const float coefficient : coefficients) sum = sum.defined() ? sum * x + coefficient : Expr(coefficient);
    return sum;
}

Expr estimate(ir::Op op, const Expr &a, const char *what) {
    return Handles::expr(make_node(op, ir::float32_type, {Handles::node(float32_operand(a, what))}), location_of(a));
}

/// `of_turns` is given the angle as a fraction of a turn, from -1/2 to 1/2.
Expr periodic(const Expr &a, const char *what, Expr (*of_turns)(const Expr &)) {
    const ir::Type given = numeric_node(a, what, location_of(a))->type;
    const Type type = given.is_float() ? to_public(given) : Float(32), wide = type.bits() == 64 ? type : Float(32);
    const Expr turns = cast(wide, a) * cast(wide, Expr(std::numbers::inv_pi / 2));
    return {cast(type, of_turns(turns - round(turns))), location_of(a)};
}

} // namespace

Expr fast_exp(Expr a) {
    // exp(x) = 2^n exp(r), with |r| <= ln(2) / 2. At the limits, 2^n has the bits of 0 and of infinity.
    const Expr x = max(-88.0f, min(89.0f, float32_operand(a, "fast_exp")));
    const Expr n = floor(x * std::numbers::log2e_v<float> + 0.5f);
    // ln(2) in two parts, the first so short that its product is exact.
    const Expr r = (x - n * 0.693359375f) + n * 2.12194440e-4f;
    const Expr power_of_two = reinterpret<float>((cast<int>(n) + 127) << 23);
    return {polynomial(r, {0.0415142156f, 0.167876445f, 0.500030176f, 0.999966744f, 1.0f}) * power_of_two,
            location_of(a)};
}

Expr fast_log(Expr a) {
    // x = 2^n (1 + t), with 1 + t between sqrt(1/2) and sqrt(2).
    constexpr int sqrt_half_bits = 0x3f3504f3;
    const Expr bits = reinterpret<uint32_t>(float32_operand(a, "fast_log"));
    const Expr shifted = bits - sqrt_half_bits;
    const Expr n = reinterpret<int32_t>(shifted) >> 23;
    const Expr t = reinterpret<float>((shifted & 0x7fffff) + sqrt_half_bits) - 1.0f;
    const Expr series =
        polynomial(t, {-0.143204595f, 0.223312273f, -0.254726522f, 0.332257708f, -0.499850389f, 1.0000128f});
    return {series * t + cast<float>(n) * std::numbers::ln2_v<float>, location_of(a)};
}

Expr fast_pow(Expr base, Expr exponent) {
    const SourceLocation where = location_of(base, exponent);
    const Node &value = numeric_node(base, "fast_pow", where), &power = numeric_node(exponent, "fast_pow", where);
    if (is_signed_literal(power)) return pow(std::move(base), std::move(exponent));
    const Expr x = Handles::expr(make_cast(ir::float32_type, value)),
               y = Handles::expr(make_cast(ir::float32_type, power));
    return {select(x == 0.0f, 0.0f, fast_exp(fast_log(x) * y)), where};
}

Expr fast_sin(Expr a) {
    return periodic(a, "fast_sin", [](const Expr &t) {
        return t * polynomial(t * t, {-12.2406368f, 41.1860657f, -76.5756989f, 81.5957489f, -41.341404f, 6.28318262f});
    });
}

Expr fast_cos(Expr a) {
    return periodic(a, "fast_cos", [](const Expr &t) {
        return polynomial(t * t,
                          {6.55945539f, -25.9919014f, 60.1749268f, -85.4511719f, 64.9391861f, -19.7392063f, 1.0f});
    });
}

Expr fast_inverse(Expr a) {
    return estimate(ir::Op::FastInverse, a, "fast_inverse");
}

Expr fast_inverse_sqrt(Expr a) {
    return estimate(ir::Op::FastInverseSqrt, a, "fast_inverse_sqrt");
}

} // namespace heddle
