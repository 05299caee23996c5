// A stretch of a recurrence, as a function from the values before it to those after it. Stretches compose.
#pragma once

#include "lower/partial.h"

namespace heddle::lower {

/// A stretch is a Partial with each element's term, and after it its scale if it has one. A state has each value.
class Steps {
public:
    explicit Steps(const plan::Scan &scan);

    const Partial &identity() const { return identity_; }
    /// One point, over the stage's variables.
    const Partial &point() const { return point_; }

    Partial compose(const Partial &earlier, const Partial &later) const;
    Partial apply(const Partial &stretch, const Partial &state) const;

private:
    llvm::ArrayRef<plan::Scan::Element> elements_;
    Partial identity_, point_;
};

Partial select_each(ir::Expr condition, Partial then_values, const Partial &else_values);
/// From that lane of this thread's group.
Partial shuffle_each(Partial values, ir::Expr lane, int64_t group);

} // namespace heddle::lower
