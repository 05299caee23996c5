// What the user scheduled. Directives resolve names when they are called, so from here on a loop variable is an
// index into its stage's table. Whether the finished schedule is legal is the planner's question.
#pragma once

#include "ir/stmt.h"
#include "lang/expr_node.h"

#include <heddle/error.h>

#include <variant>

namespace heddle::lang {

enum class Tail : uint8_t { Auto, RoundUp, GuardWithIf, Predicate, ShiftInwards };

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

struct Loop {
    int variable;
    ir::LoopKind kind = ir::LoopKind::Serial;
    SourceLocation where; ///< The directive that last set its kind or place.
};

struct StageSchedule {
    std::vector<LoopVariable> variables;          ///< Only grows: each step makes new variables.
    std::vector<std::variant<Split, Fuse>> steps; ///< In the order of the calls.
    std::vector<Loop> loops; ///< Innermost first. The last is Var::outermost(), a loop of one iteration.
    bool atomic = false;
    bool allow_race_conditions = false;
    bool override_associativity_test = false; ///< atomic(true): the user accepts any order of the update's points.
    bool touched = false;                     ///< A directive has been applied.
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

enum class Storage : uint8_t { Auto, Heap, Stack, Register, GpuShared };

/// One dimension's directives. Null and 0 mean that none was given.
struct DimensionSchedule {
    Node bound_min, bound_extent;
    int storage_alignment = 0; ///< align_storage: the allocated extent is a multiple of it.
    SourceLocation where;
};

struct FuncSchedule {
    /// Shared with the user's LoopLevel, which may be set later. Null `compute` is inline; null `store` is `compute`.
    std::shared_ptr<const Level> compute, store;
    SourceLocation compute_where, store_where, storage_where;
    Storage storage = Storage::Auto;
    std::vector<DimensionSchedule> dimensions; ///< One per dimension, once the Func is defined.
};

} // namespace heddle::lang
