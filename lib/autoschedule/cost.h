// The cost model: how many cycles a group takes, from its arithmetic, its memory traffic and its parallelism.
#pragma once

#include "autoschedule/layout.h"

#include <limits>

namespace heddle::autoschedule {

inline constexpr double infeasible = std::numeric_limits<double>::infinity();

double cpu_cost(Layout &layout);
double gpu_cost(Layout &layout);

/// One stage of one member, as both models need it.
struct Priced {
    Priced(const Layout &layout, const Member &member, int stage);

    const Member &member;
    const Node &node;
    const Stage &stage;
    const Body &body;
    const Nest &nest;
    const Effort &effort;
    Box box;

    /// How often something that depends on `axes` is evaluated, given that it moves out of the loops that it does not
    /// depend on. It stays inside GPU threads.
    double runs_of(Axes axes) const;
    /// The position of the innermost rolled loop that has several iterations, or the number of loops.
    int innermost() const;
};

/// What a group takes from the storage of others, while its root runs one stage.
struct Intake {
    int func;
    double bytes; ///< In all, with each row rounded up by `row_overhead`.
};

llvm::SmallVector<Intake, 4> find_intakes(Layout &layout, int root_stage, double row_overhead);

/// The bytes of a region of a Func, where each row that is not a whole one costs `row_overhead` more.
double bytes_in(const Region &region, const Node &node, double row_overhead);

} // namespace heddle::autoschedule
