// extract_bits and concat_bits.
#include "lang/checks.h"

#include <heddle/fixed_point.h>
#include <heddle/operators.h>

#include <algorithm>
#include <bit>

namespace heddle {

using namespace lang;

namespace {

Expr raw_bits(const Expr &a, int width) {
    return cast(UInt(width), reinterpret(UInt(a.type().bits()), a));
}

} // namespace

Expr extract_bits(Type type, Expr a, Expr lowest) {
    const SourceLocation where = location_of(a, lowest);
    const int from = numeric_node(a, "extract_bits", where)->type.bits, to = checked_type(type, where).bits;
    const Node &count = integer_node(lowest, "extract_bits", where);
    const Expr bits = raw_bits(a, std::max({from, to, 8}));
    // A literal would otherwise widen the shift to its own type.
    const Expr shifted = is_signed_literal(count) ? bits >> static_cast<int>(std::clamp<int64_t>(count->value, -64, 64))
                                                  : bits >> lowest;
    return {reinterpret(type, cast(UInt(to), shifted)), where};
}

Expr concat_bits(const std::vector<Expr> &parts, SourceLocation where) {
    if (parts.empty()) refuse_definition(where, "concat_bits was given no values.", "Give it at least one.");
    const ir::Type type = numeric_node(parts[0], "concat_bits", where)->type;
    for (const Expr &part : parts) {
        if (const ir::Type other = numeric_node(part, "concat_bits", where)->type; other != type)
            refuse_definition(where,
                              fmt::format("The values of concat_bits must have one type, but they are {} and {}.",
                                          to_string(type), to_string(other)),
                              "Cast them to one type.");
    }
    const size_t width = parts.size() * type.bits;
    if (parts.size() == 1) return {parts[0], where};
    if (!std::has_single_bit(width) || width < 8 || width > 64)
        refuse_definition(where,
                          fmt::format("concat_bits was given {} of {}, which make {} bits.",
                                      count_of(parts.size(), "value"), to_string(type), width),
                          "Give it 8, 16, 32 or 64 bits in all.");
    const int bits = static_cast<int>(width);
    Expr joined = raw_bits(parts[0], bits);
    for (int i = 1; i < std::ssize(parts); i++) joined = joined | (raw_bits(parts[i], bits) << (i * type.bits));
    return {reinterpret(type.is_float() ? Float(bits) : to_public(type).with_bits(bits), joined), where};
}

} // namespace heddle
