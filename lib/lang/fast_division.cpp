// Division by a byte. Vectors of integers are already divided without leaving their registers, so these need no table.
#include "lang/checks.h"

#include <heddle/fixed_point.h>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

Expr divide_by_byte(Op op, const Expr &numerator, const Expr &denominator, const char *what) {
    const SourceLocation where = location_of(numerator, denominator);
    const Node &dividend = integer_node(numerator, what, where), &given = integer_node(denominator, what, where);
    const ir::Type type = dividend->type;
    if (type.is_bool() || type.bits == 64)
        refuse_definition(where,
                          fmt::format("{} needs a numerator of 8, 16 or 32 bits, but {} is {}.", what,
                                      to_string(dividend), to_string(type)),
                          "Use the plain operator.");
    const Node divisor = lossless_cast({ir::TypeCode::UInt, 8}, given);
    if (!divisor)
        refuse_definition(
            where,
            fmt::format("{} needs a uint8 denominator, but {} is {}.", what, to_string(given), to_string(given->type)),
            "Cast it to uint8_t, or use the plain operator.");
    const ir::Type both = type.is_signed() && type.bits == 8 ? ir::Type{type.code, 16} : type;
    const Node result = make_binary(op, make_cast(both, dividend), make_cast(both, divisor));
    return Handles::expr(make_cast(op == Op::Mod ? promoted_type(type, given->type) : type, result), where);
}

} // namespace

Expr fast_integer_divide(Expr numerator, Expr denominator) {
    return divide_by_byte(Op::Div, numerator, denominator, "fast_integer_divide");
}

Expr fast_integer_divide_round_to_zero(Expr numerator, Expr denominator) {
    return divide_by_byte(Op::DivTrunc, numerator, denominator, "fast_integer_divide_round_to_zero");
}

Expr fast_integer_modulo(Expr numerator, Expr denominator) {
    return divide_by_byte(Op::Mod, numerator, denominator, "fast_integer_modulo");
}

} // namespace heddle
