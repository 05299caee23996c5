#include "lang/checks.h"
#include "lang/define.h"
#include "lang/walk.h"

#include <heddle/fixed_point.h>
#include <heddle/inline_reductions.h>

#include <algorithm>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

/// An operand, prepared for a Func of its own.
struct Operand {
    std::shared_ptr<Domain> domain;
    Node value;
    std::vector<Node> variables; ///< The Func's: the free Vars, and one for each RVar of another domain.
    std::vector<Node> arguments; ///< What the Func is called with.
    SourceLocation where;
};

std::shared_ptr<Domain> only_domain(const Node &value, const char *what, SourceLocation where) {
    std::shared_ptr<Domain> domain;
    for_each_node(value, [&](const Node &node) {
        if (domain && node->domain && twin_of(node->domain) != twin_of(domain))
            refuse_definition(where, fmt::format("The operand of {}() uses two RDoms.", what),
                              fmt::format("Say which to reduce over, as in `{}(r, e)`.", what));
        if (node->domain && (!domain || node->domain->twin)) domain = node->domain;
    });
    if (!domain)
        refuse_definition(where, fmt::format("The operand of {}(), {}, uses no RDom.", what, to_string(value)),
                          fmt::format("Use an RVar in it, or name the domain, as in `{}(r, e)`.", what));
    return domain;
}

Operand prepare(const RDom &given, const Expr &value, const Func &func, const char *what) {
    const SourceLocation where = location_of(value);
    const Node &written = numeric_node(value, what, where);
    if (func.defined())
        refuse_definition(where, fmt::format("{}() is given the Func {}, which is already defined.", what, func.name()),
                          "Give it a new Func.");
    Operand operand{.domain = given.defined() ? Handles::domain(given) : only_domain(written, what, where),
                    .where = where};

    const auto bind_free = [&](const Node &node) {
        const bool is_free = node->op == Op::Var || (node->domain && twin_of(node->domain) != twin_of(operand.domain));
        if (!is_free) return node;
        for (size_t i = 0; i < operand.arguments.size(); i++)
            if (equal(operand.arguments[i], node)) return operand.variables[i];
        operand.arguments.push_back(node);
        return operand.variables.emplace_back(node->op == Op::Var ? node : make_var(fresh_name('v')));
    };
    operand.value = Rewrite()(written, bind_free);
    for_each_node(operand.domain->predicate, bind_free);
    return operand;
}

Expr reduce(Op op, const RDom &domain, const Expr &value, const Func &func, const char *what) {
    const Operand operand = prepare(domain, value, func, what);
    const std::shared_ptr<Function> &function = Handles::function(func);
    const ir::Type type = operand.value->type;
    const Node start = op == Op::Min   ? make_highest(type)
                       : op == Op::Max ? make_lowest(type)
                                       : make_constant(type, op == Op::Mul ? 1 : 0);
    define(*function, operand.variables, {start}, operand.where);
    define(*function, operand.variables,
           {make_arithmetic(op, make_call(function, operand.variables, 0), operand.value)}, operand.where,
           operand.domain);
    return Handles::expr(make_call(function, operand.arguments, 0), operand.where);
}

Expr reduce_saturating(Op /*op*/, const RDom &domain, const Expr &value, const Func &func, const char *what) {
    const Operand operand = prepare(domain, value, func, what);
    const std::shared_ptr<Function> &function = Handles::function(func);
    if (operand.value->type.is_bool()) return reduce(Op::Max, domain, value, func, what);
    define(*function, operand.variables, {make_constant(operand.value->type, 0)}, operand.where);
    const Expr total =
        saturating_add(Handles::expr(make_call(function, operand.variables, 0)), Handles::expr(operand.value));
    define(*function, operand.variables, {Handles::node(total)}, operand.where, operand.domain);
    return Handles::expr(make_call(function, operand.arguments, 0), operand.where);
}

Tuple locate(Op op, const RDom &domain, const Expr &value, const Func &func, const char *what) {
    const Operand operand = prepare(domain, value, func, what);
    const std::shared_ptr<Function> &function = Handles::function(func);
    const auto key = static_cast<int>(operand.domain->variables.size());
    std::vector<Node> start(key, make_constant(ir::int32_type, 0));
    start.push_back(op == Op::Min ? make_highest(operand.value->type) : make_lowest(operand.value->type));
    define(*function, operand.variables, start, operand.where);

    const Node best = make_call(function, operand.variables, key);
    const Node is_better =
        op == Op::Min ? make_arithmetic(Op::Lt, operand.value, best) : make_arithmetic(Op::Lt, best, operand.value);
    std::vector<Node> chosen;
    std::vector<Expr> result;
    for (int i = 0; i <= key; i++) {
        chosen.push_back(make_select(is_better, i < key ? make_rvar(operand.domain, i) : operand.value,
                                     make_call(function, operand.variables, i)));
        result.push_back(Handles::expr(make_call(function, operand.arguments, i)));
    }
    define(*function, operand.variables, chosen, operand.where, operand.domain);
    return Tuple(std::move(result), operand.where);
}

} // namespace

#define HEDDLE_DEFINE_REDUCTION(Result, name, kind, op)                                                                \
    Result name(Expr value, const Func &func) {                                                                        \
        return kind(Op::op, RDom(), value, func, #name);                                                               \
    }                                                                                                                  \
    Result name(const RDom &domain, Expr value, const Func &func) {                                                    \
        return kind(Op::op, domain, value, func, #name);                                                               \
    }

HEDDLE_DEFINE_REDUCTION(Expr, sum, reduce, Add)
HEDDLE_DEFINE_REDUCTION(Expr, saturating_sum, reduce_saturating, Add)
HEDDLE_DEFINE_REDUCTION(Expr, product, reduce, Mul)
HEDDLE_DEFINE_REDUCTION(Expr, minimum, reduce, Min)
HEDDLE_DEFINE_REDUCTION(Expr, maximum, reduce, Max)
HEDDLE_DEFINE_REDUCTION(Tuple, argmin, locate, Min)
HEDDLE_DEFINE_REDUCTION(Tuple, argmax, locate, Max)

#undef HEDDLE_DEFINE_REDUCTION

} // namespace heddle
