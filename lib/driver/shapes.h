// Shapes for the buffers that the driver allocates.
#pragma once

#include "lang/function.h"

#include <heddle/halide_abi.h>

#include <map>
#include <optional>

namespace heddle::driver {

using Shape = std::vector<halide_dimension_t>;
using Shapes = std::map<const lang::Parameter *, Shape>;

/// Gives `shape` the `strides` that are there, and packs the other dimensions around them, the first innermost.
void choose_strides(Shape &shape, const std::vector<std::optional<int64_t>> &strides, const std::string &name,
                    SourceLocation where);

/// Turns the region in `shapes` that is needed of `buffer` into what its set_min, set_extent and set_stride demand,
/// given the other shapes and the Params' values. A constraint that cannot be met is left for the pipeline to refuse.
void meet_constraints(const lang::Parameter &buffer, Shapes &shapes, SourceLocation where);

} // namespace heddle::driver
