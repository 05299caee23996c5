// A stage's splits and fuses, read forwards for the loops' extents and tails, and backwards for the coordinates.
#pragma once

#include "arith/prover.h"
#include "plan/plan.h"

namespace heddle::plan {

/// From the nest's `box`, sets its extents and tails. `prover` knows what holds where the nest runs.
void choose_tails(Plan &plan, Nest &nest, ir::Prover &prover);

/// From a loop's `extent`, sets its trip count, counter and value.
void count_loop(Plan &plan, Level &level, ir::Prover &prover);

/// Then sets the nest's bindings and `computed`, and the counters and guards of the loops that it does not share.
void shape_loops(Plan &plan, Nest &nest, ir::Prover &prover);

/// The box that one iteration of `level`, a loop of `nest`, covers; with null, what all the loops cover.
Region box_within(const Nest &nest, const Level *level, ir::Prover &prover);

/// For each position in the stage's box, how far its tails can go before and after it, whatever its size.
std::vector<ir::Range> reach_of_tails(const Nest &nest);

/// The value of each of the schedule's variables at which the nest computes these coordinates. Its tails must not
/// shift, so that there is only one.
std::vector<ir::Expr> variables_at(const Nest &nest, llvm::ArrayRef<ir::Expr> coordinates);

/// Its position in the stage's box, or -1 if it is not one of the stage's own variables.
int position_of(const Nest &nest, const lang::LoopVariable &variable);

/// For each of the schedule's variables, a bit for each position in the stage's box that it was made from.
std::vector<uint64_t> origins_of_variables(const Nest &nest);

} // namespace heddle::plan
