// The pipeline's definitions in the arena, with inline Funcs already substituted into their callers.
#pragma once

#include "arith/interval.h"
#include "plan/signature.h"

#include <deque>
#include <map>
#include <optional>

namespace heddle::plan {

/// lang::Reduction, imported. `combined` is over the symbols `earlier` and `later`.
struct Reduction {
    std::vector<ir::Expr> operands, combined, identities;
    std::vector<const ir::Symbol *> earlier, later;
    bool commutative = false;
    int key = -1;
    ir::Expr takes_later; ///< With a key: whether the later key wins.
};

struct PointStore {
    std::vector<ir::Expr> coordinates, values;
};

/// The C function of an extern stage.
struct ExternCall {
    struct Argument {
        ir::Expr value;              ///< A scalar, or a Call that stands for the whole buffer that it reads.
        std::vector<ir::Expr> shape; ///< Of an input buffer: each dimension's min, extent and stride.
    };

    ir::Expr name;
    std::vector<Argument> arguments;
    ir::Side side;
};

/// compute_with: the stage shares its `loops` outermost loops with a definition of another Func.
struct Partner {
    int func;
    size_t definition, loops;
};

/// One definition with one of its schedules: each specialization is a stage of its own, and one of them is `taken`.
/// Its expressions are over Program::variables and Program::reduction_variables.
struct Stage {
    const lang::Definition *source;
    std::string name; ///< "f" or "f.update(0)"
    std::vector<ir::Expr> coordinates, values;
    std::vector<bool> is_pure;        ///< For each dimension: whether its coordinate is the Func's own Var.
    std::vector<ir::Interval> domain; ///< The RDom.
    std::vector<ir::Expr> conditions; ///< The parts of the predicate that read no memory.
    ir::Expr data_condition;          ///< The rest of it.
    std::vector<ir::Expr> calls;      ///< Distinct; those of the stage's own Func included.
    std::vector<ir::Expr> factors;    ///< For each of the schedule's steps that is a split.
    std::optional<Reduction> reduction;
    size_t definition = 0; ///< 0 for the pure one.
    ir::Expr taken;

    std::vector<PointStore> earlier_stores; ///< With scatter: these go first, once everything has been read.
    /// Print and Require nodes, which nothing else holds. The early ones run before `data_condition` is tested.
    std::vector<ir::Expr> early_effects, effects;
    std::optional<ExternCall> external; ///< Then `values` mean nothing.
    /// By Func id: where the values read of it can reach a result. It has no entry if that may be anywhere.
    std::map<int, ir::Expr> needed_when;
    std::optional<Partner> partner;
    size_t shared_loops = 0; ///< How many, from the outermost, it shares with any other stage.

    /// References to all that a point computes, except the coordinates that it stores at.
    std::vector<ir::Expr *> results();
    std::vector<ir::Expr *> stored_coordinates();
};

/// lang::DimensionSchedule, imported. Null means that the directive was not given.
struct Shape {
    ir::Interval bound; ///< By bound(), with both a min and an extent.
    ir::Expr extent;    ///< Without a min.
    ir::Expr bounds_modulus, bounds_remainder, extent_modulus, storage_extent, fold;
};

/// A Func or, with no source, an input buffer.
struct Func {
    int id;
    std::string name;
    const lang::Function *source = nullptr;
    std::vector<ir::Type> types;
    size_t dimensions = 0;
    std::vector<Stage> stages;
    std::vector<Shape> shapes;         ///< One per dimension.
    std::vector<ir::Expr> pure_values; ///< Under no specialization's condition.
    int argument = -1;                 ///< For an input, or an output's first element.
    bool is_inlined = false;
    bool has_gaps = false; ///< undef leaves some of its points unwritten.
    ir::Expr ring;         ///< ring_buffer's extent, or null.
    int cluster = -1;      ///< The least id among the Funcs that compute_with ties it to, if there are any.
    lang::Tracing tracing;

    bool is_extern() const { return source && source->extern_side; }
    bool is_input() const { return !source; }
    bool is_output() const { return source && argument >= 0; }
};

struct Program {
    std::deque<lang::Definition> specialized; ///< The sources of stages that are specializations.
    std::vector<Func> funcs;                  ///< Producers first.
    /// Shared by all stages, so that a pointwise call is inlined for nothing.
    std::vector<const ir::Symbol *> variables, reduction_variables;
};

/// `functions` are all that the outputs reach, producers first.
Program import_program(const Request &request, const std::vector<const lang::Function *> &functions,
                       Signature &signature);

} // namespace heddle::plan
