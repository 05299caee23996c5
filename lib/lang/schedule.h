// What the user scheduled. Directives resolve names when they are called, so from here on a loop variable is an
// index into its stage's table. Whether the finished schedule is legal is the planner's question.
#pragma once

#include "ir/stmt.h"
#include "lang/expr_node.h"

#include <heddle/error.h>

#include <optional>
#include <variant>

namespace heddle::lang {

enum class Tail : uint8_t {
    Auto,
    RoundUp,
    GuardWithIf,
    Predicate,
    ShiftInwards,
    RoundUpAndBlend,
    ShiftInwardsAndBlend
};

/// Whether the tail may visit points outside the region.
inline bool overshoots(Tail tail) {
    return tail != Tail::Auto && tail != Tail::GuardWithIf && tail != Tail::Predicate;
}

struct LoopVariable {
    enum class Origin : uint8_t { Pure, Reduction, Outermost, Derived };

    std::string name; ///< What the user now calls it, for printing and for matching a Level.
    Origin origin = Origin::Derived;
    int position = 0;          ///< Pure: the Func's dimension. Reduction: the domain's.
    bool is_reduction = false; ///< It is, or was made from, an RVar.
};

struct Split {
    int whole, outer, inner;
    Node factor; ///< int32; may use parameters.
    Tail tail;
    SourceLocation where;
};

struct Fuse {
    int inner, outer, fused;
    SourceLocation where;
};

enum class Partitioning : uint8_t { Auto, Never, Always };

struct Loop {
    int variable;
    ir::LoopKind kind = ir::LoopKind::Serial;
    SourceLocation where; ///< The directive that last set its kind or place.
    Partitioning partitioning = Partitioning::Auto;
    bool in_extern = false; ///< An extern stage's function runs it, so it is no loop of the pipeline's.
};

/// Where a Func is computed or stored.
struct Level {
    enum class Kind : uint8_t { Inline, Root, Loop };

    Kind kind = Kind::Inline;
    std::weak_ptr<Function> function; ///< Weak, because a consumer owns its producers.
    std::string function_name, variable;
    int stage = -1;        ///< -1 for whichever stages have the loop and use the Func.
    uint64_t revision = 0; ///< See lang/revision.h.
};

enum class Alignment : uint8_t { None, Start, End };

/// compute_with.
struct Pairing {
    std::shared_ptr<const Level> level; ///< The other stage, and the innermost shared loop. Null for none.
    Alignment alignment = Alignment::None;
    std::vector<std::pair<std::string, Alignment>> by_loop; ///< These take the place of `alignment`.
    SourceLocation where;
};

/// The Func or input that a directive says a stage reads. The stage's definition owns it.
struct Source {
    std::weak_ptr<Function> function;
    std::weak_ptr<Parameter> buffer;
    std::string name;
};

struct Streaming {
    bool stores = false, all_loads = false;
    std::vector<Source> loads;
    SourceLocation where;

    bool any() const { return stores || all_loads || !loads.empty(); }
};

struct Prefetch {
    enum class Bounds : uint8_t { Clamp, Guard, Ignore };

    Source source;
    std::string at, from;
    Node offset;
    Bounds bounds;
    SourceLocation where;
};

/// tensor_core.
struct MatrixTile {
    std::array<std::string, 3> loops; ///< The columns, the rows and the depth.
    int stages;
    SourceLocation where;
};

struct StageSchedule {
    std::vector<LoopVariable> variables;          ///< Only grows: each step makes new variables.
    std::vector<std::variant<Split, Fuse>> steps; ///< In the order of the calls.
    std::vector<Loop> loops; ///< Innermost first. The last is Var::outermost(), a loop of one iteration.
    Pairing pairing;
    std::vector<Prefetch> prefetches;
    Streaming streaming;
    std::optional<MatrixTile> matrix_tile;
    std::optional<SourceLocation> scan;
    bool atomic = false;
    bool allow_race_conditions = false;
    bool override_associativity_test = false; ///< atomic(true): the user accepts any order of the update's points.
    bool touched = false;                     ///< A directive has been applied.
};

/// The index in `loops` of the loop called `name`. Otherwise refuses `what`, listing the loops.
size_t find_loop(const StageSchedule &schedule, const std::string &name, const std::string &what, SourceLocation where);

/// A schedule that replaces its parent's when its condition holds, and those of its elder siblings do not.
struct Specialization {
    int parent = -1; ///< Another of the stage's specializations, or -1 for the stage's own schedule.
    Node condition;  ///< Null for specialize_fail, which is always the youngest.
    StageSchedule schedule;
    std::string failure;
    SourceLocation where;
};

enum class Storage : uint8_t { Auto, Heap, Stack, Register, GpuShared };

/// One dimension's directives. Null and 0 mean that none was given.
struct DimensionSchedule {
    Node bound_min, bound_extent;
    Node bounds_modulus, bounds_remainder, extent_modulus; ///< align_bounds, align_extent.
    Node storage_extent, fold;                             ///< bound_storage, fold_storage.
    int storage_alignment = 0;                             ///< align_storage: the allocated extent is a multiple of it.
    SourceLocation where;

    /// References to all of the above expressions.
    template <typename Self>
    static auto expressions(Self &self) {
        return std::array{&self.bound_min,
                          &self.bound_extent,
                          &self.bounds_modulus,
                          &self.bounds_remainder,
                          &self.extent_modulus,
                          &self.storage_extent,
                          &self.fold};
    }
    bool shapes_region() const { return bound_min || bound_extent || bounds_modulus || extent_modulus; }
    bool shapes_storage() const { return storage_extent || fold || storage_alignment; }
    /// Whether it adds points that nothing reads, and whose producers are not computed for them.
    bool pads_region() const { return (bound_extent && !bound_min) || extent_modulus; }
};

struct FuncSchedule {
    /// Shared with the user's LoopLevel, which may be set later. Null `compute` is inline; the others default to the
    /// one before.
    std::shared_ptr<const Level> compute, store, hoist;
    SourceLocation compute_where, store_where, hoist_where, storage_where, order_where;
    std::vector<size_t> storage_order; ///< The dimensions, innermost first. Empty until reorder_storage.
    Storage storage = Storage::Auto;
    std::vector<DimensionSchedule> dimensions; ///< One per dimension, once the Func is defined.

    bool is_async = false, is_memoized = false;
    Node ring, eviction_key;          ///< ring_buffer's extent, and memoize's key. May be null.
    std::optional<ir::Side> transfer; ///< copy_to_host or copy_to_device.
    std::string debug_file;
    SourceLocation async_where, memoize_where, ring_where, transfer_where, debug_where;
};

} // namespace heddle::lang
