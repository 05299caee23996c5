// Makes and inspects nodes. Nothing here checks or promotes: operands must have the types that ir/op.h asks for.
#pragma once

#include "lang/function.h"

#include <optional>

namespace heddle::lang {

std::shared_ptr<ExprNode> make_node(ir::Op op, ir::Type type, std::vector<Node> operands = {}, int64_t value = 0);

/// The result has the type of `a`, or bool for a comparison.
Node make_binary(ir::Op op, Node a, Node b);
Node make_not(Node a);
Node make_select(Node condition, Node if_true, Node if_false);
/// `a` itself if it has the type.
Node make_cast(ir::Type type, Node a);
/// Either may be null, which means true.
Node make_conjunction(Node a, Node b);

/// Wraps to an integer type, and rounds to a float type.
Node make_constant(ir::Type type, int64_t value);
Node make_float(ir::Type type, double value);
/// For a float type, the infinities.
Node make_lowest(ir::Type type);
Node make_highest(ir::Type type);

Node make_text(const std::string &text);
Node make_var(const std::string &name);
Node make_rvar(std::shared_ptr<Domain> domain, int dimension);
Node make_call(std::shared_ptr<Function> function, std::vector<Node> coordinates, int element);

/// The value of an integer Const, or of casts and arithmetic on such.
std::optional<int64_t> integer_value(const Node &node);
/// Whether `type` holds `value`; a float type, whether it holds it exactly.
bool holds_integer(ir::Type type, int64_t value);

/// As the user might write it, cut short with "..." past about `limit` characters.
std::string to_string(const Node &node, size_t limit = 200);

/// A pointer that keeps nothing alive, for where an owner would own itself.
template <typename T>
std::shared_ptr<T> unowned(const std::shared_ptr<T> &pointer) {
    return {std::shared_ptr<void>(), pointer.get()};
}

/// `wanted`, with a suffix if that name has been given out before.
std::string unique_name(const std::string &wanted);
/// A lower-case `prefix` and a number: "v$12".
std::string fresh_name(char prefix);

} // namespace heddle::lang
