// Gives each instance of the plan its buffers, and turns coordinates into offsets.
#pragma once

#include "plan/plan.h"

namespace heddle::lower {

/// One more digit of an offset: a loop around an allocation whose iterations each need their own part of it.
struct Slice {
    ir::Expr index, count;
};

struct Storage {
    std::vector<const ir::Buffer *> buffers; ///< One per tuple element.
    std::vector<ir::Expr> mins;
    std::vector<std::vector<ir::Expr>> strides; ///< By element: an output's buffers need not be laid out alike.
    ir::Expr base;
    std::vector<ir::Expr> extents; ///< To allocate.
};

class StorageMap {
public:
    explicit StorageMap(plan::Plan &plan);

    const Storage &operator[](const plan::Instance &instance) const { return storage_.at(&instance); }

    /// Not for Distributed storage, whose slots come from its layout.
    ir::Expr offset(const plan::Instance &instance, int element, llvm::ArrayRef<ir::Expr> coordinates) const;

    ir::Stmt allocate(const plan::Instance &instance, ir::Stmt body) const;

private:
    llvm::DenseMap<const plan::Instance *, Storage> storage_;
};

/// A slice for each vectorized loop at or around `level`, innermost first.
std::vector<Slice> vector_slices(plan::Level *level);

/// The number whose digits these are, the first being the lowest; and how many such numbers there are.
Slice combine_slices(llvm::ArrayRef<Slice> digits, ir::Arena &arena);

/// One more than the greatest value of a loop's counter.
ir::Expr most_iterations(const ir::Symbol *counter);

} // namespace heddle::lower
