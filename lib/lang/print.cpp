// Expressions as text, for the user and for error messages. What is used twice is named once, by a `let`.
#include "lang/handles.h"
#include "lang/nodes.h"
#include "lang/walk.h"
#include "support/diagnostics.h"

#include <bit>
#include <ostream>

namespace heddle::lang {

namespace {

using ir::Op;

std::string constant_text(const ExprNode &node) {
    if (node.type.is_bool()) return node.value != 0 ? "true" : "false";
    const std::string prefix = node.type == ir::int32_type ? "" : "(" + to_string(node.type) + ")";
    if (node.type.is_signed()) return prefix + std::to_string(node.value);
    if (!node.type.is_float()) return prefix + std::to_string(static_cast<uint64_t>(node.value));

    const auto value = std::bit_cast<double>(node.value);
    std::string text = node.type.bits == 64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
    const bool is_finite = text.find('n') == std::string::npos;
    if (is_finite && text.find_first_of(".e") == std::string::npos) text += ".0";
    if (node.type != ir::float32_type) return prefix + text;
    return is_finite ? text + "f" : text;
}

const char *infix(const ExprNode &node) {
    switch (node.op) {
    case Op::Add: return " + ";
    case Op::Sub: return " - ";
    case Op::Mul: return " * ";
    case Op::Div: return " / ";
    case Op::Mod: return " % ";
    case Op::Eq: return " == ";
    case Op::Lt: return " < ";
    case Op::Le: return " <= ";
    case Op::And: return node.type.is_bool() ? " && " : " & ";
    case Op::Or: return node.type.is_bool() ? " || " : " | ";
    case Op::Xor: return " ^ ";
    case Op::Shl: return " << ";
    case Op::Shr: return " >> ";
    default: return nullptr;
    }
}

/// What stands before, between and after a node's operands.
struct Spelling {
    std::string open;
    const char *separator = "";
    std::string close;
};

Spelling spelling(const ExprNode &node) {
    const auto call = [](const std::string &name, const std::string &suffix = "") {
        return Spelling{name + "(", ", ", ")" + suffix};
    };
    const auto field = [&](const char *name) {
        return Spelling{fmt::format("{}.dim({}).{}()", node.parameter->name, node.value, name)};
    };
    const std::string element = fmt::format("[{}]", node.value);
    if (const char *symbol = infix(node)) return {"(", symbol, ")"};
    switch (node.op) {
    case Op::Const: return {constant_text(node)};
    case Op::Text: return {fmt::format("{:?}", node.name)};
    case Op::Var: return {node.name};
    case Op::RVar: return {node.domain->variables[node.value].name};
    case Op::Param: return {node.parameter->name};
    case Op::Placeholder: return {fmt::format("${}", node.value)};
    case Op::BufferMin: return field("min");
    case Op::BufferExtent: return field("extent");
    case Op::BufferStride: return field("stride");
    case Op::Neg: return {"-"};
    case Op::Not: return {node.type.is_bool() ? "!" : "~"};
    case Op::Cast: return call(to_string(node.type));
    case Op::SaturatingCast: return call("saturating_cast<" + to_string(node.type) + ">");
    case Op::Reinterpret: return call("reinterpret<" + to_string(node.type) + ">");
    case Op::Call: return call(node.function->name, node.function->types.size() > 1 ? element : "");
    case Op::CallSelf: return call("self", element);
    case Op::CallBuffer: return call(node.parameter->name);
    default: return call(to_string(node.op));
    }
}

class Printer {
public:
    explicit Printer(size_t limit) : limit_(limit) {}

    std::string print(const Node &root) {
        llvm::DenseMap<const ExprNode *, int> uses;
        std::vector<const ExprNode *> order;
        for_each_node(root, [&](const Node &node) {
            for (const Node &operand : node->operands) uses[operand.get()]++;
            if (!node->operands.empty()) order.push_back(node.get());
        });
        for (const ExprNode *node : order) {
            if (uses.lookup(node) < 2) continue;
            const auto number = static_cast<int>(names_.size());
            text_ += fmt::format("{}let t{} = ", number == 0 ? "(" : "", number);
            append(node);
            text_ += " in ";
            names_[node] = number;
        }
        append(root.get());
        if (!names_.empty()) text_ += ")";
        return text_.size() > limit_ ? text_.substr(0, limit_) + "..." : text_;
    }

private:
    void append(const ExprNode *root) {
        std::vector<std::variant<const ExprNode *, std::string>> pending{root};
        while (!pending.empty() && text_.size() <= limit_) {
            const auto piece = std::move(pending.back());
            pending.pop_back();
            if (const auto *text = std::get_if<std::string>(&piece)) {
                text_ += *text;
                continue;
            }
            const ExprNode *node = std::get<const ExprNode *>(piece);
            if (const auto named = names_.find(node); named != names_.end()) {
                text_ += fmt::format("t{}", named->second);
                continue;
            }
            Spelling parts = spelling(*node);
            text_ += parts.open;
            pending.emplace_back(std::move(parts.close));
            for (size_t i = node->operands.size(); i-- > 0;) {
                pending.emplace_back(node->operands[i].get());
                if (i > 0) pending.emplace_back(std::string(parts.separator));
            }
        }
    }

    size_t limit_;
    std::string text_;
    llvm::DenseMap<const ExprNode *, int> names_;
};

} // namespace

std::string to_string(const Node &node, size_t limit) {
    return node ? Printer(limit).print(node) : "(undefined)";
}

} // namespace heddle::lang

namespace heddle {

std::ostream &operator<<(std::ostream &stream, const Expr &expr) {
    return stream << lang::to_string(lang::Handles::node(expr), SIZE_MAX);
}

std::ostream &operator<<(std::ostream &stream, const Tuple &tuple) {
    for (size_t i = 0; i < tuple.size(); i++) stream << (i == 0 ? "(" : ", ") << tuple[i];
    return stream << ")";
}

std::ostream &operator<<(std::ostream &stream, const Type &type) {
    stream << to_string(lang::to_ir(type));
    return type.lanes() > 1 ? stream << "x" << type.lanes() : stream;
}

std::ostream &operator<<(std::ostream &stream, const Var &var) {
    return stream << var.name();
}

std::ostream &operator<<(std::ostream &stream, const RVar &var) {
    stream << var.name();
    return lang::Handles::domain(var) ? stream << "(" << var.min() << ", " << var.extent() << ")" : stream;
}

std::ostream &operator<<(std::ostream &stream, const RDom &domain) {
    stream << "RDom(";
    for (int i = 0; i < domain.dimensions(); i++) stream << (i == 0 ? "" : ", ") << domain[i];
    if (domain.defined() && lang::Handles::domain(domain)->predicate)
        stream << " where " << lang::to_string(lang::Handles::domain(domain)->predicate, SIZE_MAX);
    return stream << ")";
}

std::ostream &operator<<(std::ostream &stream, const Target &target) {
    return stream << "target(" << target.to_string() << ")";
}

} // namespace heddle
