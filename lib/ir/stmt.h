// Statements: immutable trees over interned expressions. A null Stmt does nothing.
#pragma once

#include "ir/expr.h"

#include <heddle/error.h>

#include <array>
#include <memory>
#include <variant>
#include <vector>

namespace heddle::ir {

struct StmtNode;
using Stmt = std::shared_ptr<const StmtNode>;

enum class LoopKind : uint8_t { Serial, Parallel, Vectorized, Unrolled, GpuBlock, GpuThread, GpuLane };

struct Block {
    std::vector<Stmt> stmts;
};

/// Runs `body` for `counter` in [begin, end), which may be empty. Code generation sees only the first three kinds.
///
/// A Vectorized loop has begin 0 and a constant end, and its iterations are lanes that run each statement together:
/// a value that depends on `counter` is a vector. Nested ones multiply, the innermost varying fastest. Inside one,
/// loop bounds and allocations are the same for all lanes, no loop is Parallel, and an If on a vector masks every
/// access beneath it, loads within offsets and conditions included. Where lanes store to one address, the last wins.
struct For {
    const Symbol *counter;
    Expr begin, end;
    LoopKind kind;
    Stmt body;
};

/// Evaluates `condition` once, before either branch.
struct If {
    Expr condition;
    Stmt then_case, else_case;
};

/// Evaluates `value` now. `symbol` is in scope in `body`, and varies by lane if `value` does.
struct Let {
    const Symbol *symbol;
    Expr value;
    Stmt body;
};

struct Write {
    const Buffer *buffer;
    Expr offset, value;
};

/// Evaluates every offset and value, and only then writes.
struct Store {
    std::vector<Write> writes;
};

/// Replaces buffer[offset] by `updated`, a function of `old`, indivisibly and with relaxed ordering. Each lane of a
/// vector does so in turn.
struct AtomicUpdate {
    const Buffer *buffer;
    Expr offset;
    const Symbol *old;
    Expr updated;
};

/// Uninitialised storage for the product of `extents` (each at least 0; the product may overflow, which is a
/// run-time error), live during `body`. For Shared memory it only marks the lifetime.
struct Allocate {
    const Buffer *buffer;
    std::vector<Expr> extents;
    Stmt body;
    bool is_released = false; ///< By a Release that every run of `body` reaches once.
};

/// Gives back the runtime's memory before the end of its Allocate.
struct Release {
    const Buffer *buffer;
};

enum class Side : uint8_t { Host, Device };

/// Makes an Argument or Mirrored buffer current on `side`, and with `writes` stale on the other, for `body`.
struct Acquire {
    const Buffer *buffer;
    Side side;
    bool writes;
    Stmt body;
};

/// On the host only. Unless `condition` holds, frees what is allocated and returns an error. Its text is `parts`
/// with the index `values` between them, so there is one more part than values.
struct Assert {
    Expr condition;
    ErrorKind kind;
    std::vector<std::string> parts;
    std::vector<Expr> values;
};

/// Runs `body` on the device, on every thread of every block; nothing if a size is 0 or less. Sizes are known on
/// the host, and `blocks` may exceed the hardware's grid in y and z. Axis 0 is x.
struct Launch {
    std::string name; ///< The user's text: not yet a symbol name, and not unique.
    std::array<const Symbol *, 3> block_index, thread_index;
    std::array<Expr, 3> blocks, threads;
    Expr shared_bytes;
    Stmt body;
};

/// Every thread of the block waits for the others, and sees their stores.
struct Barrier {};

/// Orders what a GPU thread has started but not finished.
struct Await {
    enum class What : uint8_t {
        Nothing,  ///< Only closes a group of stores to staged buffers.
        Copies,   ///< Such groups.
        Products, ///< MatrixProducts by warpgroups, which add to `accumulators`.
    };

