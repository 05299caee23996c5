// Recognises an update of the form f(p) = combine(f(p), operands) with an associative `combine`.
#pragma once

#include "lang/function.h"

#include <optional>

namespace heddle::lang {

/// With n tuple elements, Placeholder i is element i of the earlier partial result, and n + i of the later one.
struct Reduction {
    std::vector<Node> operands;   ///< What one point of the domain contributes. They have no CallSelf.
    std::vector<Node> combined;   ///< Over placeholders only.
    std::vector<Node> identities; ///< Constants.
    bool commutative = false;
    /// For argmin and argmax: the element that is compared; the others follow it. Otherwise -1. These commute only
    /// once ties are broken by position, and their identity loses no tie, so a partial result must say if it is empty.
    int key = -1;
    bool last_wins = false; ///< With a key: whether the later of two equal keys is kept.
};

/// Nothing if the update is not known to be associative, or its predicate or coordinates read the Func.
std::optional<Reduction> match_reduction(const Definition &update);

} // namespace heddle::lang
