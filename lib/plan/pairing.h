// compute_with: stages whose outer loops run as one. A shared loop covers the iterations of all its members, and each
// member runs only in its own.
//
//   before:  for y in [0, 8): f(y) = ...        after:  for y in [0, 9):
//            for y in [1, 9): g(y) = ...                    if y < 8: f(y) = ...
//                                                           if y >= 1: g(y) = ...
#pragma once

#include "arith/prover.h"
#include "plan/plan.h"

namespace heddle::plan {

/// Still producers first. Refuses partners of which one needs the other.
std::vector<const lang::Function *> with_partners_adjacent(std::vector<const lang::Function *> functions);

/// Sets each stage's `partner` and `shared_loops`, and each Func's `cluster`.
void find_partners(Program &program);

/// The definition that every stage sharing the nest's loop at `position` is, in the end, computed with.
const lang::Definition *leader_of(const Program &program, const Nest &nest, size_t position);

/// Once the Funcs are placed: refuses partners that are computed at different levels.
void check_partners(const Plan &plan);
/// Once its loops are shaped: refuses what a nest cannot do in loops that it shares.
void check_shared_loops(const Nest &nest);

/// From the extents of its members, shapes a shared loop, which is at `position` among theirs, and lines them up.
void shape_shared_loop(Plan &plan, Level &loop, size_t position, ir::Prover &prover);

/// Whether the member has work in this iteration of its shared loops, down to `position`.
ir::Expr takes_part(const Nest &member, size_t position);

/// The shared loop just inside the member's at `position`, or null.
Level *next_shared(const Nest &member, size_t position);

/// What runs in the shared loop at `position`, leaders first. A shared loop inside it is there only by its `nest`.
std::vector<const Nest *> members_in_order(const Level &loop, size_t position);

/// A level's Instances, in order, with those of one cluster together.
std::vector<llvm::ArrayRef<Instance *>> clusters_of(const Level &level);

/// The order in which a cluster's stages run. Of the members of a shared loop it has only that loop's `nest`.
std::vector<const Nest *> running_order(llvm::ArrayRef<Instance *> cluster);

} // namespace heddle::plan
