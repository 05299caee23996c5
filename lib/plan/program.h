// The pipeline's definitions in the arena, with inline Funcs already substituted into their callers.
#pragma once

#include "arith/interval.h"
#include "plan/signature.h"

#include <deque>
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
