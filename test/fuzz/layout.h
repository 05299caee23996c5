// Where a buffer's elements lie, and what an input holds.
#pragma once

#include "evaluate/scalar.h"
#include "fuzz/case.h"

namespace heddle::fuzz {

struct Layout {
    Box box;
    std::vector<int64_t> strides;
    int64_t origin = 0; ///< Where the element at the mins lies in the storage.
    int64_t size = 0;   ///< Of the storage, in elements. Its first and last are the buffer's.
};

/// Dense if the run says so. Otherwise it may be a crop, transposed, interleaved or flipped.
Layout input_layout(const Run &run, int input, const Box &box);
Layout output_layout(const Run &run, int func, int element, const Box &box);

/// What an input's storage holds at `position`. `sample_source` is the same function as text.
reference::Scalar sample(ir::Type type, int input, int64_t position);
extern const char *const sample_source;

} // namespace heddle::fuzz
