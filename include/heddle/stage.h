// The directives that arrange the loops of one definition.
#pragma once

#include <heddle/target.h>
#include <heddle/var.h>

namespace heddle {

class Func;
class LoopLevel;
class Stage;

/// What a split does where its factor does not divide the extent.
enum class TailStrategy {
    RoundUp,              ///< Computes past the end.
    GuardWithIf,          ///< Skips the points past the end.
    Predicate,            ///< The same.
    PredicateLoads,       ///< The same: it masks stores too.
    PredicateStores,      ///< The same: it masks loads too.
    ShiftInwards,         ///< Moves the last tile back, recomputing some points. Not for updates.
    ShiftInwardsAndBlend, ///< Moves the last tile back, and keeps the values of the points that are done.
    RoundUpAndBlend,      ///< Runs past the end, and keeps the values that are there.
    Auto,                 ///< Works for every extent.
};

/// How compute_with lines up two loops that run as one.
enum class LoopAlignStrategy {
    AlignStart, ///< Their first iterations run together.
    AlignEnd,   ///< Their last iterations do.
    NoAlign,    ///< Iterations with equal coordinates do.
    Auto,       ///< NoAlign.
};

/// What prefetch does about the part of its region that lies outside the buffer.
enum class PrefetchBoundStrategy {
    Clamp,       ///< Prefetches the rest.
    GuardWithIf, ///< Prefetches nothing.
    NonFaulting, ///< Prefetches it all; no prefetch faults.
};

/// Whether a loop gets a second copy of its body, without boundary handling, for its steady state.
enum class Partition {
    Auto, ///< Where that looks worth the code.
    Never,
    Always, ///< Wherever it has a steady state.
};

/// The directives of both Stage and Func, on which they apply to the pure definition. One that is refused changes
/// nothing.
template <typename Self>
class HEDDLE_EXPORT LoopDirectives {
    using Loop = const VarOrRVar &;
    using Loops = const std::vector<VarOrRVar> &;
    using Tail = TailStrategy;
    using Where = SourceLocation;
    static constexpr DeviceAPI any_gpu = DeviceAPI::Default_GPU;

public:
    /// `whole` becomes `outer * factor + inner`. Either new loop may take the old name.
    Self &split(Loop whole, Loop outer, Loop inner, const Expr &factor, Tail tail = Tail::Auto);
    Self &fuse(Loop inner, Loop outer, Loop fused);
    Self &rename(Loop old_name, Loop new_name);
    /// Innermost first. The loops named exchange places among themselves.
    Self &reorder(Loops loops);
    template <typename... Rest, detail::if_all_convert<VarOrRVar, Rest...> = 0>
    Self &reorder(Loop first, Loop second, Rest &&...rest) {
        return reorder(std::vector<VarOrRVar>{first, second, std::forward<Rest>(rest)...});
    }

    /// Splits each loop, and puts the inner loops inside the outer ones. Outer loops not named keep the old names.
    Self &tile(Loop x, Loop y, Loop xo, Loop yo, Loop xi, Loop yi, const Expr &x_factor, const Expr &y_factor,
               Tail tail = Tail::Auto);
    Self &tile(Loop x, Loop y, Loop xi, Loop yi, const Expr &x_factor, const Expr &y_factor, Tail tail = Tail::Auto);
    Self &tile(Loops wholes, Loops outers, Loops inners, const std::vector<Expr> &factors,
               const std::vector<Tail> &tails);
    Self &tile(Loops wholes, Loops outers, Loops inners, const std::vector<Expr> &factors, Tail tail = Tail::Auto);
    Self &tile(Loops wholes, Loops inners, const std::vector<Expr> &factors, Tail tail = Tail::Auto);

    Self &serial(Loop loop);
    Self &parallel(Loop loop);
    Self &vectorize(Loop loop);
    Self &unroll(Loop loop);
    // These split first, and `loop` then names the outer loop.
    Self &parallel(Loop loop, const Expr &task_size, Tail tail = Tail::Auto);
    Self &vectorize(Loop loop, const Expr &factor, Tail tail = Tail::Auto);
    Self &unroll(Loop loop, const Expr &factor, Tail tail = Tail::Auto);

