// The partial results of an associative update: their identity, how two merge, and the buffers that hold them.
#pragma once

#include "plan/plan.h"

namespace heddle::lower {

/// The Func's elements. For argmin and argmax, also the position in the domain that won, which breaks ties: with it,
/// merging is commutative. The greatest position stands for no point at all.
using Partial = std::vector<ir::Expr>;

class Combiner {
public:
    explicit Combiner(const plan::Nest &nest, const plan::Program &program);

    const Partial &identity() const { return identity_; }
    /// What one point contributes, over the stage's variables.
    const Partial &contribution() const { return contribution_; }

    Partial merge(const Partial &a, const Partial &b) const;
    /// The Func's new elements, from its old ones.
    std::vector<ir::Expr> finish(llvm::ArrayRef<ir::Expr> old, const Partial &total) const;

private:
    ir::Rewriter between(llvm::ArrayRef<ir::Expr> earlier, llvm::ArrayRef<ir::Expr> later) const;
    ir::Expr has_point(const Partial &partial) const;

    const plan::Reduction &reduction_;
    Partial identity_, contribution_;
};

/// An array of tuples, each with the types of `like`.
class Cells {
public:
    Cells(const std::string &name, const Partial &like, ir::Memory memory, ir::Expr count,
          bool only_total_matters = false);

    /// For cells that every lane may reach, masked off or not, and that have all been given a value.
    void do_without_masks();

    Partial load(ir::Expr offset) const;
    ir::Stmt store(ir::Expr offset, const Partial &value) const;
    ir::Stmt allocate(ir::Stmt body) const;

private:
    std::vector<ir::Buffer *> buffers_;
    ir::Expr count_;
};

class Partials : public Cells {
public:
    Partials(const std::string &name, const Combiner &combiner, ir::Memory memory, ir::Expr count,
             bool only_total_matters = false)
        : Cells(name, combiner.identity(), memory, count, only_total_matters), combiner_(combiner) {}

    ir::Stmt merge_in(ir::Expr offset, const Partial &value) const {
        return store(offset, combiner_.merge(load(offset), value));
    }

private:
    const Combiner &combiner_;
};

} // namespace heddle::lower
