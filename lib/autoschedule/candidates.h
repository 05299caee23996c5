// What the tuner tries after the model's own choice. The model is good at telling bad designs from fair ones, and poor
// at ranking the fair ones, so candidates are designs that it finds nearly as cheap as the best one measured.
#pragma once

#include "autoschedule/search.h"

#include <random>

namespace heddle::autoschedule {

class Candidates {
public:
    explicit Candidates(const Space &space) : space_(space), search_(space) {}

    /// Changes to all of `design` at once, which small steps would be slow to add up to.
    std::vector<Design> openings(const Design &design, Design plain);
    /// What the search finds when the model's prices are somewhat different.
    Design rival();
    /// `design` with one group changed.
    Design neighbour(const Design &design);
    /// `design` with one group taken from `other`.
    Design blend(const Design &design, Design other);
    /// `design` with the changes that made `after` of `before`.
    Design merge(const Design &design, const Design &before, const Design &after);

private:
    int pick(size_t count) { return int(random_() % count); }
    int pick_root(const Design &design);
    void change(Design &design, int func);

    const Space &space_;
    Search search_;
    std::mt19937 random_; // NOLINT(cert-msc32-c,cert-msc51-cpp): tuning is as repeatable as the clock allows.
};

} // namespace heddle::autoschedule
