// The loop plan: a tree of loops, with each Func computed and stored at some of them. Everything that a schedule
// decides is settled here; lowering only spells it out.
//
// The tree's nodes are Levels. A Level holds Instances, an Instance has one Nest per stage, and a Nest is a chain of
// Levels. A Func has several Instances if, say, two stages of its consumer each compute it in their own loop.
#pragma once

#include "plan/program.h"

#include <deque>

namespace heddle::plan {

struct Instance;
struct Nest;

/// A product of intervals. They are not empty where `used` holds, and mean nothing where it does not.
struct Region {
    std::vector<ir::Interval> dimensions;
    ir::Expr used;
};

/// The threads of one GPU launch.
struct Kernel {
    std::array<const ir::Symbol *, 3> thread_index;
    std::array<ir::Expr, 3> threads;
    bool whole_warps = false; ///< x is a power of two or whole warps, and so is the block: shuffles are possible.
    int lane_group = 1;       ///< How many threads, adjacent in x, share striped registers.
};

/// What to ask the cache for at the start of an iteration.
struct Prefetch {
    const Instance *source;
    Region region;
    lang::Prefetch::Bounds bounds;
};

/// One loop, or the root.
///
/// A loop that several stages share (compute_with) is a Level of its own, with `members`, above all of theirs. Each
/// member's Level for that loop then only names it: it has `shared`, a value and guards, but it holds no Funcs, and
/// nothing depends on its counter.
struct Level {
    Level *parent = nullptr;
    Nest *nest = nullptr; ///< Null at the root.
    int variable = 0;     ///< In the stage's schedule.
    ir::LoopKind kind = ir::LoopKind::Serial;
    SourceLocation where;
    int depth = 0;
    lang::Partitioning partitioning = lang::Partitioning::Auto;

    std::vector<Instance *> computed; ///< At the start of each iteration, producers first.
    std::vector<Instance *> stored;
    std::vector<Instance *> hoisted; ///< Allocated here, though stored further in.
    std::vector<Instance *> forked;  ///< Their threads start here. Consumers first.

    const ir::Symbol *counter = nullptr; ///< Counts from 0.
    ir::Expr value;                      ///< The counter, or 0 in a loop of one iteration.
    ir::Expr extent;                     ///< How many iterations have work.
    ir::Expr trip_count;                 ///< More than `extent` where a constant is needed; a guard skips the rest.
    std::vector<ir::Expr> guards;        ///< The iteration runs only if all hold.

    std::vector<Nest *> members;
    Level *shared = nullptr;
    bool in_extern = false; ///< An extern stage's function runs it.
    std::vector<Prefetch> prefetches;

    bool is_reduced = false; ///< Its iterations all update the same element.
    bool is_scanned = false; ///< It is part of the RVar of a Scan.
    int axis = -1;           ///< For a block, thread or lane loop.
    Kernel *kernel = nullptr;

    bool is_thread() const { return kind == ir::LoopKind::GpuThread || kind == ir::LoopKind::GpuLane; }
    bool is_sequential() const { return kind == ir::LoopKind::Serial || kind == ir::LoopKind::Unrolled; }
    /// The Level that really runs this loop.
    Level *real() { return shared ? shared : this; }
    bool is_within(const Level *outer) const;
    /// Whether it is one of the nest's loops, shared or not.
    bool belongs_to(const Nest &other) const;
    const std::string &variable_name() const;
    /// "f.x" or "f.update(0).r"
    std::string name() const;
};

enum class Tail : uint8_t { None, Shift, Guard, RoundUp };

/// How a reduction is taken apart when its RVars run side by side or out of order. Positions are in Nest::loops.
struct Regrouping {
    /// Loops [first_task, end_of_tasks) give each CPU task or GPU block its own partial result in memory.
    size_t first_task = 0, end_of_tasks = 0;
    /// From this loop inwards, each thread and vector lane accumulates in registers.
    size_t first_private = 0;

    bool has_tasks() const { return first_task < end_of_tasks; }
};

/// How a recurrence is taken apart. Each element is `previous op term`, or with a scale, `scale * previous + term`.
struct Scan {
    struct Element {
        ir::Op op;
        ir::Expr previous, scale, term;
        bool previous_is_first = true; ///< Which decides the min or max of a NaN.
    };

    std::vector<Element> elements;
    std::vector<Level *> digits; ///< The RVar's loops, the least significant first, without `tasks`.
    size_t tile_digits = 0;      ///< How many of them run on values that are held in registers.
    Level *tasks = nullptr;      ///< A block or parallel loop, more significant than all of those.
    int64_t lead = 0;            ///< Masked points before the RVar's first, which align its tiles in memory.
};

/// A stage whose three innermost loops are one matrix product.
struct MatrixTile {
    Level *columns, *rows, *depth;
    size_t first_step;    ///< In Nest::loops: those from here to the tile are the other loops over RVars.
    ir::Expr left, right; ///< The factors, in their narrow types. `left` has the rows.
    bool absorbs_start;   ///< It adds its total to the pure definition, which is then never stored.
};

/// One stage of one Instance.
struct Nest {
    Nest(Instance *instance, const Stage *stage) : instance(instance), stage(stage) {}

