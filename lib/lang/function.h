// What the user defined: Funcs, their stages, reduction domains and parameters. Plain data, which the public handles
// check and fill in, and which the evaluator and the planner read.
#pragma once

#include "lang/expr_node.h"
#include "lang/schedule.h"

namespace heddle::lang {

/// What the program demands of one dimension of a buffer. Null means nothing.
struct DimensionConstraint {
    Node min, extent, stride;
    bool any_stride = false; ///< set_stride(Expr()): do not expect dimension 0 to be dense.
    SourceLocation where;
};

/// A Param, an ImageParam, a Buffer that an expression reads, or an output buffer.
struct Parameter {
    std::string name;
    ir::Type type;
    bool is_buffer = false;
    std::vector<DimensionConstraint> dimensions;
    Node min_value, max_value; ///< Param::set_range.
    SourceLocation where;
};

struct DomainVariable {
    std::string name;
    Node min, extent; ///< int32; may use parameters, but no Var, RVar or call.
};

struct Domain {
    std::vector<DomainVariable> variables; ///< The first varies fastest.
    Node predicate;                        ///< May be null. May use the update's pure Vars and call its Func.
    SourceLocation where;
};

/// The pure definition or one update.
struct Definition {
    std::vector<Node> coordinates; ///< Where it stores. A bare Var here is the Func's own for that position.
    std::vector<Node> values;
    std::shared_ptr<Domain> domain; ///< May be null.
    Node predicate;                 ///< The domain's, as it applies here: with CallSelf. May be null.
    StageSchedule schedule;
    SourceLocation where;
};

struct Function {
    std::string name;
    std::vector<std::string> variables;
    std::vector<ir::Type> types;
    std::vector<Definition> stages; ///< Empty until it is defined.
    FuncSchedule schedule;
    std::vector<std::shared_ptr<Parameter>> output_buffers; ///< One per tuple element, once it is defined.
    /// Wrappers made by in(): this Func's stages call `second` wherever they say `first`.
    std::vector<std::pair<const Function *, std::shared_ptr<Function>>> redirections;
    /// Made by in() with no argument: every other Func calls it instead, unless it has a redirection of its own.
    std::shared_ptr<Function> global_wrapper;
    bool is_wrapper = false; ///< Its own call is never sent to a global wrapper.
    SourceLocation where;
};

/// The Func that `consumer` really reads where it has a Call of `callee`.
const Function *resolve_call(const Function &consumer, const Function &callee);

} // namespace heddle::lang
