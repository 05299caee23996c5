// Param, and the constraints on buffers.
#include "lang/checks.h"
#include "lang/define.h"
#include "lang/revision.h"
#include "lang/walk.h"

#include <bit>

namespace heddle::lang {

/// Owns parameters, or keeps alive the group that took them over. Constraints often mention one another's buffers in
/// a circle, which counted references alone would never free.
struct ParameterGroup {
    std::vector<std::unique_ptr<Parameter>> members;
    std::shared_ptr<ParameterGroup> merged_into;
};

std::shared_ptr<Parameter> make_parameter(ir::Type type, bool is_buffer, size_t dimensions, const std::string &name,
                                          SourceLocation where) {
    const auto group = std::make_shared<ParameterGroup>();
    Parameter &parameter = *group->members.emplace_back(std::make_unique<Parameter>());
    parameter.name = name.empty() ? fresh_name('p') : name;
    parameter.type = type;
    parameter.is_buffer = is_buffer;
    parameter.dimensions.resize(dimensions);
    parameter.where = where;
    parameter.group = group;
    return {group, &parameter};
}

} // namespace heddle::lang

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

void merge_groups(const lang::Parameter &a, const lang::Parameter &b) {
    std::shared_ptr<ParameterGroup> large = a.group.lock(), small = b.group.lock();
    if (large == small) return;
    if (large->members.size() < small->members.size()) std::swap(large, small);
    for (auto &member : small->members) {
        member->group = large;
        large->members.push_back(std::move(member));
    }
    small->members.clear();
    small->merged_into = large;
}

/// `root`, in the form in which `owner` may hold it.
Node held_by(const lang::Parameter &owner, const Node &root) {
    return Rewrite()(root, [&](const Node &node) -> Node {
        if (!node->parameter) return node;
        merge_groups(owner, *node->parameter);
        auto mention = std::make_shared<ExprNode>(*node);
        mention->parameter = unowned(node->parameter);
        return mention;
    });
}

/// The reverse: an Expr that keeps the parameters that it mentions alive.
Expr released_by(const std::shared_ptr<lang::Parameter> &owner, const Node &root) {
    return Handles::expr(Rewrite()(root, [&](const Node &node) -> Node {
        if (!node->parameter) return node;
        auto mention = std::make_shared<ExprNode>(*node);
        mention->parameter = {owner, node->parameter.get()};
        return mention;
    }));
}

lang::Parameter &data_of(const heddle::Parameter &handle, SourceLocation where = {}) {
    if (!handle.defined())
        refuse_definition(where, "An undefined ImageParam or Parameter is used.",
                          "Construct it with a type and dimensions.");
    return *Handles::parameter(handle);
}

Expr mention(Op op, const heddle::Parameter &handle, ir::Type type, int dimension, SourceLocation where) {
    auto node = make_node(op, type, {}, dimension);
    node->parameter = Handles::parameter(handle);
    return Handles::expr(std::move(node), where);
}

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

Node load_constant(ir::Type type, const void *address) {
    if (type.code == ir::TypeCode::BFloat) return make_float(type, static_cast<double>(load<bfloat16_t>(address)));
    if (type.is_float() && type.bits == 16) return make_float(type, static_cast<double>(load<float16_t>(address)));
    if (type.is_float()) return make_float(type, type.bits == 32 ? load<float>(address) : load<double>(address));
    int64_t value = 0;
    std::memcpy(&value, address, type.bytes());
    return make_constant(type, value);
}

/// The constant as a `type`. Floats round; null if an integer type cannot hold it.
Node converted(ir::Type type, const Node &constant) {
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

uint64_t constant_bytes(const ExprNode &constant) {
    if (!constant.type.is_float()) return constant.value & (UINT64_MAX >> (64 - constant.type.bits));
    const auto real = std::bit_cast<double>(constant.value);
    if (constant.type.code == ir::TypeCode::BFloat) return bfloat16_t(real).to_bits();
    if (constant.type.bits == 16) return float16_t(real).to_bits();
    return constant.type.bits == 32 ? bytes_of(static_cast<float>(real)) : bytes_of(real);
}

void constrain(const heddle::Parameter &buffer, int index, Node DimensionConstraint::*field, const Expr &given) {
    lang::Parameter &parameter = data_of(buffer);
    DimensionConstraint &dimension = parameter.dimensions[index];
    dimension.*field = held_by(parameter, optional_index(given, ErrorKind::Definition,
                                                         "A constraint on " + parameter.name, location_of(given)));
    dimension.where = either(location_of(given), dimension.where);
    parameter.revision = next_revision();
}

} // namespace

heddle::Parameter::Parameter(Type type, bool is_buffer, int dimensions, const std::string &name, SourceLocation where) {
    if (dimensions < 0 || dimensions > HEDDLE_MAX_DIMENSIONS)
        refuse_definition(where, fmt::format("A buffer cannot have {} dimensions.", dimensions),
                          fmt::format("Give from 0 to {}.", HEDDLE_MAX_DIMENSIONS));
    parameter_ = make_parameter(checked_type(type, where), is_buffer, dimensions, name, where);
}

const std::string &heddle::Parameter::name() const {
    return data_of(*this).name;
}
Type heddle::Parameter::type() const {
    return to_public(data_of(*this).type);
}
bool heddle::Parameter::is_buffer() const {
    return data_of(*this).is_buffer;
}
int heddle::Parameter::dimensions() const {
    return static_cast<int>(data_of(*this).dimensions.size());
}

