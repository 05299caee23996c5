// The regions that one stage reads and writes while its variables range over a box.
#pragma once

#include "arith/prover.h"
#include "plan/plan.h"

namespace heddle::plan {

class Accesses {
public:
    /// `prover` must have no facts: the regions hold wherever the box does.
    /// They also hold the answers for `inner`, which lies within `box` but may have ranges where that has points.
    Accesses(const Program &program, const Nest &nest, const Region &box, ir::Prover &prover,
             const Region *inner = nullptr);

    /// Of a Func or input. Not used if the stage never calls it. Refuses a coordinate with no bound.
    Region reads(const Func &callee);
    Region writes();

private:
    void narrow_by(ir::Expr at_most_zero, ir::SymbolIntervals &intervals);
    void add_change_of_variable(ir::Expr at_most_zero, ir::SymbolIntervals &intervals);
    Region region_of(const Func &func, const std::vector<llvm::ArrayRef<ir::Expr>> &accesses);
    bool is_invariant(ir::Expr e) const;

    const Nest &nest_;
    ir::Prover &prover_;
    Region box_;
    ir::Expr used_;
    std::vector<const ir::Symbol *> variables_;
    std::vector<std::pair<const ir::Symbol *, ir::Expr>> changes_;
    std::vector<std::pair<const ir::Symbol *, ir::Expr>> stand_ins_; ///< For the upper bounds of such points.
    std::optional<ir::IntervalAnalysis> whole_, narrowed_;
};

/// The least region that holds each of the two where it is used.
Region hull(const Region &a, const Region &b, ir::Prover &prover);

Region unused_region(size_t dimensions, ir::Arena &arena);

/// A region that holds `region` in every iteration of `loops`, which are listed innermost first.
Region over_all_iterations(Region region, llvm::ArrayRef<Level *> loops);

/// Whether a bound of `region` is what an extern stage answers in some iteration of `loops`. Nothing bounds that.
bool follows_extern(const Region &region, llvm::ArrayRef<Level *> loops);

} // namespace heddle::plan
