// Operators and casts, with the rules of promotion.
#include "lang/checks.h"

#include <heddle/operators.h>

#include <algorithm>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

Expr arithmetic(Op op, const Expr &a, const Expr &b, const char *what) {
    const SourceLocation where = location_of(a, b);
    const Node &left = numeric_node(a, what, where), &right = numeric_node(b, what, where);
    const ir::Type type = promoted_type(left->type, right->type);
    return Handles::expr(make_arithmetic(op, make_cast(type, left), make_cast(type, right)), where);
}

Expr swapped(Op op, const Expr &a, const Expr &b, const char *what) {
    return arithmetic(op, b, a, what);
}

Expr negated(Op op, const Expr &a, const Expr &b, const char *what) {
    return !arithmetic(op, a, b, what);
}

Expr bitwise(Op op, const Expr &a, const Expr &b, const char *what) {
    const SourceLocation where = location_of(a, b);
    const ir::Type left = integer_node(a, what, where)->type, right = integer_node(b, what, where)->type;
    if (left.code != right.code)
        refuse_definition(where,
                          fmt::format("{} needs both operands signed or both unsigned, but they are {} and {}.", what,
                                      to_string(left), to_string(right)),
                          "Cast one to the type of the other.");
    return arithmetic(op, a, b, what);
}

Expr logical(Op op, const Expr &a, const Expr &b, const char *what) {
    const SourceLocation where = location_of(a, b);
    return Handles::expr(make_binary(op, bool_node(a, what, where), bool_node(b, what, where)), where);
}

Expr truth(bool value) {
    return Handles::expr(make_constant(ir::bool_type, value ? 1 : 0));
}

Expr shift(Op op, const Expr &a, const Expr &count, const char *what) {
    const SourceLocation where = location_of(a, count);
    const Node &value = integer_node(a, what, where), &distance = integer_node(count, what, where);
    const uint8_t bits = std::max(value->type.bits, distance->type.bits);
    if (bits == 1)
        refuse_definition(where, fmt::format("{} cannot shift a bool.", what), "Cast it to an integer type.");
    return Handles::expr(
        make_binary(op, make_cast({value->type.code, bits}, value), make_cast({distance->type.code, bits}, distance)),
        where);
}

Expr shift(Op op, const Expr &a, int count, const char *what) {
    const int bits = integer_node(a, what, location_of(a))->type.bits;
    if (count < 0) op = op == Op::Shl ? Op::Shr : Op::Shl;
    // Every count from the width up means the same, and the width fits every type.
    const int distance = std::abs(std::clamp(count, -bits, bits));
    return shift(op, a, Handles::expr(make_constant(to_ir(UInt(bits)), distance)), what);
}

Expr &accumulate(Op op, Expr &a, const Expr &b, const char *what) {
    const SourceLocation where = location_of(b);
    const Node &left = numeric_node(a, what, where);
    a = Handles::expr(make_arithmetic(op, left, make_cast(left->type, numeric_node(b, what, where))), where);
    return a;
}

} // namespace

