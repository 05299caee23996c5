#include "ir/print_expr.h"

#include "ir/arena.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

#include <cctype>
#include <utility>

namespace heddle::ir {
namespace {

constexpr size_t longest_repeated = 48, longest_inline = 160;

std::string constant_text(Expr e) {
    Type type = e.type();
    if (type.is_bool()) return e->value ? "true" : "false";
    if (type.is_index() || type == int32_type) return std::to_string(e->value);
    if (type == float32_type) return fmt::format("{:#}f", float(e->float_value()));
    std::string digits = type.is_float()    ? fmt::format("{}", e->float_value())
                         : type.is_signed() ? std::to_string(e->value)
                                            : std::to_string(uint64_t(e->value));
    return fmt::format("{}({})", to_string(type), digits);
}

} // namespace

void ExprPrinter::count_uses(llvm::ArrayRef<Expr> roots) {
    post_order(roots, [&](Expr e) { return uses_[e]++ == 0; }, [](Expr) {});
}

std::string ExprPrinter::unique_name(const void *owner, const std::string &wanted) {
    auto [entry, is_new] = names_.try_emplace(owner);
    if (is_new) {
        int earlier = name_counts_[wanted]++;
        entry->second = earlier ? fmt::format("{}#{}", wanted, earlier) : wanted;
    }
    return entry->second;
}

std::string ExprPrinter::operand(Expr e, bool enclose) {
    if (auto named = temporaries_.find(e); named != temporaries_.end()) return named->second;
    const Text &text = texts_[e];
    return enclose && text.needs_parentheses ? "(" + text.text + ")" : text.text;
}

/// With a sign, only the terms of that sign, made positive: one side of a comparison with zero.
std::string ExprPrinter::sum(Expr e, int sign) {
    std::string text;
    auto append = [&](int64_t coefficient, const std::string &atom) {
        if (coefficient == 0 || (sign != 0 && (coefficient > 0) != (sign > 0))) return;
        bool minus = coefficient < 0 && sign == 0;
        text += text.empty() ? (minus ? "-" : "") : (minus ? " - " : " + ");
        uint64_t size = coefficient < 0 ? 0 - uint64_t(coefficient) : coefficient;
        text += atom.empty() ? std::to_string(size) : size == 1 ? atom : fmt::format("{}*{}", size, atom);
    };
    for (bool positive : {true, false})
        for (size_t i = 0; i < e->operands.size(); i++)
            if ((e->coefficients[i] > 0) == positive) append(e->coefficients[i], operand(e[i], true));
    append(e->value, "");
    return text.empty() ? "0" : text;
}

ExprPrinter::Text ExprPrinter::compose(Expr e) {
    std::string head = to_string(e.op());
    switch (e.op()) {
    case Op::Const: return {constant_text(e)};
    case Op::Symbol: return {name(e->symbol)};
    case Op::Text: return {fmt::format("{:?}", e.arena().text_of(e))};
    case Op::Answer: return {fmt::format("{}[{}]", operand(e[0], true), e->value)};
    case Op::Sum: return {sum(e, 0), true};
    case Op::Load:
        return {name(e->buffer) + "[" + operand(e[0], false) +
                (e->operands.size() > 1 ? " if " + operand(e[1], false) : "") + "]"};
    case Op::Le:
    case Op::Eq:
        if (e[0].op() == Op::Sum && !temporaries_.contains(e[0]))
            return {fmt::format("{} {} {}", sum(e[0], 1), head, sum(e[0], -1)), true};
        break;
    case Op::Cast: head = to_string(e.type()); break;
    case Op::SaturatingCast:
    case Op::Reinterpret: head += "<" + to_string(e.type()) + ">"; break;
    case Op::Call: head = fmt::format("func{}.{}", e->callee, e->value); break;
    case Op::Shuffle: head += fmt::format("<{}>", e->value); break;
    default: break;
    }
    if (!std::isalpha(head[0])) return {fmt::format("{} {} {}", operand(e[0], true), head, operand(e[1], true)), true};
    std::vector<std::string> operands;
    for (Expr each : e->operands) operands.push_back(operand(each, false));
    return {head + "(" + join(operands) + ")"};
}

std::string ExprPrinter::text(Expr root) {
    post_order(
        root, [&](Expr e) { return !temporaries_.contains(e) && !texts_.contains(e); },
        [&](Expr e) {
            Text text = compose(e);
            size_t limit = uses_.lookup(e) > 1 ? longest_repeated : e == root ? std::string::npos : longest_inline;
            if (text.text.size() <= limit || e->operands.empty()) {
                texts_[e] = std::move(text);
                return;
            }
            temporaries_[e] = fmt::format("t{}", next_temporary_++);
            named_.push_back(e);
            definitions_.push_back(fmt::format("let {} = {}", temporaries_[e], text.text));
        });
    return operand(root, false);
}

std::vector<std::string> ExprPrinter::take_definitions() {
    // What was read from memory belongs to one statement.
    for (size_t i = named_.size() - definitions_.size(); i < named_.size(); i++)
        if (named_[i]->varies_in_time) temporaries_.erase(named_[i]);
    texts_.clear();
    return std::exchange(definitions_, {});
}

void ExprPrinter::leave(size_t scope) {
    for (; named_.size() > scope; named_.pop_back()) temporaries_.erase(named_.back());
}

} // namespace heddle::ir
