// One group in numbers: what each of its Funcs computes at a time, how often, and in which loops.
#pragma once

#include "autoschedule/nest.h"

namespace heddle::autoschedule {

struct Member {
    int func;
    Setting setting;
    Region region;      ///< What it computes each time.
    double repeats = 1; ///< How many times that is, over the whole pipeline. On a GPU, each thread counts.
    double stored_bytes = 0;
    bool slides = false;
    bool is_in_thread = false;
    llvm::SmallVector<Nest, 2> nests;

    /// A product on the matrix units starts its own sums.
    bool is_absorbed(int stage) const { return stage == 0 && nests.size() > 1 && nests[1].method == Matrix; }
};

class Layout {
public:
    Layout(const Structure &structure, int root);

    const Structure &structure;
    std::vector<Member> members; ///< Consumers first, so the root leads.
    bool is_feasible = true;

    /// Null for a Func of another group, or an input.
    const Member *find(int func) const;
    Box box_of(const Member &member, int stage) const;
    /// The root's stage that a member is computed in.
    int root_stage_of(const Member &member) const;
    /// What one iteration of the spot's loop reads of a Func. Nothing if it reads none.
    std::optional<Region> read_at(const Spot &spot, int func);

private:
    void add(int func);
    void place(Member &member, const Spot &spot);
    void slide(Member &member, const Spot &row);
    Setting setting_within(const Member &member, const Spot &spot) const;
    bool is_inside(int func, const Spot &spot) const;

    llvm::SmallDenseMap<int, int, 16> positions_;
    llvm::DenseMap<std::tuple<int, int, int, int>, std::optional<Region>> regions_;
};

} // namespace heddle::autoschedule
