// The part of a scan that a thread, a warp or a block holds in registers at one time.
//
// The RVar's loops are digits of a position. Going up, each digit's stretches are composed into one; coming down, the
// state before the whole gives the state before each part:
//
//   up:    points -> a thread's vector -> a warp, by shuffles -> the block, through shared memory
//   down:  the state before the block -> before the warp -> before the vector -> after each point
#pragma once

#include "lower/statements.h"
#include "lower/steps.h"

namespace heddle::lower {

/// Without producers, and with only the guards that do not depend on the scanned RVar of `nest`.
std::vector<Loop> pure_loops(const plan::Nest &nest, llvm::ArrayRef<Loop> loops);
/// Those of `loops` that are not threads, with no guards: what a thread has a value for each iteration of.
std::vector<Loop> slot_loops(llvm::ArrayRef<Loop> loops);
/// Numbers their iterations, and the lanes of `vectors`.
Slice slot_of(llvm::ArrayRef<Loop> loops, llvm::ArrayRef<Slice> vectors, ir::Arena &arena);

class ScanTile {
public:
    /// `loops` are the stage's, from the outermost of `digits` inwards. `vectors` are around them.
    ScanTile(StatementBuilder &builder, const plan::Nest &nest, const Steps &steps, llvm::ArrayRef<Loop> loops,
             llvm::ArrayRef<plan::Level *> digits, std::vector<Slice> vectors);

    /// Reads the points and composes them.
    void go_up(const Partial &point, const ir::Stmt &effects);
    /// These two are for each iteration of the tile's pure loops, which `for_each_chain` runs.
    const Partial &total() const { return total_; }
    void for_each_chain(ir::Stmt body);
    void add(ir::Stmt step) { steps_.push_back(std::move(step)); }
    /// `store` is given each point's value.
    void come_down(const Partial &state, llvm::function_ref<ir::Stmt(const Partial &)> store);
    ir::Stmt finish() const;

    /// The lanes that share a chain, and which threads are in the first such group.
    Slice lanes() const { return lanes_; }
    ir::Expr is_leader() const { return is_leader_; }
    /// Gives the leaders' value of each chain to all threads: the first is to run in leaders, and the second reads it.
    std::pair<std::function<ir::Stmt(const Partial &)>, Partial> broadcast();

private:
    enum class Way : uint8_t { Serial, Vector, Lanes, Shared };

    /// One value for each iteration of some loops.
    struct Table {
        Cells cells;
        std::vector<Loop> loops;
        ir::Expr slot;

        Partial value() const { return cells.load(slot); }
    };
    struct Digit {
        Way way;
        Slice place;
        const ir::Symbol *counter; ///< Null for threads.
        const Table *parts = nullptr;
        const Table *prefixes = nullptr; ///< Up to and with each part, or in shared memory up to it.
    };

    const Table &new_table(const Partial &like, std::vector<Loop> loops);
    const Table &new_shared_table(const std::vector<Loop> &loops, Slice part);
    void set(const Table &table, const Partial &value);
    void emit(llvm::ArrayRef<Loop> loops, ir::Stmt body);
    const Table &compose(Digit &digit);
    Partial neighbour(const Digit &digit, ir::Expr position) const;

    StatementBuilder &builder_;
    ir::Arena &arena_;
    const plan::Nest &nest_;
    const plan::Kernel *kernel_;
    const Steps &algebra_;
    llvm::ArrayRef<Loop> loops_;
    std::vector<Slice> vectors_;
    std::vector<Digit> digits_;
    std::deque<Table> tables_;
    std::array<Slice, 3> apart_; ///< On each axis, the threads that do not yet hold the same total.
    const Table *points_ = nullptr, *top_ = nullptr;
    Partial total_;
    Slice lanes_;
    ir::Expr is_leader_, is_first_;
    std::vector<ir::Stmt> steps_;
};

} // namespace heddle::lower
