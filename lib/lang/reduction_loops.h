// An update's RVars in terms of its loops, with the splits and fuses written out as arithmetic.
//
//   RDom r(5, 100), split(r, ro, ri, 8)   ->   ri in [0, 8), ro in [0, 13), r = 5 + (ro * 8 + ri), if ro * 8 + ri < 100
#pragma once

#include "lang/function.h"

#include <map>

namespace heddle::lang {

class ReductionLoops {
public:
    /// Refuses, as `what`, a tail that an RVar cannot have and an RVar that is fused with a pure Var.
    ReductionLoops(const Definition &update, const std::string &what, SourceLocation where);

    /// The schedule's variables for the loops over RVars, the fastest first.
    const std::vector<int> &variables() const { return variables_; }
    /// Whether loops nested in that order visit the domain in its own order. A fuse may make that impossible.
    bool keeps_order() const { return keeps_order_; }
    DomainVariable range(int variable) const;

    struct Point {
        std::vector<Node> rvars;
        Node is_inside; ///< Null if it always is.
    };
    /// `values` has one entry for each of variables().
    Point point_at(std::map<int, Node> values) const;

private:
    void apply(const Split &split);
    void apply(const Fuse &fuse);
    Node min_of(int variable) const;

    const Definition &update_;
    std::vector<int> variables_;
    std::map<int, Node> extents_;
    bool keeps_order_ = true;
};

} // namespace heddle::lang