    Instance *instance;
    const Stage *stage;
    std::vector<Level *> loops;                        ///< Outermost first.
    llvm::SmallDenseMap<int, Instance *, 4> producers; ///< By Func id; inputs and its own Func included.

    /// Boxes of a stage have the Func's dimensions, null where they are not pure, and then the RDom's.
    Region needed;   ///< What is read of it.
    Region box;      ///< What it must compute: more than that under bound_extent or align_extent.
    Region computed; ///< What its loops cover, which a named tail can make larger.
    bool overshoots = false;

    std::vector<ir::Expr> extents; ///< Of each of the schedule's variables.
    std::vector<Tail> tails;       ///< Of each step.
    std::vector<size_t> blended;   ///< The steps whose tails keep the old values.
    ir::Expr is_new_point;         ///< False where such a tail does.
    ir::Bindings bindings;         ///< The stage's variables, from the loop counters.
    std::optional<Regrouping> regrouping;
    std::optional<Scan> scan;
    std::optional<MatrixTile> matrix_tile;
    bool may_use_atomics = false; ///< It is atomic(), and one step can replace the element that it reads.
    std::vector<const Instance *> streamed;

    const lang::StageSchedule &schedule() const { return stage->source->schedule; }
    /// The innermost loop that the pipeline itself runs.
    Level *innermost() const;
    /// Whether its accesses are to device memory.
    bool on_device() const;
};

/// Where storage lives, if it is allocated inside a kernel.
enum class Sharing : uint8_t {
    OutsideKernels,
    Private,     ///< Every thread computes and holds its own copy.
    Distributed, ///< In registers, each element with the thread that computes it in `Instance::layout`.
    Block,       ///< In memory that the block's threads share, with a slice for each enclosing thread loop.
};

/// How an async Func's thread keeps in step with those that read it. A thread is named by the async Instance that it
/// computes, and the caller's by null. Counter 0 of the channel is one past the last `iteration` produced, and counter
/// 1 + i one past the last that `readers[i]` has started.
struct Async {
    struct Wait {
        const Instance *thread;
        const Instance *before; ///< Among those computed at the same level; null for the level's own body.
    };

    Level *fork;
    const Instance *fork_before;
    const ir::Symbol *channel;
    ir::Expr iteration; ///< Grows with each iteration of the compute level, within one of the fork's.
    ir::Expr room;      ///< What each reader's counter must have reached before it is produced; null if nothing.
    std::vector<const Instance *> readers;
    std::vector<Wait> waits;
};

struct Instance {
    const Func *func;
    Level *compute = nullptr, *store = nullptr, *hoist = nullptr;
    std::deque<Nest> nests;
    std::vector<Nest *> consumers; ///< Without its own stages.

    Region region; ///< What one iteration of the compute level computes.
    Region whole;  ///< What the whole pipeline requires.
    Region allocated;
    bool slides = false;
    std::vector<ir::Expr> folds; ///< For each dimension, the size of the ring that stores it, or null.

    Sharing sharing = Sharing::OutsideKernels;
    const Nest *layout = nullptr;

    std::vector<ir::Stmt> checks; ///< Of sizes that follow an extern stage, and so cannot be checked on entry.
    ir::Expr ring_slot;           ///< Which of ring_buffer's copies is in use.
    bool runs_ahead = false;      ///< In a kernel, it fills that ring ahead of its consumers.
    std::optional<Async> async;
    std::vector<ir::Expr> memo_key; ///< Empty unless it is memoized.
};

struct Plan {
    Plan(const Request &request, ir::Module &module);

    const Request &request;
    ir::Module &module;
    ir::Arena &arena;
    std::vector<const lang::Function *> functions;
    int gpu_vector; ///< The widest power of two that divides a vector in a kernel.
    Assumptions assumptions;
    Signature signature;
    Program program;

    std::deque<Level> levels;       ///< The root is first.
    std::deque<Instance> instances; ///< Consumers first. Inputs have one too, stored at the root and never computed.
    std::deque<Kernel> kernels;
    /// For each Buffer that a memoized Func reads, a hash of its contents.
    std::vector<std::pair<const Instance *, const ir::Symbol *>> digests;

    Level &root() { return levels.front(); }
};

/// Builds the tree and settles it. Fills in the module's arguments, assumptions and checks.
void make_plan(Plan &plan);

/// The levels that enclose `inner`, from `inner` itself up to but without `outer`.
std::vector<Level *> levels_between(Level *inner, const Level *outer);

} // namespace heddle::plan
