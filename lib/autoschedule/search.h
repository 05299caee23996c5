// Finds a cheap design by local search. Consumers first, each Func tries every placement, and for each of those the
// knobs of the Funcs concerned are turned one at a time. The budget counts work and not time, so the result is always
// the same.
#pragma once

#include "autoschedule/design.h"

#include <unordered_map>

namespace heddle::autoschedule {

class Search {
public:
    explicit Search(const Space &space) : space_(space) {}

    Design run();
    /// Renews the budget.
    void restart();
    /// In cycles. Mends the design's spots first.
    double cost_of(Design &design);
    /// By root, and 0 for other Funcs.
    std::vector<double> group_costs(Design design);
    /// The design with each placement that the Func could have instead.
    std::vector<Design> other_placements(Design design, int func) const;
    /// The design with the Func's wrapper in its place, and the Func in the wrapper's threads or blocks.
    std::vector<Design> wrappings(const Design &design, int func) const;
    /// Turns the knobs of these Funcs, and of their groups' roots, while that helps. Gives the cost.
    double polish(Design &design, llvm::ArrayRef<int> funcs, int rounds = 1);

private:
    double group_cost(const Structure &structure, int root, uint64_t key);
    std::vector<uint64_t> group_keys(const Structure &structure) const;
    bool turn(Design &design, double &cost, int func, llvm::ArrayRef<Knob> knobs);
    bool improve_placement(Design &design, double &cost, int func);
    bool improve_rows(Design &design, double &cost, int root);
    bool improve_group(Design &design, double &cost, int root);
    bool improve_accumulator(Design &design, double &cost, int func);
    bool improve_wrapping(Design &design, double &cost, int func);
    Design fused_design();
    Design descend(Design design);
    bool is_spent() const;

    const Space &space_;
    std::unordered_map<uint64_t, double> costs_; ///< Of groups.
    int64_t work_ = 0, bodies_work_at_start_ = 0;
};

} // namespace heddle::autoschedule
