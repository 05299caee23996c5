// Where the search starts, and the values that it tries for each knob.
#pragma once

#include "autoschedule/design.h"

namespace heddle::autoschedule {

/// A Func at the root, with loops that suit any stage.
Choice usual_choice(const Space &space, int func);

/// Every Func at the root, except those that are plainly better inlined.
Design usual_design(const Space &space);

/// Empty where the knob changes nothing.
llvm::SmallVector<int, 10> values_of(Knob knob, const Structure &structure, int func);

/// Whether the bodies of its consumers would stay small enough to compile quickly.
bool is_small_enough_to_inline(const Structure &structure, int func);

} // namespace heddle::autoschedule
