// The pipeline as the search sees it: each Func's stages, what may be done with them, and their estimated regions.
#pragma once

#include "autoschedule/reach.h"
#include "autoschedule/wrappers.h"
#include "driver/snapshot.h"
#include "plan/plan.h"

namespace heddle::autoschedule {

/// Calls of one Func that differ only by their offsets.
struct Read {
    int callee;
    Reaches coordinates;
    int calls = 1;
};

using Reads = llvm::SmallVector<Read, 3>;

Reads find_reads(llvm::ArrayRef<ir::Expr> roots, ReachAnalysis &reach);

struct Stage {
    const plan::Stage *source;
    std::vector<ir::Expr> roots; ///< Its values, its predicate, and then the coordinates that it stores at.
    Reads reads;                 ///< With nothing more inlined.
    Reaches stored;
    Region domain;

    llvm::SmallVector<int, 4> free_axes;    ///< Those whose iterations are independent, in the order of storage.
    llvm::SmallVector<int, 4> ordered_axes; ///< The other RVars, the fastest first.
    bool reads_itself = false;
    bool is_total = false;     ///< The ordered axes all add to one element, and may be regrouped.
    bool is_histogram = false; ///< Likewise, but to elements that the data picks.
    int factor_bytes = 0;      ///< For a product that the matrix units can take.
    bool does_nothing = false;
    /// Each unrolled copy has masks that the data sets, or the loops of a Func that is computed anew for each call.
    bool is_dear_to_unroll = false;

    bool steps_along_rows() const { return !ordered_axes.empty() && !stored.empty() && !source->is_pure[0]; }
};

struct Node {
    const plan::Func *func;
    int script_index = -1; ///< In scripted_functions(): its own, or that of the Func that it wraps.
    bool is_wrapper = false;
    int wrapper = -1; ///< The node through which all others read it.
    Freedom freedom;
    int bytes = 0; ///< Of one point.
    std::vector<Stage> stages;
    std::vector<int> callees;
    Region whole;
    bool is_used = false;
    bool starts_fixed = false; ///< An output whose first two mins are constants.
    bool needs_host = false;
    bool needs_order = false; ///< It has effects, so its points stay serial.

    /// A copy or a boundary condition, which costs no more to compute than to load.
    bool is_mere_read() const;
    double whole_bytes() const { return points_in(whole) * bytes; }
    /// What it computes and stores when `required` is read of it.
    Region grown(Region required) const;
};

class Graph {
public:
    /// Refuses a pipeline that lacks an estimate that it needs.
    Graph(const plan::Request &request, SourceLocation where);

    std::vector<Node> nodes; ///< By the ids of plan::Program: inputs, and then producers first.

    ReachAnalysis &reach() { return reach_; }
    /// Those of the request's outputs.
    std::vector<Region> output_regions() const;

private:
    const plan::Request &with_all_stored();
    Stage make_stage(const plan::Func &func, const plan::Stage &source);
    void add_node(const plan::Func &func);
    void find_wholes();

    driver::Snapshot snapshot_;
    Freedoms freedoms_;
    Wrapped wrapped_;
    ir::Module module_;
    plan::Plan plan_;
    ReachAnalysis reach_;
    SourceLocation where_;
};

} // namespace heddle::autoschedule
