// The mathematical functions that are one operation, or a few.
#include "lang/checks.h"

#include <heddle/math_functions.h>
#include <heddle/operators.h>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

Node float_node(const Expr &a, const char *what, SourceLocation where) {
    const Node &node = numeric_node(a, what, where);
    return node->type.code == ir::TypeCode::Float ? node : make_cast(ir::float32_type, node);
}

Expr float_function(Op op, const Expr &a, const char *what) {
    const Node node = float_node(a, what, location_of(a));
    return Handles::expr(make_node(op, node->type, {node}), location_of(a));
}

/// In the type of the first operand.
Expr float_function(Op op, const Expr &a, const Expr &b, const char *what) {
    const SourceLocation where = location_of(a, b);
    const Node first = float_node(a, what, where);
    return Handles::expr(make_binary(op, first, make_cast(first->type, numeric_node(b, what, where))), where);
}

Expr count_bits(Op op, const Expr &a, const char *what) {
    const Node &node = integer_node(a, what, location_of(a));
    if (node->type.is_bool()) return Handles::expr(op == Op::Popcount ? node : make_not(node), location_of(a));
    return Handles::expr(make_node(op, node->type, {node}), location_of(a));
}

Expr truncating(Op op, const Expr &a, const Expr &b, const char *what) {
    const SourceLocation where = location_of(a, b);
    const Node &left = integer_node(a, what, where), &right = integer_node(b, what, where);
    const ir::Type type = promoted_type(left->type, right->type);
    return Handles::expr(make_arithmetic(op, make_cast(type, left), make_cast(type, right)), where);
}

ir::Type magnitude_type(ir::Type type) {
    return type.is_signed() ? ir::Type{ir::TypeCode::UInt, type.bits} : type;
}

Node integer_power(const Node &base, int64_t exponent) {
    Node result, square = base;
    const auto bits = static_cast<uint64_t>(exponent);
    for (uint64_t left = exponent < 0 ? 0 - bits : bits; left != 0; left >>= 1) {
        if ((left & 1) != 0) result = result ? make_arithmetic(Op::Mul, result, square) : square;
        square = make_arithmetic(Op::Mul, square, square);
    }
    Node one = make_constant(base->type, 1);
    if (!result) return one;
    return exponent < 0 ? make_arithmetic(Op::Div, one, result) : result;
}

/// The bits of |a| and those of infinity, which order as the values do, with the NaNs above.
std::pair<Node, Node> magnitude_and_infinity(const Expr &a, const char *what) {
    const Node &node = defined_node(a, what, location_of(a));
    const ir::Type type = node->type, bits{ir::TypeCode::UInt, type.bits};
    if (!type.is_float())
        refuse_definition(location_of(a),
                          fmt::format("{} needs a float, but {} is {}.", what, to_string(node), to_string(type)),
                          "Cast it to a float type.");
    const int fraction_bits = type.code == ir::TypeCode::BFloat ? 7 : type.bits == 16 ? 10 : type.bits == 32 ? 23 : 52;
    const int64_t all_but_sign = INT64_MAX >> (64 - type.bits);
    const Node raw = make_node(Op::Reinterpret, bits, {make_node(Op::StrictFloat, type, {node})});
    return {make_binary(Op::And, raw, make_constant(bits, all_but_sign)),
            make_constant(bits, all_but_sign >> fraction_bits << fraction_bits)};
}

} // namespace

Expr floor(Expr a) {
    return float_function(Op::Floor, a, "floor");
}
Expr ceil(Expr a) {
    return float_function(Op::Ceil, a, "ceil");
}
Expr round(Expr a) {
    const Node &node = numeric_node(a, "round", location_of(a));
    if (!node->type.is_float()) return float_function(Op::Round, a, "round");
    return Handles::expr(make_node(Op::Round, node->type, {node}), location_of(a));
}
Expr trunc(Expr a) {
    return float_function(Op::Trunc, a, "trunc");
}
Expr sqrt(Expr a) {
    return float_function(Op::Sqrt, a, "sqrt");
}
Expr exp(Expr a) {
    return float_function(Op::Exp, a, "exp");
}
Expr log(Expr a) {
    return float_function(Op::Log, a, "log");
}
Expr sin(Expr a) {
    return float_function(Op::Sin, a, "sin");
}
Expr cos(Expr a) {
    return float_function(Op::Cos, a, "cos");
}
Expr tan(Expr a) {
    return float_function(Op::Tan, a, "tan");
}
Expr asin(Expr a) {
    return float_function(Op::Asin, a, "asin");
}
Expr acos(Expr a) {
    return float_function(Op::Acos, a, "acos");
}
Expr atan(Expr a) {
    return float_function(Op::Atan, a, "atan");
}
Expr sinh(Expr a) {
    return float_function(Op::Sinh, a, "sinh");
}
Expr cosh(Expr a) {
    return float_function(Op::Cosh, a, "cosh");
}
Expr tanh(Expr a) {
    return float_function(Op::Tanh, a, "tanh");
}
Expr asinh(Expr a) {
    return float_function(Op::Asinh, a, "asinh");
}
Expr acosh(Expr a) {
    return float_function(Op::Acosh, a, "acosh");
}
Expr atanh(Expr a) {
    return float_function(Op::Atanh, a, "atanh");
}
Expr erf(Expr a) {
    return float_function(Op::Erf, a, "erf");
}
Expr atan2(Expr y, Expr x) {
    return float_function(Op::Atan2, y, x, "atan2");
}

