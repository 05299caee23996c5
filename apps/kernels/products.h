// What the matrix products and the convolution in half share.
#pragma once

#include "kernels/sweep.h"

namespace apps {

/// A dense array of float or half samples.
std::vector<float> as_floats(const Shape &shape, const void *data);

/// `left` is `rows` by `depth` and `right` is `depth` by `columns`, both row by row. Summed in float64.
std::vector<double> product_of(const float *left, const float *right, size_t rows, size_t columns, size_t depth);

} // namespace apps
