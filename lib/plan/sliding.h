// Sliding windows and storage folding, from one analysis. When a Func is stored outside a sequential loop and its
// region moves steadily along one dimension, each iteration computes only what the one before did not, and that
// dimension needs only as much storage as one iteration reads. No loop's start moves: its first iteration computes all.
//
//   required:  [y - 1, y + 1]
//   computed:  [y == 0 ? y - 1 : y + 1, y + 1], stored at row % 4
#pragma once

#include "arith/prover.h"
#include "plan/plan.h"

namespace heddle::plan {

/// The part of `required` to compute, or nothing if it cannot slide. Sets the instance's fold.
std::optional<Region> slide_window(Instance &instance, const Region &required, ir::Prover &prover);

/// For an instance that does not slide: what stops it, as a clause. Empty if its windows do not overlap anyway.
std::string obstacle_to_sliding(const Instance &instance, const Region &required);

} // namespace heddle::plan