Expr popcount(Expr a) {
    return count_bits(Op::Popcount, a, "popcount");
}
Expr count_leading_zeros(Expr a) {
    return count_bits(Op::LeadingZeros, a, "count_leading_zeros");
}
Expr count_trailing_zeros(Expr a) {
    return count_bits(Op::TrailingZeros, a, "count_trailing_zeros");
}
Expr div_round_to_zero(Expr a, Expr b) {
    return truncating(Op::DivTrunc, a, b, "div_round_to_zero");
}
Expr mod_round_to_zero(Expr a, Expr b) {
    return truncating(Op::ModTrunc, a, b, "mod_round_to_zero");
}

Expr abs(Expr a) {
    const Node &node = numeric_node(a, "abs", location_of(a));
    if (node->type.code == ir::TypeCode::UInt) return a;
    return Handles::expr(make_node(Op::Abs, magnitude_type(node->type), {node}), location_of(a));
}

Expr absd(Expr a, Expr b) {
    const SourceLocation where = location_of(a, b);
    const Node &left = numeric_node(a, "absd", where), &right = numeric_node(b, "absd", where);
    const ir::Type type = promoted_type(left->type, right->type);
    if (type.is_bool()) return Handles::expr(make_arithmetic(Op::AbsDiff, left, right), where);
    return Handles::expr(make_node(Op::AbsDiff, magnitude_type(type), {make_cast(type, left), make_cast(type, right)}),
                         where);
}

Expr fract(Expr a) {
    const Node node = float_node(a, "fract", location_of(a));
    return Handles::expr(make_binary(Op::Sub, node, make_node(Op::Trunc, node->type, {node})), location_of(a));
}

Expr hypot(Expr x, Expr y) {
    const SourceLocation where = location_of(x, y);
    const auto square = [&](const Expr &side) {
        const Node &node = numeric_node(side, "hypot", where);
        return Handles::expr(make_arithmetic(Op::Mul, node, node), where);
    };
    return sqrt(square(x) + square(y));
}

Expr fma(Expr a, Expr b, Expr c) {
    const SourceLocation where = location_of(a, b, c);
    std::vector<Node> operands{numeric_node(a, "fma", where), numeric_node(b, "fma", where),
                               numeric_node(c, "fma", where)};
    ir::Type type = promoted_type(promoted_type(operands[0]->type, operands[1]->type), operands[2]->type);
    if (!type.is_float()) type = ir::float32_type;
    for (Node &operand : operands) operand = make_cast(type, operand);
    return Handles::expr(make_node(Op::Fma, type, std::move(operands)), where);
}

Expr pow(Expr base, Expr exponent) {
    const SourceLocation where = location_of(base, exponent);
    const Node &power = numeric_node(exponent, "pow", where);
    if (!is_signed_literal(power)) return float_function(Op::Pow, base, exponent, "pow");
    return Handles::expr(integer_power(numeric_node(base, "pow", where), power->value), where);
}

Expr is_nan(Expr a) {
    const auto [magnitude, infinity] = magnitude_and_infinity(a, "is_nan");
    return Handles::expr(make_binary(Op::Lt, infinity, magnitude), location_of(a));
}

Expr is_inf(Expr a) {
    const auto [magnitude, infinity] = magnitude_and_infinity(a, "is_inf");
    return Handles::expr(make_binary(Op::Eq, magnitude, infinity), location_of(a));
}

Expr is_finite(Expr a) {
    const auto [magnitude, infinity] = magnitude_and_infinity(a, "is_finite");
    return Handles::expr(make_binary(Op::Lt, magnitude, infinity), location_of(a));
}

} // namespace heddle
