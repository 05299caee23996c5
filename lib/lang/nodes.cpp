#include "lang/nodes.h"

#include "lang/scratch_names.h"
#include "lang/walk.h"

#include <heddle/float16.h>

#include <atomic>
#include <bit>
#include <limits>
#include <mutex>
#include <unordered_map>

namespace heddle::lang {

using ir::Op;

ExprNode::~ExprNode() {
    // The outermost destructor on a thread releases, one at a time, all that the nested ones hand over.
    using Pending = llvm::SmallVector<std::shared_ptr<const void>, 16>;
    thread_local Pending *outermost = nullptr;
    if (operands.empty() && !function && !domain) return;

    Pending own;
    Pending &pending = outermost ? *outermost : own;
    for (Node &operand : operands) pending.emplace_back(std::move(operand));
    if (function) pending.emplace_back(std::move(function));
    if (domain) pending.emplace_back(std::move(domain));
    if (outermost) return;

    outermost = &own;
    while (!own.empty()) own.pop_back_val().reset();
    outermost = nullptr;
}

std::shared_ptr<ExprNode> make_node(Op op, ir::Type type, std::vector<Node> operands, int64_t value) {
    auto node = std::make_shared<ExprNode>();
    node->op = op;
    node->type = type;
    node->operands = std::move(operands);
    node->value = value;
    return node;
}

Node make_binary(Op op, Node a, Node b) {
    const ir::Type type = op == Op::Eq || op == Op::Lt || op == Op::Le ? ir::bool_type : a->type;
    return make_node(op, type, {std::move(a), std::move(b)});
}

Node make_not(Node a) {
    const ir::Type type = a->type;
    return make_node(Op::Not, type, {std::move(a)});
}

Node make_select(Node condition, Node if_true, Node if_false) {
    const ir::Type type = if_true->type;
    return make_node(Op::Select, type, {std::move(condition), std::move(if_true), std::move(if_false)});
}

Node make_cast(ir::Type type, Node a) {
    if (a->type == type) return a;
    // `cast<uint8_t>(3)` is how a literal of a type is written, and the rules of promotion treat it as one.
    if (a->op == Op::Const && a->type.is_integer() && (type.is_integer() || (type.is_float() && a->type.bits <= 32)))
        return make_constant(type, a->value);
    return make_node(Op::Cast, type, {std::move(a)});
}

Node make_conjunction(Node a, Node b) {
    if (!a || !b) return a ? a : b;
    return make_binary(Op::And, std::move(a), std::move(b));
}

namespace {

int64_t wrap(ir::Type type, uint64_t value) {
    const int unused = 64 - type.bits;
    value <<= unused;
    return type.is_signed() ? static_cast<int64_t>(value) >> unused : static_cast<int64_t>(value >> unused);
}

std::optional<int64_t> apply(const ExprNode &node, int64_t a, int64_t b) {
    const auto ua = static_cast<uint64_t>(a), ub = static_cast<uint64_t>(b);
    const bool ordered = node.type.is_signed() || node.type.bits < 64;
    switch (node.op) {
    case Op::Cast: return wrap(node.type, ua);
    case Op::Add: return wrap(node.type, ua + ub);
    case Op::Sub: return wrap(node.type, ua - ub);
    case Op::Mul: return wrap(node.type, ua * ub);
    case Op::Div: return ordered && b > 0 ? std::optional(a / b - (a % b < 0 ? 1 : 0)) : std::nullopt;
    case Op::Min: return ordered ? std::optional(std::min(a, b)) : std::nullopt;
    case Op::Max: return ordered ? std::optional(std::max(a, b)) : std::nullopt;
    default: return std::nullopt;
    }
}

} // namespace

Node make_constant(ir::Type type, int64_t value) {
    if (type.is_float()) return make_float(type, static_cast<double>(value));
    return make_node(Op::Const, type, {}, wrap(type, static_cast<uint64_t>(value)));
}

Node make_float(ir::Type type, double value) {
    if (type.code == ir::TypeCode::BFloat) {
        value = static_cast<double>(bfloat16_t(value));
    } else if (type.bits == 16) {
        value = static_cast<double>(float16_t(value));
    } else if (type.bits == 32) {
        value = static_cast<float>(value);
    }
    return make_node(Op::Const, type, {}, std::bit_cast<int64_t>(value));
}

Node make_lowest(ir::Type type) {
    if (type.is_float()) return make_float(type, -std::numeric_limits<double>::infinity());
    return make_constant(type, type.is_signed() ? INT64_MIN >> (64 - type.bits) : 0);
}

Node make_highest(ir::Type type) {
    if (type.is_float()) return make_float(type, std::numeric_limits<double>::infinity());
    return make_constant(type, type.is_signed() ? INT64_MAX >> (64 - type.bits) : -1);
}

Node make_text(const std::string &text) {
    auto node = make_node(Op::Text, ir::handle_type);
    node->name = text;
    return node;
}

Node make_var(const std::string &name) {
    auto node = make_node(Op::Var, ir::int32_type);
    node->name = name;
    return node;
}

Node make_rvar(std::shared_ptr<Domain> domain, int dimension) {
    auto node = make_node(Op::RVar, ir::int32_type, {}, dimension);
    node->domain = std::move(domain);
    return node;
}

Node make_call(std::shared_ptr<Function> function, std::vector<Node> coordinates, int element) {
    auto node = make_node(Op::Call, function->types[element], std::move(coordinates), element);
    node->function = std::move(function);
    return node;
}

std::optional<int64_t> integer_value(const Node &node) {
    using Value = std::optional<int64_t>;
    return Fold<Value>()(node, [](const Node &part, const std::vector<Value> &operands) -> Value {
        if (!part->type.is_integer()) return std::nullopt;
        if (part->op == Op::Const) return part->value;
        if (operands.empty()) return std::nullopt;
        const Value a = operands.front(), b = operands.back();
        return a && b ? apply(*part, *a, *b) : std::nullopt;
    });
}

bool holds_integer(ir::Type type, int64_t value) {
    if (type.is_float()) {
        const auto rounded = std::bit_cast<double>(make_constant(type, value)->value);
        return rounded >= -0x1p63 && rounded < 0x1p63 && static_cast<int64_t>(rounded) == value;
    }
    return type.is_integer() && (type.is_signed() || value >= 0) && wrap(type, static_cast<uint64_t>(value)) == value;
}

std::string unique_name(const std::string &wanted) {
    if (ScratchNames::are_in_use()) return wanted;
    struct Names {
        std::mutex mutex;
        std::unordered_map<std::string, int> repeats;
    };
    static Names &names = *new Names; // Never destroyed, as the user's static objects may make Funcs at exit.
    const std::scoped_lock lock(names.mutex);
    std::string name = wanted;
    while (!names.repeats.try_emplace(name, 0).second) name = wanted + "$" + std::to_string(++names.repeats[wanted]);
    return name;
}

std::string fresh_name(char prefix) {
    // The `$` keeps these apart from names such as Var("v0"), which would otherwise be the same Var.
    static std::atomic<uint64_t> counts[26];
    return std::string{prefix, '$'} + std::to_string(counts[prefix - 'a']++);
}

} // namespace heddle::lang
