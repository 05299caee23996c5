// undef, print, require, and the marks that change no value.
#include "lang/checks.h"

#include <heddle/effects.h>
#include <heddle/operators.h>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

/// (value, condition, items...), where the items are `values` from `first_item` on.
Expr report(Op op, const std::string &what, const Expr &condition, const std::vector<Expr> &values, size_t first_item) {
    if (values.empty()) refuse_definition(location_of(condition), what + " is given no value.", "Give it one.");
    const SourceLocation where = location_of(condition, values[0]);
    std::vector<Node> operands{defined_node(values[0], what, where), bool_node(condition, what, where)};
    if (op == Op::Require) {
        const std::string line = where.file ? fmt::format("{}:{}: ", where.file, where.line) : "";
        operands.push_back(make_text(fmt::format("{}Requirement Failed: {}", line, to_string(operands[1]))));
    }
    for (size_t i = first_item; i < values.size(); i++) operands.push_back(defined_node(values[i], what, where));
    const ir::Type type = operands[0]->type;
    return Handles::expr(make_node(op, type, std::move(operands)), where);
}

} // namespace

Expr::Expr(const std::string &text, SourceLocation where) : node_(make_text(text)), where_(where) {}

Expr undef(Type type, SourceLocation where) {
    return Handles::expr(make_node(Op::Undef, checked_type(type, where)), where);
}

Expr print(const std::vector<Expr> &values) {
    return report(Op::Print, "print()", Handles::expr(make_constant(ir::bool_type, 1)), values, 0);
}

// NOLINTBEGIN(performance-unnecessary-value-param): a copy records the caller's line.
Expr print_when(Expr condition, const std::vector<Expr> &values) {
    return report(Op::Print, "print_when()", condition, values, 0);
}

Expr require(Expr condition, const std::vector<Expr> &values) {
    return report(Op::Require, "require()", condition, values, 1);
}

/// A clamp keeps every access in bounds even where a schedule computes points that the promise was not made for.
Expr unsafe_promise_clamped(Expr value, Expr min, Expr max) {
    const SourceLocation where = location_of(value);
    Node result = numeric_node(value, "unsafe_promise_clamped()", where);
    for (const auto &[op, limit] : {std::pair(Op::Min, &max), std::pair(Op::Max, &min)}) {
        if (!limit->defined()) continue;
        const Node &given = numeric_node(*limit, "unsafe_promise_clamped()", where);
        const Node bound = lossless_cast(result->type, given);
        if (!bound)
            refuse_definition(where,
                              fmt::format("unsafe_promise_clamped() bounds a {} by {}, a {}.", to_string(result->type),
                                          to_string(given), to_string(given->type)),
                              "Cast the bound to the value's type.");
        result = make_arithmetic(op, result, bound);
    }
    return Handles::expr(result, where);
}

Expr memoize_tag(Expr value, const std::vector<Expr> &keys) {
    const SourceLocation where = location_of(value);
    std::vector<Node> operands{defined_node(value, "memoize_tag()", where)};
    for (const Expr &key : keys) operands.push_back(defined_node(key, "memoize_tag()", where));
    const ir::Type type = operands[0]->type;
    return Handles::expr(make_node(Op::MemoizeTag, type, std::move(operands)), where);
}
// NOLINTEND(performance-unnecessary-value-param)

Expr likely_if_innermost(Expr a) {
    return likely(std::move(a));
}

} // namespace heddle
