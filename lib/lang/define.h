// Checks a definition and adds it to its Func. One that is refused changes nothing.
#pragma once

#include "lang/function.h"

namespace heddle::lang {

/// An undefined Func. An empty name is replaced, and one that is taken gets a suffix.
std::shared_ptr<Function> make_function(const std::string &name);

/// The pure definition if `function` has none, and otherwise an update. The coordinates are int32, with `_` expanded.
/// `domain` is an RDom that the update runs over even if it mentions none of its RVars.
void define(Function &function, std::vector<Node> coordinates, std::vector<Node> values, SourceLocation where,
            std::shared_ptr<Domain> domain = nullptr);

/// The pure definition, for values that need no checks and whose Random nodes are complete.
void add_pure_stage(Function &function, std::vector<std::string> variables, std::vector<Node> values,
                    SourceLocation where);

/// The loops that a stage has before any directive: its RVars, then its pure Vars, then Var::outermost().
StageSchedule default_schedule(const Function &function, const Definition &stage);

/// Whether coordinate `position` of a stage is the Func's own Var.
bool is_pure(const Function &function, const std::vector<Node> &coordinates, size_t position);

/// Writes each bare Var that is not the Func's own for its position as `v + 0`, so that none passes for pure.
void disguise_impure_vars(const Function &function, std::vector<Node> &coordinates);

/// What identifies a domain, from either the user's RDom or a definition.
inline std::shared_ptr<Domain> twin_of(const std::shared_ptr<Domain> &domain) {
    return domain->twin ? domain->twin : domain;
}

/// Refuses, naming the operation `what`, if `function` has no definition.
void require_defined(const Function &function, const std::string &what, ErrorKind kind, SourceLocation where);

/// A parameter with a group of its own. An empty name is replaced.
std::shared_ptr<Parameter> make_parameter(ir::Type type, bool is_buffer, size_t dimensions, const std::string &name,
                                          SourceLocation where);

/// Does nothing if the Func has them, as one whose types and dimensions were declared may before it is defined.
void make_output_buffers(Function &function, const std::vector<ir::Type> &types, size_t dimensions,
                         SourceLocation where);

} // namespace heddle::lang
