// How large a case's buffers have to be: interval arithmetic on the case's own terms, with no help from the compiler.
// A compiler that asks for more than this asks for more than the algorithm reads.
#pragma once

#include "fuzz/case.h"

namespace heddle::fuzz {

/// The boxes of one run. A Func's, which for an output is its buffer's, holds all that any stage reads or writes.
struct Regions {
    std::vector<Box> funcs, inputs;
    bool violates_tail = false; ///< An output is not of a size that its named tail strategy demands.
};

struct CaseRegions {
    std::vector<Regions> runs;
    /// By Func: what bound() is to say of each dimension, which is enough for every run.
    std::vector<Box> bounds;
};

CaseRegions find_regions(const Case &c);

int64_t volume(const Box &box);

/// Whether the case is small enough to compile and run in a moment.
bool is_affordable(const Case &c);

} // namespace heddle::fuzz