#define HEDDLE_DEFINE_OPERATION(name, kind, op)                                                                        \
    Expr name(Expr a, Expr b) {                                                                                        \
        return kind(Op::op, a, b, #name);                                                                              \
    }                                                                                                                  \
    Expr name(Expr a, int b) {                                                                                         \
        return kind(Op::op, a, literal_beside(a, b, #name), #name);                                                    \
    }                                                                                                                  \
    Expr name(int a, Expr b) {                                                                                         \
        return kind(Op::op, literal_beside(b, a, #name), b, #name);                                                    \
    }

HEDDLE_DEFINE_OPERATION(operator+, arithmetic, Add)
HEDDLE_DEFINE_OPERATION(operator-, arithmetic, Sub)
HEDDLE_DEFINE_OPERATION(operator*, arithmetic, Mul)
HEDDLE_DEFINE_OPERATION(operator/, arithmetic, Div)
HEDDLE_DEFINE_OPERATION(operator%, arithmetic, Mod)
HEDDLE_DEFINE_OPERATION(operator<, arithmetic, Lt)
HEDDLE_DEFINE_OPERATION(operator<=, arithmetic, Le)
HEDDLE_DEFINE_OPERATION(operator>, swapped, Lt)
HEDDLE_DEFINE_OPERATION(operator>=, swapped, Le)
HEDDLE_DEFINE_OPERATION(operator==, arithmetic, Eq)
HEDDLE_DEFINE_OPERATION(operator!=, negated, Eq)
HEDDLE_DEFINE_OPERATION(operator&, bitwise, And)
HEDDLE_DEFINE_OPERATION(operator|, bitwise, Or)
HEDDLE_DEFINE_OPERATION(operator^, bitwise, Xor)
HEDDLE_DEFINE_OPERATION(min, arithmetic, Min)
HEDDLE_DEFINE_OPERATION(max, arithmetic, Max)

#undef HEDDLE_DEFINE_OPERATION

Expr min(const FuncRef &a, const FuncRef &b) {
    return arithmetic(Op::Min, a, b, "min");
}
Expr max(const FuncRef &a, const FuncRef &b) {
    return arithmetic(Op::Max, a, b, "max");
}

Expr operator<<(Expr a, Expr count) {
    return shift(Op::Shl, a, count, "operator<<");
}
Expr operator<<(Expr a, int count) {
    return shift(Op::Shl, a, count, "operator<<");
}
Expr operator>>(Expr a, Expr count) {
    return shift(Op::Shr, a, count, "operator>>");
}
Expr operator>>(Expr a, int count) {
    return shift(Op::Shr, a, count, "operator>>");
}

Expr operator&&(Expr a, Expr b) {
    return logical(Op::And, a, b, "operator&&");
}
Expr operator&&(Expr a, bool b) {
    return logical(Op::And, a, truth(b), "operator&&");
}
Expr operator&&(bool a, Expr b) {
    return logical(Op::And, truth(a), b, "operator&&");
}
Expr operator||(Expr a, Expr b) {
    return logical(Op::Or, a, b, "operator||");
}
Expr operator||(Expr a, bool b) {
    return logical(Op::Or, a, truth(b), "operator||");
}
Expr operator||(bool a, Expr b) {
    return logical(Op::Or, truth(a), b, "operator||");
}

Expr &operator+=(Expr &a, Expr b) {
    return accumulate(Op::Add, a, b, "operator+=");
}
Expr &operator-=(Expr &a, Expr b) {
    return accumulate(Op::Sub, a, b, "operator-=");
}
Expr &operator*=(Expr &a, Expr b) {
    return accumulate(Op::Mul, a, b, "operator*=");
}
Expr &operator/=(Expr &a, Expr b) {
    return accumulate(Op::Div, a, b, "operator/=");
}

Expr operator-(Expr a) {
    const SourceLocation where = location_of(a);
    const Node &node = numeric_node(a, "operator-", where);
    if (node->type.is_float()) return Handles::expr(make_node(Op::Neg, node->type, {node}), where);
    return Handles::expr(make_arithmetic(Op::Sub, make_constant(node->type, 0), node), where);
}

Expr operator~(Expr a) {
    return Handles::expr(make_not(integer_node(a, "operator~", location_of(a))), location_of(a));
}

Expr operator!(Expr a) {
    return Handles::expr(make_not(bool_node(a, "operator!", location_of(a))), location_of(a));
}

Expr clamp(Expr a, Expr low, Expr high) {
    const SourceLocation where = location_of(a, low, high);
    const Node &value = numeric_node(a, "clamp", where);
    const auto limit = [&](const Expr &given) {
        const Node &node = numeric_node(given, "clamp", where);
        Node converted = lossless_cast(value->type, node);
        if (!converted)
            refuse_definition(where,
                              fmt::format("The bound {} of clamp, a {}, may not fit {}, the type of the clamped value.",
                                          to_string(node), to_string(node->type), to_string(value->type)),
                              "Cast the bound to that type, or the value to a wider one.");
        return converted;
    };
    const Node lowest = limit(low), highest = limit(high);
    return Handles::expr(make_arithmetic(Op::Max, make_arithmetic(Op::Min, value, highest), lowest), where);
}

Expr cast(Type type, Expr a) {
    const SourceLocation where = location_of(a);
    const ir::Type to = checked_type(type, where);
    const Node &node = defined_node(a, "cast", where);
    if (type.is_handle() != (node->type.code == ir::TypeCode::Handle))
        refuse_definition(where, fmt::format("Cannot cast {} to {}.", to_string(node->type), to_string(to)),
                          "Use reinterpret() between a handle and a uint64.");
    return Handles::expr(make_cast(to, node), where);
}

Expr saturating_cast(Type type, Expr a) {
    const SourceLocation where = location_of(a);
    const Node &node = numeric_node(a, "saturating_cast", where);
    const ir::Type to = checked_type(type, where);
    if (type.is_handle() || holds_type(to, node->type)) return cast(type, std::move(a));
    return Handles::expr(make_node(Op::SaturatingCast, to, {node}), where);
}

Expr reinterpret(Type type, Expr a) {
    const SourceLocation where = location_of(a);
    const ir::Type to = checked_type(type, where);
    const Node &node = defined_node(a, "reinterpret", where);
    if (to.bits != node->type.bits)
        refuse_definition(
            where, fmt::format("Cannot reinterpret {} as {}: the widths differ.", to_string(node->type), to_string(to)),
            "Cast to a type of that width first.");
    return Handles::expr(to == node->type ? node : make_node(Op::Reinterpret, to, {node}), where);
}

Expr likely(Expr a) {
    const Node &node = defined_node(a, "likely", location_of(a));
    return Handles::expr(make_node(Op::Likely, node->type, {node}), location_of(a));
}

Expr strict_float(Expr a) {
    const Node &node = defined_node(a, "strict_float", location_of(a));
    return Handles::expr(make_node(Op::StrictFloat, node->type, {node}), location_of(a));
}

} // namespace heddle