    Self &gpu_blocks(Loop x, DeviceAPI device = any_gpu);
    Self &gpu_blocks(Loop x, Loop y, DeviceAPI device = any_gpu);
    Self &gpu_blocks(Loop x, Loop y, Loop z, DeviceAPI device = any_gpu);
    Self &gpu_threads(Loop x, DeviceAPI device = any_gpu);
    Self &gpu_threads(Loop x, Loop y, DeviceAPI device = any_gpu);
    Self &gpu_threads(Loop x, Loop y, Loop z, DeviceAPI device = any_gpu);
    Self &gpu_lanes(Loop x, DeviceAPI device = any_gpu);
    Self &gpu_single_thread(DeviceAPI device = any_gpu, Where where = Where::here());
    /// The block loops, and then the thread loops.
    Self &gpu(Loop bx, Loop tx, DeviceAPI device = any_gpu);
    Self &gpu(Loop bx, Loop by, Loop tx, Loop ty, DeviceAPI device = any_gpu);
    Self &gpu(Loop bx, Loop by, Loop bz, Loop tx, Loop ty, Loop tz, DeviceAPI device = any_gpu);
    /// tile, with the outer loops as blocks and the inner ones as threads.
    Self &gpu_tile(Loop x, Loop bx, Loop tx, const Expr &x_size, Tail tail = Tail::Auto, DeviceAPI device = any_gpu);
    Self &gpu_tile(Loop x, Loop tx, const Expr &x_size, Tail tail = Tail::Auto, DeviceAPI device = any_gpu);
    Self &gpu_tile(Loop x, Loop y, Loop bx, Loop by, Loop tx, Loop ty, const Expr &x_size, const Expr &y_size,
                   Tail tail = Tail::Auto, DeviceAPI device = any_gpu);
    Self &gpu_tile(Loop x, Loop y, Loop tx, Loop ty, const Expr &x_size, const Expr &y_size, Tail tail = Tail::Auto,
                   DeviceAPI device = any_gpu);
    Self &gpu_tile(Loop x, Loop y, Loop z, Loop bx, Loop by, Loop bz, Loop tx, Loop ty, Loop tz, const Expr &x_size,
                   const Expr &y_size, const Expr &z_size, Tail tail = Tail::Auto, DeviceAPI device = any_gpu);
    Self &gpu_tile(Loop x, Loop y, Loop z, Loop tx, Loop ty, Loop tz, const Expr &x_size, const Expr &y_size,
                   const Expr &z_size, Tail tail = Tail::Auto, DeviceAPI device = any_gpu);

    Self &partition(Loop loop, Partition policy);
    Self &never_partition(Loops loops);
    Self &always_partition(Loops loops);
    template <typename... Rest, detail::if_all_convert<VarOrRVar, Rest...> = 0>
    Self &never_partition(Loop first, Rest &&...rest) {
        return never_partition(std::vector<VarOrRVar>{first, std::forward<Rest>(rest)...});
    }
    template <typename... Rest, detail::if_all_convert<VarOrRVar, Rest...> = 0>
    Self &always_partition(Loop first, Rest &&...rest) {
        return always_partition(std::vector<VarOrRVar>{first, std::forward<Rest>(rest)...});
    }
    Self &never_partition_all(Where where = Where::here());
    Self &always_partition_all(Where where = Where::here());

    /// Runs this stage's loops, from the outermost down to `loop`, as one with those of the same names in `other`.
    Self &compute_with(const Stage &other, Loop loop, LoopAlignStrategy align = LoopAlignStrategy::Auto);
    Self &compute_with(const Stage &other, Loop loop,
                       const std::vector<std::pair<VarOrRVar, LoopAlignStrategy>> &align);
    Self &compute_with(const LoopLevel &level, LoopAlignStrategy align = LoopAlignStrategy::Auto,
                       Where where = Where::here());
    Self &compute_with(const LoopLevel &level, const std::vector<std::pair<VarOrRVar, LoopAlignStrategy>> &align,
                       Where where = Where::here());

