// Turns one stage's calls and stores into accesses of flat buffers, as seen by the thread that makes them.
#pragma once

#include "lower/storage.h"

namespace heddle::lower {

/// For each thread axis, the value of the loop that runs on it here, or null if none does.
using ThreadPosition = std::array<ir::Expr, 3>;

/// The thread loops at or around `level`. Without `reduced`, not those that a regrouped `level->nest` has summed over.
ThreadPosition thread_position(plan::Level *level, bool reduced = true);

/// Picks one thread on each axis of `kernel` that has no loop. True outside kernels.
ir::Expr first_thread(const plan::Kernel *kernel, const ThreadPosition &position, ir::Arena &arena);

class Flattener {
public:
    Flattener(const StorageMap &storage, const plan::Nest &nest, const ThreadPosition &position);

    /// One of the stage's expressions, over its loop counters and with loads for calls.
    ir::Expr operator()(ir::Expr e) { return lower_calls_(bind_(e)); }

    /// The element that the stage stores to, as it is now.
    ir::Expr stored_value(int element);
    ir::Stmt store(llvm::ArrayRef<ir::Expr> values);
    /// The writes of one of the stage's earlier stores.
    std::vector<ir::Write> writes(const plan::PointStore &earlier);
    /// Stores `values`, which may read the stored values, in one step.
    ir::Stmt store_atomically(llvm::ArrayRef<ir::Expr> values);

    /// Which threads store. Where storage is private, each keeps its own copy up to date.
    ir::Expr storing_threads() const { return storing_threads_; }

private:
    ir::Expr read(const plan::Instance &instance, int element, llvm::ArrayRef<ir::Expr> coordinates);
    ir::Expr stored_offset(int element);
    void claim_own_register();
    bool is_this_thread(int axis, ir::Expr owner);

    const StorageMap &storage_;
    const plan::Nest &nest_;
    const plan::Kernel *kernel_;
    ThreadPosition position_;
    ir::Rewriter bind_, lower_calls_;
    std::vector<ir::Expr> coordinates_;
    ir::Expr storing_threads_, own_slot_;
};

} // namespace heddle::lower
