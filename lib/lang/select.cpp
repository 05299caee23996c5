// The operations that choose among values or blend them: select, mux and lerp.
#include "lang/checks.h"

#include <heddle/math_functions.h>
#include <heddle/operators.h>

#include <bit>

namespace heddle {

using namespace lang;

namespace {

/// Two values of one type. Only a signed literal is converted to make them so.
std::pair<Node, Node> alternatives(const Expr &a, const Expr &b, const char *what, SourceLocation where) {
    Node first = defined_node(a, what, where), second = defined_node(b, what, where);
    if (first->type.code != ir::TypeCode::Handle && second->type.code != ir::TypeCode::Handle) {
        if (is_signed_literal(first)) first = make_cast(second->type, first);
        if (is_signed_literal(second)) second = make_cast(first->type, second);
    }
    if (first->type != second->type)
        refuse_definition(where,
                          fmt::format("The values of {} must have one type, but {} is {} and {} is {}.", what,
                                      to_string(first), to_string(first->type), to_string(second),
                                      to_string(second->type)),
                          "Cast one to the type of the other.");
    return {first, second};
}

void check_same_size(size_t a, size_t b, const char *what, SourceLocation where) {
    if (a != b)
        refuse_definition(where, fmt::format("{} was given Tuples of {} and of {} values.", what, a, b),
                          "Give it Tuples of one size.");
}

/// The weight as a fraction of the largest value of the unsigned `type`.
Expr scaled_weight(const Expr &weight, const Type &type) {
    if (weight.type().is_float()) {
        const Type exact = type.bits() == 32 || weight.type().bits() == 64 ? Float(64) : Float(32);
        return cast(type, cast(exact, weight) * cast(exact, type.max()));
    }
    const int from = weight.type().bits(), to = type.bits();
    // The ratio of the largest values is a whole number.
    if (from > to) return cast(type, weight / (weight.type().max() / cast(weight.type(), type.max())));
    if (from == to) return weight;
    return cast(type, weight) * (type.max() / cast(type, weight.type().max()));
}

Expr lerp_integers(const Expr &zero, const Expr &one, const Expr &weight) {
    const Type type = zero.type(), bits = UInt(type.bits()), wide = bits.widen();
    // Flipping the sign bit maps signed values onto unsigned ones in order.
    const auto biased = [&](const Expr &value) {
        return type.is_int() ? cast(bits, value) ^ cast(bits, type.min()) : value;
    };
    const Expr share = scaled_weight(weight, bits), whole = cast(wide, bits.max());
    const Expr total = cast(wide, biased(zero)) * cast(wide, ~share) + cast(wide, biased(one)) * cast(wide, share);
    return reinterpret(type, biased(cast(bits, (total + whole / 2) / whole)));
}

Expr lerp_floats(const Expr &zero, const Expr &one, const Expr &weight) {
    const Type type = zero.type();
    // A 16-bit float cannot hold the largest integer weight.
    const Type wide = type.bits() == 16 ? Float(32) : type;
    const Expr share =
        cast(type, weight.type().is_float() ? weight : cast(wide, weight) / cast(wide, weight.type().max()));
    return zero * (1 - share) + one * share;
}

} // namespace

Expr select(Expr condition, Expr if_true, Expr if_false) {
    const SourceLocation where = location_of(condition, if_true, if_false);
    Node test = defined_node(condition, "select", where);
    // A C++ bool arrives as an int.
    test = is_signed_literal(test) ? make_constant(ir::bool_type, test->value != 0 ? 1 : 0)
                                   : bool_node(condition, "The condition of select", where);
    const auto [first, second] = alternatives(if_true, if_false, "select", where);
    return Handles::expr(make_select(test, first, second), where);
}

Expr select(Expr condition, const FuncRef &if_true, const FuncRef &if_false) {
    return select(std::move(condition), Expr(if_true), Expr(if_false));
}

Tuple select(Expr condition, const Tuple &if_true, const Tuple &if_false) {
    return select(Tuple(std::vector<Expr>(if_true.size(), condition), location_of(condition)), if_true, if_false);
}

Tuple select(const Tuple &conditions, const Tuple &if_true, const Tuple &if_false) {
    const SourceLocation where = location_of(conditions[0]);
    check_same_size(if_true.size(), if_false.size(), "select", where);
    check_same_size(conditions.size(), if_true.size(), "select", where);
    std::vector<Expr> chosen;
    for (size_t i = 0; i < conditions.size(); i++) chosen.push_back(select(conditions[i], if_true[i], if_false[i]));
    return Tuple(std::move(chosen), where);
}

Expr mux(Expr index, const std::vector<Expr> &values) {
    const SourceLocation where = location_of(index);
    const Node &position = integer_node(index, "The index of mux", where);
    if (values.empty()) refuse_definition(where, "mux was given no values.", "Give it at least one.");
    Node result = defined_node(values.back(), "mux", where);
    for (auto i = static_cast<int64_t>(values.size()) - 2; i >= 0; i--) {
        const Node &value = defined_node(values[i], "mux", where);
        if (value->type != result->type)
            refuse_definition(
                where,
                fmt::format("The values of mux must have one type, but value {} is {} and the last is {}.", i,
                            to_string(value->type), to_string(result->type)),
                "Cast them to one type.");
        if (holds_integer(position->type, i))
            result = make_select(make_binary(ir::Op::Eq, position, make_constant(position->type, i)), value, result);
    }
    return Handles::expr(result, where);
}

Expr mux(Expr index, const std::initializer_list<Expr> &values) {
    return mux(std::move(index), std::vector<Expr>(values));
}

Expr mux(Expr index, const std::initializer_list<FuncRef> &values) {
    return mux(std::move(index), std::vector<Expr>(values.begin(), values.end()));
}

Expr mux(Expr index, const Tuple &values) {
    return mux(std::move(index), values.as_vector());
}

Tuple mux(Expr index, const std::vector<Tuple> &values) {
    const SourceLocation where = location_of(index);
    if (values.empty()) refuse_definition(where, "mux was given no values.", "Give it at least one.");
    for (const Tuple &value : values) check_same_size(values[0].size(), value.size(), "mux", where);
    std::vector<Expr> chosen;
    for (size_t i = 0; i < values[0].size(); i++) {
        std::vector<Expr> column;
        column.reserve(values.size());
        for (const Tuple &value : values) column.push_back(value[i]);
        chosen.push_back(mux(Expr(index, where), column));
    }
    return Tuple(std::move(chosen), where);
}

Tuple mux(Expr index, const std::initializer_list<Tuple> &values) {
    return mux(std::move(index), std::vector<Tuple>(values));
}

Expr lerp(Expr zero, Expr one, Expr weight) {
    const SourceLocation where = location_of(zero, one, weight);
    numeric_node(zero, "lerp", where);
    const auto [first, second] = alternatives(zero, one, "lerp", where);
    const ir::Type type = first->type;
    const Node &share = numeric_node(weight, "lerp", where);
    if (share->type.is_signed())
        refuse_definition(where, fmt::format("The weight of lerp, {}, is signed.", to_string(share)),
                          "Use a float from 0 to 1, or an unsigned integer, whose largest value means 1.");
    if (type.is_integer() && type.bits == 64)
        refuse_definition(where, "lerp cannot blend 64-bit integers.", "Cast them to 32 bits or to double.");
    if (type.is_integer() && share->op == ir::Op::Const && share->type.is_float()) {
        if (const auto value = std::bit_cast<double>(share->value); value < 0 || value > 1)
            refuse_definition(where, fmt::format("The weight of lerp, {}, is outside [0, 1].", to_string(share)),
                              "To extrapolate, cast the values to float.");
    }

    const Expr a = Handles::expr(first), b = Handles::expr(second);
    if (share->type.is_bool()) return {select(weight, b, a), where};
    if (type.is_bool())
        return {select(weight > (share->type.is_float() ? Expr(0.5f) : weight.type().max() / 2), b, a), where};
    return {type.is_float() ? lerp_floats(a, b, weight) : lerp_integers(a, b, weight), where};
}

} // namespace heddle
