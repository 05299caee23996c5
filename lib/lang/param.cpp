// Scalar parameters: their values, ranges and estimates.
#include "lang/parameter_data.h"
#include "lang/revision.h"
#include "lang/walk.h"

#include <bit>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

Node range_limit(const lang::Parameter &parameter, const Expr &given) {
    if (!given.defined()) return nullptr;
    const SourceLocation where = location_of(given);
    const Node &limit = parameter_expression(given, ErrorKind::Definition, "The range of " + parameter.name, where);
    const bool wraps = parameter.type.is_integer() && integer_value(limit) && !lossless_cast(parameter.type, limit);
    if (wraps || parameter.type.code == ir::TypeCode::Handle)
        refuse_definition(where,
                          fmt::format("The limit {} does not fit {}, the type of {}.", to_string(limit),
                                      to_string(parameter.type), parameter.name),
                          "Give a value of that type, or Expr() for no limit.");
    return held_by(parameter, make_cast(parameter.type, limit));
}

void require_type(const heddle::Parameter &handle, Type required, SourceLocation where) {
    if (handle.type() != required)
        refuse(ErrorKind::Argument, where,
               fmt::format("The Param {} is {}, and cannot be used as {}.", handle.name(),
                           to_string(to_ir(handle.type())), to_string(to_ir(required))),
               "Use its own type.");
}

template <typename T>
T load(const void *address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

template <typename T>
uint64_t bytes_of(T value) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, &value, sizeof value);
    return bytes;
}

static_assert(std::endian::native == std::endian::little, "integers are narrowed by dropping their last bytes");

} // namespace

Node lang::load_constant(ir::Type type, const void *address) {
    if (type.code == ir::TypeCode::BFloat) return make_float(type, static_cast<double>(load<bfloat16_t>(address)));
    if (type.is_float() && type.bits == 16) return make_float(type, static_cast<double>(load<float16_t>(address)));
    if (type.is_float()) return make_float(type, type.bits == 32 ? load<float>(address) : load<double>(address));
    int64_t value = 0;
    std::memcpy(&value, address, type.bytes());
    return make_constant(type, value);
}

Node lang::converted_constant(ir::Type type, const Node &constant) {
    if (type == constant->type) return constant;
    if (type.code == ir::TypeCode::Handle || constant->type.code == ir::TypeCode::Handle) return nullptr;
    const double real = constant->type.is_float()    ? std::bit_cast<double>(constant->value)
                        : constant->type.is_signed() ? static_cast<double>(constant->value)
                                                     : static_cast<double>(static_cast<uint64_t>(constant->value));
    if (type.is_float()) return make_float(type, real);
    if (!lossless_cast(type, constant)) return nullptr;
    if (!constant->type.is_float()) return make_constant(type, constant->value);
    return make_constant(type,
                         real < 0 ? static_cast<int64_t>(real) : static_cast<int64_t>(static_cast<uint64_t>(real)));
}

uint64_t lang::constant_bytes(const ExprNode &constant) {
    if (!constant.type.is_float()) return constant.value & (UINT64_MAX >> (64 - constant.type.bits));
    const auto real = std::bit_cast<double>(constant.value);
    if (constant.type.code == ir::TypeCode::BFloat) return bfloat16_t(real).to_bits();
    if (constant.type.bits == 16) return float16_t(real).to_bits();
    return constant.type.bits == 32 ? bytes_of(static_cast<float>(real)) : bytes_of(real);
}

Expr::Expr(const ScalarParam &param, SourceLocation where)
    : Expr(mention(Op::Param, param, data_of(param, where).type, 0, where)) {}

ScalarParam::ScalarParam(const ScalarParam &other, Type required, SourceLocation where) : ScalarParam(other) {
    require_type(*this, required, where);
}

void heddle::Parameter::write(Type type, const void *value, bool is_estimate, SourceLocation where) {
    lang::Parameter &parameter = scalar_data_of(*this, where);
    if (!is_estimate && to_ir(type) == parameter.type) {
        std::memcpy(&parameter.scalar, value, type.bytes());
        return;
    }
    const Node given = load_constant(checked_type(type, where), value),
               constant = converted_constant(parameter.type, given);
    if (!constant)
        refuse(ErrorKind::Argument, where,
               fmt::format("The value {} does not fit {}, the type of the Param {}.", to_string(given),
                           to_string(parameter.type), name()),
               "Give a value of that type.");
    if (is_estimate) {
        parameter.estimate = constant;
    } else {
        parameter.scalar = constant_bytes(*constant);
    }
}

void heddle::Parameter::read(Type type, void *value, SourceLocation where) const {
    const lang::Parameter &parameter = scalar_data_of(*this, where);
    require_type(*this, type, where);
    std::memcpy(value, &parameter.scalar, type.bytes());
}

void heddle::Parameter::set_range(Expr min, Expr max) {
    lang::Parameter &parameter = scalar_data_of(*this);
    Node lowest = range_limit(parameter, min), highest = range_limit(parameter, max);
    parameter.min_value = std::move(lowest);
    parameter.max_value = std::move(highest);
    parameter.revision = next_revision();
}

void heddle::Parameter::set_min_value(Expr min) {
    set_range(std::move(min), max_value());
}
void heddle::Parameter::set_max_value(Expr max) {
    set_range(min_value(), std::move(max));
}
Expr heddle::Parameter::min_value() const {
    return released_by(Handles::parameter(*this), scalar_data_of(*this).min_value);
}
Expr heddle::Parameter::max_value() const {
    return released_by(Handles::parameter(*this), scalar_data_of(*this).max_value);
}

Expr heddle::Parameter::estimate() const {
    return Handles::expr(scalar_data_of(*this).estimate);
}

} // namespace heddle
