// Reaching a parameter's data, and the expressions that it holds.
#pragma once

#include "lang/checks.h"

namespace heddle::lang {

/// Each refuses an undefined handle, and the last two one of the other kind.
Parameter &data_of(const heddle::Parameter &handle, SourceLocation where = {});
Parameter &scalar_data_of(const heddle::Parameter &handle, SourceLocation where = {});
Parameter &buffer_data_of(const heddle::Parameter &handle, SourceLocation where = {});

/// `root`, in the form in which `owner` may hold it.
Node held_by(const Parameter &owner, const Node &root);
/// The reverse: an Expr that keeps the parameters that it mentions alive.
Expr released_by(const std::shared_ptr<Parameter> &owner, const Node &root);

/// `address` points to a value of `type`.
Node load_constant(ir::Type type, const void *address);
/// The constant as a `type`. Floats round; null if an integer type cannot hold it.
Node converted_constant(ir::Type type, const Node &constant);
/// As Parameter::scalar holds it.
uint64_t constant_bytes(const ExprNode &constant);

/// The parameter's value, or a part of its shape.
Expr mention(ir::Op op, const heddle::Parameter &handle, ir::Type type, int dimension, SourceLocation where);

} // namespace heddle::lang
