#include "driver/shapes.h"

#include "lang/nodes.h"
#include "lang/walk.h"
#include "support/diagnostics.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace heddle::driver {

namespace {

int64_t field_of(const halide_dimension_t &dimension, ir::Op field) {
    if (field == ir::Op::BufferStride) return dimension.wide_stride();
    return field == ir::Op::BufferMin ? dimension.min : dimension.extent;
}

/// Nothing for a null constraint, or for one that is more than integer arithmetic.
std::optional<int64_t> value_of(const lang::Node &constraint, const Shapes &shapes) {
    if (!constraint) return std::nullopt;
    return lang::integer_value(lang::Rewrite()(constraint, [&](const lang::Node &node) {
        if (node->op == ir::Op::Param && node->type.is_integer()) {
            return lang::make_constant(node->type, static_cast<int64_t>(node->parameter->scalar));
        }
        const auto shape = shapes.find(node->parameter.get());
        if (shape == shapes.end() || node->op == ir::Op::CallBuffer) return node;
        return lang::make_constant(node->type, field_of(shape->second[node->value], node->op));
    }));
}

} // namespace

void choose_strides(Shape &shape, const std::vector<std::optional<int64_t>> &strides, const std::string &name,
                    SourceLocation where) {
    auto span = [&](size_t d, int64_t stride) {
        int64_t elements = 0;
        if (llvm::MulOverflow<int64_t>(std::abs(stride), std::max(shape[d].extent, 1), elements)) {
            throw RuntimeError(ErrorKind::Resource,
                               fmt::format("The buffer \"{}\" would have more than 2^63 elements.", name), where);
        }
        return elements;
    };
    std::vector<size_t> fixed, free;
    for (size_t d = 0; d < shape.size(); d++) {
        (strides[d] ? fixed : free).push_back(d);
        if (const std::optional<int64_t> stride = strides[d]) shape[d] = {shape[d].min, shape[d].extent, *stride};
    }
    auto stride_of = [&](size_t d) { return std::abs(shape[d].wide_stride()); };
    std::ranges::sort(fixed, {}, [&](size_t d) { return std::pair(stride_of(d), d); });

    int64_t taken = 1; // By the dimensions placed so far.
    auto next_free = free.begin();
    auto place_free = [&] {
        halide_dimension_t &dimension = shape[*next_free];
        dimension = {dimension.min, dimension.extent, taken};
        taken = span(*next_free++, taken);
    };
    for (const size_t d : fixed) {
        if (shape[d].extent <= 1) continue;
        while (next_free != free.end() && span(*next_free, taken) <= stride_of(d)) place_free();
        if (stride_of(d) < taken) {
            throw RuntimeError(ErrorKind::Argument,
                               fmt::format("At these sizes, the stride {} that is set for dimension {} of \"{}\" makes "
                                           "its elements overlap.\nChange the sizes or the strides.",
                                           shape[d].wide_stride(), d, name),
                               where);
        }
        taken = span(d, stride_of(d));
    }
    while (next_free != free.end()) place_free();
}

void meet_constraints(const lang::Parameter &buffer, Shapes &shapes, SourceLocation where) {
    Shape &shape = shapes.at(&buffer);
    for (size_t d = 0; d < shape.size(); d++) {
        const lang::DimensionConstraint &constraint = buffer.dimensions[d];
        const int64_t end = int64_t{shape[d].min} + shape[d].extent;
        shape[d].min = static_cast<int32_t>(value_of(constraint.min, shapes).value_or(shape[d].min));
        if (shape[d].extent > 0)
            shape[d].extent = static_cast<int32_t>(std::clamp<int64_t>(end - shape[d].min, 0, INT32_MAX));
        const int64_t extent = value_of(constraint.extent, shapes).value_or(shape[d].extent);
        shape[d].extent = static_cast<int32_t>(std::max<int64_t>(extent, 0));
    }
    std::vector<std::optional<int64_t>> strides;
    for (size_t d = 0; d < shape.size(); d++) {
        strides.push_back(value_of(buffer.dimensions[d].stride, shapes));
        // A later stride may be written in terms of this one.
        if (const std::optional<int64_t> stride = strides[d]) shape[d] = {shape[d].min, shape[d].extent, *stride};
    }
    choose_strides(shape, strides, buffer.name, where);
}

} // namespace heddle::driver
