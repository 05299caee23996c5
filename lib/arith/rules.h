// The value rewrites: one table, which the builder applies and a test checks on random and extreme operands.
// LLVM does the peephole work, so a rule belongs here only if it lets the planner or a lowering pass see more.
#pragma once

#include "ir/arena.h"

#include <vector>

namespace heddle::ir {

/// An operation on patterns, a constant of the rule's type (Op::Const), or a wildcard (Op::Placeholder).
struct Pattern {
    /// The first three have the rule's type; the condition is a bool.
    enum Wildcard : uint8_t { X, Y, Z, Condition, WildcardCount };

    Op op;
    int value = 0;
    std::vector<Pattern> operands;

    Pattern(int constant) : op(Op::Const), value(constant) {}
    Pattern(Wildcard wildcard) : op(Op::Placeholder), value(wildcard) {}
    Pattern(Op op, std::vector<Pattern> operands) : op(op), operands(std::move(operands)) {}
};

struct Rule {
    bool (*applies_to)(Type);
    Pattern before, after;
};

const std::vector<Rule> &value_rules();

/// `pattern` with constants of type `type` and these values for the wildcards.
Expr instantiate(const Pattern &pattern, Type type, llvm::ArrayRef<Expr> wildcards, Arena &arena);

/// The result of the first rule that matches, or null.
Expr apply_rules(Op op, Type result_type, llvm::ArrayRef<Expr> operands);

} // namespace heddle::ir
