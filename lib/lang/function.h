// What the user defined: Funcs, their stages, reduction domains and parameters. Plain data, which the public handles
// check and fill in, and which the evaluator and the planner read.
#pragma once

#include "lang/expr_node.h"
#include "lang/schedule.h"

namespace heddle::detail {
struct BufferContents;
}

namespace heddle::lang {

struct ParameterGroup;

/// For the autoscheduler. Null means none.
struct Estimate {
    Node min, extent;
};

/// What the program demands of one dimension of a buffer. Null means nothing.
struct DimensionConstraint {
    Node min, extent, stride;
    bool any_stride = false; ///< set_stride(Expr()): do not expect dimension 0 to be dense.
    SourceLocation where;
    Estimate estimate;
};

struct Tracing {
    bool loads = false, stores = false, realizations = false;
    std::vector<std::string> tags;
};

/// A Param, an ImageParam, a Buffer that an expression reads, or an output buffer.
struct Parameter {
    std::string name;
    ir::Type type;
    bool is_buffer = false;
    std::vector<DimensionConstraint> dimensions;
    Node min_value, max_value; ///< Param::set_range.
    SourceLocation where;

    uint64_t scalar = 0;                            ///< A Param's value, as the first type.bytes() bytes in memory.
    std::shared_ptr<detail::BufferContents> buffer; ///< The bound buffer, or null. See lang/handles.h.
    bool is_embedded = false;                       ///< Stands for a Buffer that an expression reads: always bound.
    bool is_output = false;
    int host_alignment = 0; ///< set_host_alignment, in bytes; 0 for none.
    Node estimate;
    Tracing tracing;
    uint64_t revision = 0; ///< See lang/revision.h. Binding a value or buffer is no change.
    /// Parameters whose constraints mention one another live and die together, and those mentions own nothing.
    std::weak_ptr<ParameterGroup> group;
};

struct DomainVariable {
    std::string name;
    Node min, extent; ///< int32; may use parameters, but no Var, RVar or call.
};

struct Domain {
    std::vector<DomainVariable> variables; ///< The first varies fastest.
    Node predicate;                        ///< May be null. May use the update's pure Vars and call its Func.
    SourceLocation where;
    /// In the user's RDom: the same variables with no predicate. Predicates and definitions refer only to that twin,
    /// so that nothing owns itself. Hence a Definition's domain never has a predicate: read Definition::predicate.
    std::shared_ptr<Domain> twin;
    bool is_used = false;
};

struct PointStore {
    std::vector<Node> coordinates, values;
};

/// The pure definition or one update.
struct Definition {
    std::vector<Node> coordinates; ///< Where it stores. A bare Var here is the Func's own for that position.
    std::vector<Node> values;
    std::vector<PointStore> earlier_stores; ///< With scatter or gather: all but the last, which is the one above.
    std::shared_ptr<Domain> domain;         ///< May be null.
    Node predicate;                         ///< The domain's, as it applies here: with CallSelf. May be null.
    StageSchedule schedule;
    std::vector<Specialization> specializations;
    SourceLocation where;
};

struct Function {
    std::string name;
    std::vector<std::string> variables;
    std::vector<ir::Type> types;
    std::vector<Definition> stages; ///< Empty until it is defined.
    /// For an extern stage, where its buffers are. Each value of its one definition is then the Extern node of its
    /// function, in which a Call or CallBuffer operand stands for a whole buffer.
    std::optional<ir::Side> extern_side;
    FuncSchedule schedule;
    Tracing tracing;
    std::vector<std::shared_ptr<Parameter>> output_buffers; ///< One per tuple element, once it is defined.
    /// Wrappers made by in(): this Func's stages call `second` wherever they say `first`.
    std::vector<std::pair<const Function *, std::shared_ptr<Function>>> redirections;
    /// Made by in() with no argument: every other Func calls it instead, unless it has a redirection of its own.
    std::shared_ptr<Function> global_wrapper;
    bool is_wrapper = false; ///< Its own call is never sent to a global wrapper.
    SourceLocation where;

    std::vector<ir::Type> required_types; ///< Empty for any.
    int required_dimensions = -1;
    std::vector<Estimate> estimates; ///< One per dimension, once it is defined.
    int random_calls = 0;            ///< How many its definitions have.
    /// The Funcs that its definitions called when they were made, with repeats. rfactor leaves this as it is.
    std::vector<const Function *> written_callees;
    std::weak_ptr<Function> factored_from; ///< For a Func made by rfactor or clone_in.
    /// Takes no more definitions: another Func uses it, or the driver, which sets this, has compiled it.
    bool frozen = false;
    uint64_t revision = 0; ///< See lang/revision.h.
    /// The driver's cache. What it holds must not own this Function.
    std::shared_ptr<void> compiled;
};

/// The Func that `consumer` really reads where it has a Call of `callee`.
const Function *resolve_call(const Function &consumer, const Function &callee);

} // namespace heddle::lang
