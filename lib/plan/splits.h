// A stage's splits and fuses, read forwards for the loops' extents and tails, and backwards for the coordinates.
#pragma once

#include "arith/prover.h"
#include "plan/plan.h"

namespace heddle::plan {

/// From the nest's `box`, sets its extents, tails, bindings and `computed`, and its loops' counters and guards.
/// `prover` knows what holds where the nest runs.
void shape_loops(Plan &plan, Nest &nest, ir::Prover &prover);

/// The box that one iteration of `level`, a loop of `nest`, covers; with null, what all the loops cover.
Region box_within(const Nest &nest, const Level *level, ir::Prover &prover);

/// For each position in the stage's box, how far its tails can go before and after it, whatever its size.
std::vector<ir::Range> reach_of_tails(const Nest &nest);

/// The value of each of the schedule's variables at which the nest computes these coordinates. Its tails must not
/// shift, so that there is only one.
std::vector<ir::Expr> variables_at(const Nest &nest, llvm::ArrayRef<ir::Expr> coordinates);

/// For each of the schedule's variables, a bit for each position in the stage's box that it was made from.
std::vector<uint64_t> origins_of_variables(const Nest &nest);

} // namespace heddle::plan