    /// At the start of each iteration of `at`, asks the cache for what that iteration will read of `source` when the
    /// loop `from`, which is `at` or outside it, is `offset` further on.
    Self &prefetch(const Func &source, Loop at, Loop from, const Expr &offset = 1,
                   PrefetchBoundStrategy strategy = PrefetchBoundStrategy::GuardWithIf);
    Self &prefetch(const Parameter &source, Loop at, Loop from, const Expr &offset = 1,
                   PrefetchBoundStrategy strategy = PrefetchBoundStrategy::GuardWithIf);
    template <typename Image, typename = decltype(std::declval<const Image &>().parameter())>
    Self &prefetch(const Image &source, Loop at, Loop from, const Expr &offset = 1,
                   PrefetchBoundStrategy strategy = PrefetchBoundStrategy::GuardWithIf) {
        return prefetch(static_cast<const Parameter &>(source.parameter()), at, from, offset, strategy);
    }

    /// Marks the stage's loads as of data that is not needed again soon, so that they spare the host's caches: those of
    /// `sources`, or with none, of all but its own Func.
    Self &stream_loads(const std::vector<Func> &sources, Where where = Where::here());
    Self &stream_loads(Where where = Where::here());
    /// Likewise its stores.
    Self &stream_stores(Where where = Where::here());

    // Refused, since there are no such back ends. Programs mention them in branches that they do not take.
    Self &sme_streaming(bool enable = true, Loop loop = Var::outermost());
    Self &hexagon(Loop loop = Var::outermost());

    /// A copy of the schedule as it stands, which is used instead when `condition` holds and no earlier one does.
    /// The condition may use parameters only. The same condition gives the same copy.
    Stage specialize(const Expr &condition, Where where = Where::here());
    /// Makes it an error, with this text, if none of the conditions so far holds.
    void specialize_fail(const std::string &message, Where where = Where::here());

    /// Makes each store of an update atomic, so that its RVars may run in parallel.
    Self &atomic(bool override_associativity_test = false, Where where = Where::here());
    /// Lets RVars run in parallel without proof that they do not race.
    Self &allow_race_conditions(Where where = Where::here());
};

/// One definition of a Func.
class HEDDLE_EXPORT Stage : public LoopDirectives<Stage> {
public:
    /// "f", or "f.update(0)".
    std::string name() const;
    /// States that the stage is meant to have no schedule.
    void unscheduled(SourceLocation where = SourceLocation::here());

    /// Turns an associative update into two. The Func returned has one more dimension for each pair, and reduces
    /// over the RVars that are not listed. This update then combines its values over those that are.
    Func rfactor(const std::vector<std::pair<RVar, Var>> &preserved, SourceLocation where = SourceLocation::here());
    Func rfactor(const RVar &preserved, const Var &dimension, SourceLocation where = SourceLocation::here());

    /// Lets the RVar of a first-order recurrence, such as a running sum, be bound to vectors, threads and blocks.
    Stage &scan(SourceLocation where = SourceLocation::here());
    /// Makes these three loops the innermost, and runs them as one matrix product on a GPU block's matrix units.
    /// `stages` tiles of each operand are in shared memory, or on their way there, at a time.
    Stage &tensor_core(const VarOrRVar &columns, const VarOrRVar &rows, const VarOrRVar &depth, int stages = 3);

private:
    friend struct lang::Handles;
    Stage(std::shared_ptr<lang::Function> function, int index, int branch)
        : function_(std::move(function)), index_(index), branch_(branch) {}

    std::shared_ptr<lang::Function> function_;
    int index_;
    int branch_; ///< Which specialization, or -1.
};

} // namespace heddle