Argument::Argument(const heddle::Parameter &parameter)
    : Argument(parameter.name(),
               !parameter.is_buffer()         ? InputScalar
               : data_of(parameter).is_output ? OutputBuffer
                                              : InputBuffer,
               parameter.type(), parameter.dimensions()) {}

Expr::Expr(const ScalarParam &param, SourceLocation where)
    : Expr(mention(Op::Param, param, data_of(param, where).type, 0, where)) {}

ScalarParam::ScalarParam(const ScalarParam &other, Type required, SourceLocation where) : ScalarParam(other) {
    if (type() != required)
        refuse(ErrorKind::Argument, where,
               fmt::format("The Param {} is {}, and cannot be used as {}.", name(), to_string(to_ir(type())),
                           to_string(to_ir(required))),
               "Use its own type.");
}

void ScalarParam::write(Type type, const void *value, bool is_estimate, SourceLocation where) {
    lang::Parameter &parameter = data_of(*this, where);
    if (!is_estimate && to_ir(type) == parameter.type) {
        std::memcpy(&parameter.scalar, value, type.bytes());
        return;
    }
    const Node given = load_constant(checked_type(type, where), value), constant = converted(parameter.type, given);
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

void ScalarParam::read(Type type, void *value, SourceLocation where) const {
    std::memcpy(value, &data_of(ScalarParam(*this, type, where)).scalar, type.bytes());
}

void ScalarParam::set_range(Expr min, Expr max) {
    lang::Parameter &parameter = data_of(*this);
    Node lowest = range_limit(parameter, min), highest = range_limit(parameter, max);
    parameter.min_value = std::move(lowest);
    parameter.max_value = std::move(highest);
    parameter.revision = next_revision();
}

void ScalarParam::set_min_value(Expr min) {
    set_range(std::move(min), max_value());
}
void ScalarParam::set_max_value(Expr max) {
    set_range(min_value(), std::move(max));
}
Expr ScalarParam::min_value() const {
    return released_by(Handles::parameter(*this), data_of(*this).min_value);
}
Expr ScalarParam::max_value() const {
    return released_by(Handles::parameter(*this), data_of(*this).max_value);
}

Dimension::Dimension(heddle::Parameter buffer, int index, SourceLocation where)
    : buffer_(std::move(buffer)), index_(index) {
    const size_t count = data_of(buffer_, where).dimensions.size();
    if (index < 0 || static_cast<size_t>(index) >= count)
        refuse_definition(
            where,
            fmt::format("{} has {}, so it has no dimension {}.", buffer_.name(), count_of(count, "dimension"), index),
            "Dimensions are numbered from 0.");
}

Dimension Dimension::dim(int index, SourceLocation where) const {
    return {buffer_, index, where};
}
Expr Dimension::min(SourceLocation where) const {
    return mention(Op::BufferMin, buffer_, ir::int32_type, index_, where);
}
Expr Dimension::extent(SourceLocation where) const {
    return mention(Op::BufferExtent, buffer_, ir::int32_type, index_, where);
}
Expr Dimension::stride(SourceLocation where) const {
    return mention(Op::BufferStride, buffer_, ir::int32_type, index_, where);
}

Expr Dimension::max(SourceLocation where) const {
    const Node last = make_binary(Op::Sub, Handles::node(extent()), make_constant(ir::int32_type, 1));
    return Handles::expr(make_binary(Op::Add, Handles::node(min()), last), where);
}

Dimension Dimension::set_min(Expr min) {
    constrain(buffer_, index_, &DimensionConstraint::min, min);
    return *this;
}

Dimension Dimension::set_extent(Expr extent) {
    constrain(buffer_, index_, &DimensionConstraint::extent, extent);
    return *this;
}

Dimension Dimension::set_bounds(Expr min, Expr extent) {
    return set_min(std::move(min)).set_extent(std::move(extent));
}

Dimension Dimension::set_stride(Expr stride) {
    constrain(buffer_, index_, &DimensionConstraint::stride, stride);
    data_of(buffer_).dimensions[index_].any_stride = !stride.defined();
    return *this;
}

Dimension Dimension::set_estimate(Expr min, Expr extent) {
    lang::Parameter &parameter = data_of(buffer_);
    const auto checked = [&](const Expr &given) {
        return held_by(parameter, parameter_index(given, ErrorKind::Schedule, "An estimate for " + parameter.name,
                                                  location_of(min, extent)));
    };
    parameter.dimensions[index_].estimate = {checked(min), checked(extent)};
    return *this;
}

Expr Dimension::min_estimate() const {
    return released_by(Handles::parameter(buffer_), data_of(buffer_).dimensions[index_].estimate.min);
}

Expr Dimension::extent_estimate() const {
    return released_by(Handles::parameter(buffer_), data_of(buffer_).dimensions[index_].estimate.extent);
}

OutputImageParam &OutputImageParam::set_estimates(const Region &estimates, SourceLocation where) {
    if (estimates.size() != data_of(*this, where).dimensions.size())
        refuse(ErrorKind::Schedule, where,
               fmt::format("{} has {}, but is given {}.", name(), count_of(dimensions(), "dimension"),
                           count_of(estimates.size(), "estimate")),
               "Give a min and an extent for each dimension.");
    for (int i = 0; i < dimensions(); i++) dim(i).set_estimate({estimates[i].min, where}, {estimates[i].extent, where});
    return *this;
}

} // namespace heddle
