// The pipeline's definitions in the arena, with inline Funcs already substituted into their callers.
#pragma once

#include "arith/interval.h"
#include "plan/signature.h"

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
};

/// A Func or, with no source, an input buffer.
struct Func {
    int id;
    std::string name;
    const lang::Function *source = nullptr;
    std::vector<ir::Type> types;
    size_t dimensions = 0;
    std::vector<Stage> stages;
    std::vector<ir::Interval> bounds; ///< Set by bound(); otherwise null.
    int argument = -1;                ///< For an input, or an output's first element.
    bool is_inlined = false;

    bool is_input() const { return !source; }
    bool is_output() const { return source && argument >= 0; }
};

struct Program {
    std::vector<Func> funcs; ///< Producers first.
    /// Shared by all stages, so that a pointwise call is inlined for nothing.
    std::vector<const ir::Symbol *> variables, reduction_variables;
};

/// `functions` are all that the outputs reach, producers first.
Program import_program(const Request &request, const std::vector<const lang::Function *> &functions,
                       Signature &signature);

} // namespace heddle::plan
