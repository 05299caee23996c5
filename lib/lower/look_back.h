// Lets each block of a scan learn what all the blocks before it come to, within one launch.
//
// Block numbers are read as digits. A block publishes one stretch: that of the largest aligned group that it is the
// last of. It then needs one group for each unit of each of its own digits. In base 4:
//
//   block 123 reads  033 (blocks 000 to 033);  103 and 113;  120, 121 and 122.   It publishes 120 to 123.
//
// So no chain of waits is longer than a number has digits, and the grouping is the same in every run. A block waits
// only for lower numbers, which the device starts first.
#pragma once

#include "lower/statements.h"
#include "lower/steps.h"

namespace heddle::lower {

class LookBack {
public:
    /// `chain` numbers the independent recurrences. `lanes`, a power of two, may share the reading.
    LookBack(StatementBuilder &builder, const plan::Stage &stage, const Steps &steps, Slice block, Slice chain,
             Slice lanes);

    /// Publishes `total`, and gives `deliver` the stretch before this block. Only threads that `take_part` do.
    ir::Stmt exchange(const Partial &total, ir::Expr takes_part,
                      llvm::function_ref<ir::Stmt(const Partial &)> deliver) const;
    /// The launch, with the mailboxes allocated and emptied before it.
    ir::Stmt around(const ir::Stmt &launch) const;

private:
    ir::Stmt publish(const Partial &stretch) const;
    Partial receive(ir::Expr block, ir::Expr mask) const;

    StatementBuilder &builder_;
    const plan::Stage &stage_;
    const Steps &steps_;
    Slice block_, chain_, lanes_;
    int64_t words_ = 0;
    ir::Buffer *mailboxes_;
};

} // namespace heddle::lower
