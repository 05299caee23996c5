// What a pipeline demands of the buffers that it is given.
#include "lang/parameter_data.h"
#include "lang/revision.h"

#include <bit>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

DimensionConstraint &dimension_of(const heddle::Parameter &buffer, int index, SourceLocation where = {}) {
    const size_t count = buffer_data_of(buffer, where).dimensions.size();
    if (index < 0 || static_cast<size_t>(index) >= count)
        refuse_definition(
            where,
            fmt::format("{} has {}, so it has no dimension {}.", buffer.name(), count_of(count, "dimension"), index),
            "Dimensions are numbered from 0.");
    return data_of(buffer).dimensions[index];
}

void constrain(const heddle::Parameter &buffer, int index, Node DimensionConstraint::*field, const Expr &given) {
    lang::Parameter &parameter = data_of(buffer);
    DimensionConstraint &dimension = dimension_of(buffer, index, location_of(given));
    dimension.*field = held_by(parameter, optional_index(given, ErrorKind::Definition,
                                                         "A constraint on " + parameter.name, location_of(given)));
    dimension.where = either(location_of(given), dimension.where);
    parameter.revision = next_revision();
}

Node checked_estimate(const heddle::Parameter &buffer, const Expr &given, SourceLocation where) {
    lang::Parameter &parameter = data_of(buffer);
    return held_by(parameter, parameter_index(given, ErrorKind::Schedule, "An estimate for " + parameter.name, where));
}

} // namespace

void heddle::Parameter::set_min_constraint_estimate(int dimension, Expr min) {
    dimension_of(*this, dimension).estimate.min = checked_estimate(*this, min, location_of(min));
}
void heddle::Parameter::set_extent_constraint_estimate(int dimension, Expr extent) {
    dimension_of(*this, dimension).estimate.extent = checked_estimate(*this, extent, location_of(extent));
}

void heddle::Parameter::set_min_constraint(int dimension, Expr min) {
    constrain(*this, dimension, &DimensionConstraint::min, min);
}
void heddle::Parameter::set_extent_constraint(int dimension, Expr extent) {
    constrain(*this, dimension, &DimensionConstraint::extent, extent);
}
void heddle::Parameter::set_stride_constraint(int dimension, Expr stride) {
    constrain(*this, dimension, &DimensionConstraint::stride, stride);
    dimension_of(*this, dimension).any_stride = !stride.defined();
}

Expr heddle::Parameter::min_constraint(int dimension) const {
    return released_by(parameter_, dimension_of(*this, dimension).min);
}
Expr heddle::Parameter::extent_constraint(int dimension) const {
    return released_by(parameter_, dimension_of(*this, dimension).extent);
}
Expr heddle::Parameter::stride_constraint(int dimension) const {
    return released_by(parameter_, dimension_of(*this, dimension).stride);
}
Expr heddle::Parameter::min_constraint_estimate(int dimension) const {
    return released_by(parameter_, dimension_of(*this, dimension).estimate.min);
}
Expr heddle::Parameter::extent_constraint_estimate(int dimension) const {
    return released_by(parameter_, dimension_of(*this, dimension).estimate.extent);
}

void heddle::Parameter::set_host_alignment(int bytes, SourceLocation where) {
    lang::Parameter &parameter = buffer_data_of(*this, where);
    if (bytes <= 0 || !std::has_single_bit(static_cast<unsigned>(bytes)))
        refuse_definition(where, fmt::format("The host alignment of {} cannot be {}.", name(), bytes),
                          "Give a number of bytes that is a power of two.");
    parameter.host_alignment = bytes;
    parameter.revision = next_revision();
}

int heddle::Parameter::host_alignment() const {
    const int bytes = buffer_data_of(*this).host_alignment;
    return bytes != 0 ? bytes : type().bytes();
}

Dimension::Dimension(heddle::Parameter buffer, int index, SourceLocation where)
    : buffer_(std::move(buffer)), index_(index) {
    dimension_of(buffer_, index, where);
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
    buffer_.set_min_constraint(index_, std::move(min));
    return *this;
}

Dimension Dimension::set_extent(Expr extent) {
    buffer_.set_extent_constraint(index_, std::move(extent));
    return *this;
}

Dimension Dimension::set_bounds(Expr min, Expr extent) {
    return set_min(std::move(min)).set_extent(std::move(extent));
}

Dimension Dimension::set_stride(Expr stride) {
    buffer_.set_stride_constraint(index_, std::move(stride));
    return *this;
}

Dimension Dimension::set_estimate(Expr min, Expr extent) {
    const SourceLocation where = location_of(min, extent);
    data_of(buffer_).dimensions[index_].estimate = {checked_estimate(buffer_, min, where),
                                                    checked_estimate(buffer_, extent, where)};
    return *this;
}

Expr Dimension::min_estimate() const {
    return buffer_.min_constraint_estimate(index_);
}

Expr Dimension::extent_estimate() const {
    return buffer_.extent_constraint_estimate(index_);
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

OutputImageParam &OutputImageParam::store_in(MemoryType memory, SourceLocation where) {
    const lang::Parameter &parameter = data_of(*this, where);
    if (memory != MemoryType::Auto && memory != MemoryType::Heap)
        refuse(ErrorKind::Schedule, where,
               fmt::format("{} is the caller's buffer, so store_in() cannot move it{}.", parameter.name,
                           memory == MemoryType::GPUTexture ? ", and Heddle has no textures" : ""),
               "Remove the call. To stage an input in other memory, schedule its in() with compute_at and store_in.");
    return *this;
}

} // namespace heddle