    What what;
    int pending = 0;               ///< How many of the latest may still be running.
    bool feeds_warpgroups = false; ///< Copies: their matrix instructions will read what has landed.
    const Buffer *accumulators = nullptr;
};

/// Adds a product of two tiles in shared memory to each thread's `accumulators`, on the matrix units. gpu/fragments.h
/// has the layouts. `body` does the same in ordinary statements, for analyses and the emulator.
struct MatrixProduct {
    struct Operand {
        Type type;
        bool is_transposed; ///< The tile's rows in memory follow the depth.
        /// Step by step along the depth: for a warpgroup, where its part starts; for a warp, the row of each square of
        /// 16 that this lane points to.
        std::vector<Expr> offsets;
    };

    const Buffer *accumulators, *tiles;
    Operand left, right;
    int steps;
    bool by_warpgroups; ///< It then runs on until an Await.
    Stmt body;
};

/// Has the bulk copy engine fill panels of 128-byte rows in `tiles`, swizzled, from `source` seen as a matrix. The copy
/// has landed once `flag` has been waited for. `body` does the same with the block's threads.
struct BulkCopy {
    const Buffer *source, *tiles;
    Expr stride; ///< Known on the host.
    int rows, panels;
    Expr column, row, to, flag, is_leader;
    Stmt body;
};

/// Works on `count` 8-byte flags from that offset in `tiles`. In each round of a flag, copies start, the block says
/// that they all have, and then waits for them.
struct BulkSignal {
    enum class What : uint8_t { Open, Started, Wait, Close };

    What what;
    const Buffer *tiles;
    Expr flag, is_leader, round;
    int count = 1;
};

/// A figure of one of Module::meters, which the running thread raises.
struct Tally {
    enum class Figure : uint8_t { PointsComputed, PointsNeeded, PeakBytes };

    int meter;
    Figure figure;
    Expr amount;
};

/// Marks `body` as the computation of one Func or stage.
struct Produce {
    std::string name;
    Stmt body;
    /// Outside any Produce within, accesses of these are non-temporal. A fence follows such stores.
    std::vector<const Buffer *> streamed_loads, streamed_stores;
    int meter = -1; ///< On the host of a profiled pipeline: which of Module::meters its time goes to.
    std::vector<Tally> tallies;
};

/// A place in a buffer that a routine is given. With no offset it is an argument's heddle_buffer, and no access.
struct Reference {
    const Buffer *buffer;
    Expr offset;
    bool writes = false;
};

/// On the host only. Calls a routine of runtime/routines.h with `words`, of which each null one is the address on
/// `side` of the next reference. If it fails, so does the pipeline. The first words then become `results`, which are in
/// scope in `rest`. With no name, it only makes the references current. In a vector it has no references or results.
struct Invoke {
    std::string routine;
    std::vector<Expr> words;
    std::vector<Reference> references;
    Side side = Side::Host;
    std::vector<const Symbol *> results;
    Stmt rest;
    bool only_observes = false; ///< No buffer changes, so the next statement need not load or call anything again.
};

/// Asks the host's cache for buffer[offset], which need not exist.
struct Prefetch {
    const Buffer *buffer;
    Expr offset;
};

/// Runs `producer` on another thread while `consumer` runs on this one, and waits for both. They share `channel`, a
/// handle to `counters` counters that start at 0. `parent` is the channel of the Fork around this one, or null.
struct Fork {
    const Symbol *channel;
    Expr parent;
    int counters;
    Stmt producer, consumer;
};

struct StmtNode {
    std::variant<Block, For, If, Let, Store, AtomicUpdate, Allocate, Release, Acquire, Assert, Launch, Barrier, Produce,
                 Invoke, Prefetch, Fork, Await, MatrixProduct, BulkCopy, BulkSignal>
        form;
};

template <typename Form>
const Form *as(const Stmt &stmt) {
    return stmt ? std::get_if<Form>(&stmt->form) : nullptr;
}

/// Drops what can do nothing (an empty body, a constant condition) and flattens nested blocks, so may return null.
Stmt make(StmtNode node);

template <typename Form>
Stmt make(Form form) {
    return make(StmtNode{std::move(form)});
}

inline Stmt block(std::vector<Stmt> stmts) {
    return make(Block{std::move(stmts)});
}
inline Stmt guard(Expr condition, Stmt body) {
    return make(If{condition, std::move(body), nullptr});
}

const char *to_string(LoopKind kind);

} // namespace heddle::ir
