// Type, Expr and Tuple.
#include "lang/checks.h"

#include <bit>
#include <cmath>

namespace heddle {

using namespace lang;

bool Type::can_represent(Type other) const {
    return lanes() == other.lanes() && holds_type(to_ir(*this), to_ir(other));
}

bool Type::can_represent(int64_t value) const {
    return bits() > 0 && holds_integer(to_ir(*this), value);
}

bool Type::can_represent(uint64_t value) const {
    if (value <= INT64_MAX) return can_represent(static_cast<int64_t>(value));
    if (!is_float()) return is_uint() && bits() == 64;
    const auto rounded = static_cast<double>(value);
    return rounded < 0x1p64 && static_cast<uint64_t>(rounded) == value && can_represent(rounded);
}

bool Type::can_represent(double value) const {
    if (is_float()) return std::isnan(value) || std::bit_cast<double>(make_float(to_ir(*this), value)->value) == value;
    if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64) return false;
    return value < 0 ? can_represent(static_cast<int64_t>(value)) : can_represent(static_cast<uint64_t>(value));
}

namespace {

ir::Type ordered_type(const Type &type, SourceLocation where) {
    if (type.is_handle()) refuse_definition(where, "A handle has no smallest or largest value.", "Use a numeric type.");
    return checked_type(type, where);
}

template <typename T>
Node literal(T value) {
    const ir::Type type = to_ir(type_of<T>());
    if constexpr (std::is_integral_v<T>) {
        return make_constant(type, static_cast<int64_t>(value));
    } else {
        return make_float(type, static_cast<double>(value));
    }
}

void check_element(size_t index, const std::vector<Expr> &elements) {
    if (index >= elements.size())
        refuse_definition(location_of_call(elements, {}),
                          fmt::format("A Tuple of {} has no element {}.", count_of(elements.size(), "value"), index),
                          "Elements are numbered from 0.");
}

} // namespace

Expr Type::min(SourceLocation where) const {
    return Handles::expr(make_lowest(ordered_type(*this, where)), where);
}

Expr Type::max(SourceLocation where) const {
    return Handles::expr(make_highest(ordered_type(*this, where)), where);
}

SourceLocation detail::line_of(const Expr &value) {
    return location_of(value);
}

Expr::Expr(int8_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(int16_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(int32_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(int64_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(uint8_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(uint16_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(uint32_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(uint64_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(float16_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(bfloat16_t value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(float value, SourceLocation where) : node_(literal(value)), where_(where) {}
Expr::Expr(double value, SourceLocation where) : node_(literal(value)), where_(where) {}

Type Expr::type(SourceLocation where) const {
    return to_public(defined_node(*this, "type()", where)->type);
}

Tuple::Tuple(std::vector<Expr> elements, SourceLocation where) : elements_(std::move(elements)) {
    if (elements_.empty()) refuse_definition(where, "A Tuple cannot be empty.", "Give it at least one value.");
    for (Expr &element : elements_) element = Handles::expr(Handles::node(element), where);
}

Expr &Tuple::operator[](size_t index) {
    check_element(index, elements_);
    return elements_[index];
}

Expr Tuple::operator[](size_t index) const {
    check_element(index, elements_);
    return {elements_[index], {}};
}

} // namespace heddle
