// The checks and conversions that the user's operands go through. `what` names the operation in errors.
#pragma once

#include "lang/handles.h"
#include "lang/nodes.h"
#include "support/diagnostics.h"

namespace heddle::lang {

[[noreturn]] void refuse_definition(SourceLocation where, const std::string &cause, const std::string &remedy);

inline SourceLocation either(SourceLocation preferred, SourceLocation other) {
    return preferred.file ? preferred : other;
}
/// The first location that the Exprs have.
template <typename... Rest>
SourceLocation location_of(const Expr &first, const Rest &...rest) {
    if constexpr (sizeof...(rest) > 0) return either(Handles::where(first), location_of(rest...));
    return Handles::where(first);
}
/// `given`, or else that of the first coordinate.
inline SourceLocation location_of_call(const std::vector<Expr> &coordinates, SourceLocation given) {
    return coordinates.empty() ? given : either(given, location_of(coordinates[0]));
}

/// One that expressions can have.
ir::Type checked_type(const Type &type, SourceLocation where);
const Node &defined_node(const Expr &expr, const std::string &what, SourceLocation where);
/// An integer, a bool or a float.
const Node &numeric_node(const Expr &expr, const std::string &what, SourceLocation where);
const Node &integer_node(const Expr &expr, const std::string &what, SourceLocation where);
const Node &bool_node(const Expr &expr, const std::string &what, SourceLocation where);
/// Whether it is a literal of a signed type, which some operations convert to their other operand's type.
bool is_signed_literal(const Node &node);

/// A bare C++ int, in the type of the other operand.
Expr literal_beside(const Expr &other, int value, const std::string &what);
/// The type that arithmetic on two numeric types is done in.
ir::Type promoted_type(ir::Type a, ir::Type b);
/// Whether `to` holds every value of `from`.
bool holds_type(ir::Type to, ir::Type from);
/// `node` as a `type` with the same value, or null if that is not certain.
Node lossless_cast(ir::Type type, const Node &node);
/// An operation on operands of one type. Arithmetic on bools, which the IR lacks, is said in other terms.
Node make_arithmetic(ir::Op op, const Node &a, const Node &b);

/// Narrower integers become int32. `callee` is a name.
std::vector<Node> checked_coordinates(const std::vector<Expr> &coordinates, const std::string &callee,
                                      SourceLocation where);
/// Replaces `_`, if it is there, by `_0`, `_1`, ..., to make `count` coordinates.
std::vector<Node> expand_placeholder(std::vector<Node> coordinates, size_t count, SourceLocation where);
/// Both of those, for exactly `count` coordinates.
std::vector<Node> call_coordinates(const std::vector<Expr> &coordinates, size_t count, const std::string &callee,
                                   SourceLocation where);

/// A value that is known before the pipeline runs: it may use parameters, but no Var, RVar, call or random value.
const Node &parameter_expression(const Expr &expr, ErrorKind kind, const std::string &what, SourceLocation where);
/// Such a value, of an integer type, as an int32.
Node parameter_index(const Expr &expr, ErrorKind kind, const std::string &what, SourceLocation where);
/// Null for an undefined Expr.
Node optional_index(const Expr &expr, ErrorKind kind, const std::string &what, SourceLocation where);

std::string count_of(size_t count, const std::string &noun);
/// "f", or "f.update(0)".
std::string stage_name(const Function &function, int stage);

} // namespace heddle::lang
