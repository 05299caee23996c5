#include "arith/rules.h"

#include "arith/build.h"

#include <array>

namespace heddle::ir {
namespace {

bool any(Type) {
    return true;
}
bool integers(Type type) {
    return type.is_integer();
}
bool floats(Type type) {
    return type.is_float();
}
bool bools(Type type) {
    return type.is_bool();
}

template <typename... Operands>
Pattern of(Op op, Operands... operands) {
    return {op, std::vector<Pattern>{Pattern(std::move(operands))...}};
}

using Wildcards = std::array<Expr, Pattern::WildcardCount>;

bool match_all(llvm::ArrayRef<Pattern> patterns, llvm::ArrayRef<Expr> operands, Wildcards &bound) {
    for (size_t i = 0; i < patterns.size(); i++) {
        const Pattern &pattern = patterns[i];
        Expr e = operands[i];
        if (pattern.op == Op::Placeholder) {
            if (!bound[pattern.value]) bound[pattern.value] = e;
            if (bound[pattern.value] != e) return false;
        } else if (pattern.op != e.op()) {
            return false;
        } else if (is_const(e) ? e != constant_like(e, pattern.value)
                               : !match_all(pattern.operands, e->operands, bound)) {
            return false;
        }
    }
    return true;
}

} // namespace

const std::vector<Rule> &value_rules() {
    using enum Op;
    constexpr auto x = Pattern::X, y = Pattern::Y, z = Pattern::Z, c = Pattern::Condition;
    // The builder has already moved the constant of a commutative operation to the right.
    static const std::vector<Rule> rules = {
        {integers, of(Add, x, 0), x},
        {any, of(Sub, x, 0), x},
        {integers, of(Sub, x, x), 0},
        {any, of(Mul, x, 1), x},
        {integers, of(Mul, x, 0), 0},
        {any, of(Div, x, 1), x},
        {integers, of(Div, x, 0), 0},
        {integers, of(Mod, x, 1), 0},
        {integers, of(Mod, x, 0), 0},
        {any, of(Min, x, x), x},
        {any, of(Max, x, x), x},
        {integers, of(Min, of(Min, x, y), y), of(Min, x, y)},
        {integers, of(Max, of(Max, x, y), y), of(Max, x, y)},
        {floats, of(Neg, of(Neg, x)), x},
        {floats, of(Floor, of(Floor, x)), of(Floor, x)},
        {integers, of(Eq, x, x), 1},
        {integers, of(Le, x, x), 1},
        {any, of(Lt, x, x), 0},
        {integers, of(And, x, x), x},
        {integers, of(And, x, 0), 0},
        {integers, of(And, x, -1), x},
        {integers, of(And, of(And, x, y), y), of(And, x, y)},
        {integers, of(And, of(And, x, y), x), of(And, x, y)},
        {integers, of(And, x, of(Not, x)), 0},
        {integers, of(Or, x, x), x},
        {integers, of(Or, x, 0), x},
        {integers, of(Or, x, -1), -1},
        {integers, of(Or, x, of(And, x, y)), x},
        {integers, of(Or, of(And, x, y), x), x},
        {integers, of(Or, of(Or, x, y), y), of(Or, x, y)},
        {integers, of(Xor, x, x), 0},
        {integers, of(Xor, x, 0), x},
        {integers, of(Not, of(Not, x)), x},
        {integers, of(Shl, x, 0), x},
        {integers, of(Shr, x, 0), x},
        {bools, of(Likely, of(Likely, x)), of(Likely, x)},
        {any, of(Select, c, x, x), x},
        {any, of(Select, of(Not, c), x, y), of(Select, c, y, x)},
        {any, of(Select, c, of(Select, c, x, y), z), of(Select, c, x, z)},
        {any, of(Select, c, x, of(Select, c, y, z)), of(Select, c, x, z)},
        {bools, of(Select, c, x, 0), of(And, c, x)},
        {bools, of(Select, c, 1, x), of(Or, c, x)},
    };
    return rules;
}

Expr instantiate(const Pattern &pattern, Type type, llvm::ArrayRef<Expr> wildcards, Arena &arena) {
    if (pattern.op == Op::Placeholder) return wildcards[pattern.value];
    if (pattern.op == Op::Const)
        return type.is_float() ? arena.real(type, pattern.value) : arena.integer(type, pattern.value);
    std::vector<Expr> operands;
    operands.reserve(pattern.operands.size());
    for (const Pattern &operand : pattern.operands) operands.push_back(instantiate(operand, type, wildcards, arena));
    return build(pattern.op, operands);
}

Expr apply_rules(Op op, Type result_type, llvm::ArrayRef<Expr> operands) {
    Type type = operands[op == Op::Select ? 1 : 0].type();
    for (const Rule &rule : value_rules()) {
        if (rule.before.op != op || !rule.applies_to(type)) continue;
        Wildcards bound;
        if (match_all(rule.before.operands, operands, bound))
            return instantiate(rule.after, result_type, bound, operands[0].arena());
    }
    return {};
}

} // namespace heddle::ir
