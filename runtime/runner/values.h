// Scalars, shapes and made-up buffers, from their text on the command line.
#pragma once

#include <heddle/filter_metadata.h>
#include <heddle/runtime_buffer.h>

#include <optional>

namespace heddle::runner {

using Argument = halide_filter_argument_t;
using Shape = std::vector<std::pair<int, int>>; ///< A min and an extent for each dimension.

std::string to_text(const halide_scalar_value_t &value, halide_type_t type);
std::string to_text(const Shape &shape);
/// `text` may list several choices, of which the first that exists is taken.
halide_scalar_value_t parse_scalar(const Argument &argument, const std::string &text);

Shape shape_of(const Runtime::Buffer<> &buffer);
std::optional<Shape> estimated_shape(const Argument &argument);
/// Empty if the shape is to be what the outputs need.
std::optional<Shape> parse_shape(const Argument &argument, const std::string &text);

/// `zero:SHAPE` and its like.
struct Pattern {
    std::string kind, operand, shape;

    /// Empty for the name of a file.
    static std::optional<Pattern> parse(const std::string &text);
    void fill(const Argument &argument, Runtime::Buffer<> &buffer) const;
};

} // namespace heddle::runner
