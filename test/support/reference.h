// Compares buffers with what the reference evaluator says of a pipeline.
#pragma once

#include "evaluate/evaluator.h"

#include <heddle/func.h>

namespace heddle::test {

struct Mismatch {
    size_t buffer; ///< Its position in the Realization.
    reference::Point point;
    reference::Scalar actual, expected;
    std::string text;
};

/// The values of `outputs` over the shapes of `buffers`, which has one buffer per tuple element of each. It is made
/// before the pipeline runs, as that may overwrite an input.
class Reference {
public:
    Reference(const std::vector<Func> &outputs, const Realization &buffers);

    bool overflowed() const { return overflowed_; }
    /// The first element of the buffers, as they are now, that differs; a float, by more than `ulps`.
    std::optional<Mismatch> find_mismatch(int ulps = 0) const;

private:
    Realization buffers_;
    std::vector<std::string> names_;
    std::vector<std::vector<reference::Scalar>> expected_;
    bool overflowed_;
};

} // namespace heddle::test
