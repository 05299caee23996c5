#include "lang/checks.h"

#include "lang/walk.h"

#include <algorithm>
#include <bit>

namespace heddle::lang {

using ir::Op;
using ir::TypeCode;

void refuse_definition(SourceLocation where, const std::string &cause, const std::string &remedy) {
    refuse(ErrorKind::Definition, where, cause, remedy);
}

ir::Type to_ir(const Type &type) {
    const auto bits = static_cast<uint8_t>(type.bits());
    switch (type.code()) {
    case halide_type_int: return {TypeCode::Int, bits};
    case halide_type_uint: return {TypeCode::UInt, bits};
    case halide_type_float: return {TypeCode::Float, bits};
    case halide_type_bfloat: return {TypeCode::BFloat, bits};
    default: return {TypeCode::Handle, bits};
    }
}

Type to_public(ir::Type type) {
    switch (type.code) {
    case TypeCode::UInt: return UInt(type.bits);
    case TypeCode::Float: return Float(type.bits);
    case TypeCode::BFloat: return BFloat(type.bits);
    case TypeCode::Handle: return Handle();
    default: return Int(type.bits);
    }
}

ir::Type checked_type(const Type &type, SourceLocation where) {
    static constexpr Type offered[] = {Bool(),   Int(8),   Int(16),   Int(32),   Int(64),   UInt(8),    UInt(16),
                                       UInt(32), UInt(64), Float(16), Float(32), Float(64), BFloat(16), Handle()};
    if (type.lanes() > 1)
        refuse_definition(where, fmt::format("An expression cannot have a type of {} lanes.", type.lanes()),
                          "Use the scalar type, and vectorize() in the schedule.");
    if (std::ranges::find(offered, type) == std::end(offered)) {
        std::vector<std::string> names;
        for (const Type &candidate : offered) names.push_back(to_string(to_ir(candidate)));
        refuse_definition(where,
                          type.bits() == 0 ? "The Type is undefined."
                                           : fmt::format("There is no type {}.", to_string(to_ir(type))),
                          "The types are " + join(names) + ".");
    }
    return to_ir(type);
}

const Node &defined_node(const Expr &expr, const std::string &what, SourceLocation where) {
    if (!expr.defined()) refuse_definition(where, what + " was given an undefined Expr.", "Assign it a value first.");
    return Handles::node(expr);
}

namespace {

[[noreturn]] void refuse_type(const Node &node, const std::string &what, const char *wanted, const char *remedy,
                              SourceLocation where) {
    refuse_definition(
        where, fmt::format("{} needs {}, but {} is {}.", what, wanted, to_string(node), to_string(node->type)), remedy);
}

int significant_bits(ir::Type type) {
    if (!type.is_float()) return type.bits - (type.is_signed() ? 1 : 0);
    if (type.code == TypeCode::BFloat) return 8;
    return type.bits == 16 ? 11 : type.bits == 32 ? 24 : 53;
}

bool is_placeholder(const Node &node) {
    return node->op == Op::Var && node->name == "_";
}

} // namespace

const Node &numeric_node(const Expr &expr, const std::string &what, SourceLocation where) {
    const Node &node = defined_node(expr, what, where);
    if (node->type.code == TypeCode::Handle)
        refuse_type(node, what, "a number", "Use reinterpret<uint64_t>() for a handle's bits.", where);
    return node;
}

const Node &integer_node(const Expr &expr, const std::string &what, SourceLocation where) {
    const Node &node = defined_node(expr, what, where);
    if (!node->type.is_integer()) refuse_type(node, what, "an integer", "Cast it to an integer type.", where);
    return node;
}

const Node &bool_node(const Expr &expr, const std::string &what, SourceLocation where) {
    const Node &node = defined_node(expr, what, where);
    if (!node->type.is_bool()) refuse_type(node, what, "a bool", "Compare it, as in `e != 0`.", where);
    return node;
}

bool is_signed_literal(const Node &node) {
    return node->op == Op::Const && node->type.is_signed();
}

Expr literal_beside(const Expr &other, int value, const std::string &what) {
    const SourceLocation where = location_of(other);
    const ir::Type type = numeric_node(other, what, where)->type;
    if (!holds_integer(type, value))
        refuse_definition(where,
                          fmt::format("In {}, the constant {} does not fit {}, the type of {}.", what, value,
                                      to_string(type), to_string(Handles::node(other))),
                          fmt::format("Cast that operand to a wider type, or write Expr({}) to promote it.", value));
    return Handles::expr(make_constant(type, value), where);
}

ir::Type promoted_type(ir::Type a, ir::Type b) {
    if (a.is_float() != b.is_float()) return a.is_float() ? a : b;
    if (a.is_float()) return a.bits > b.bits ? a : b;
    return {a.is_signed() || b.is_signed() ? TypeCode::Int : TypeCode::UInt, std::max(a.bits, b.bits)};
}

bool holds_type(ir::Type to, ir::Type from) {
    if (to == from) return true;
    if (to.code == TypeCode::Handle || from.code == TypeCode::Handle) return false;
    if (from.is_float()) return to.is_float() && to.bits > from.bits;
    return (to.code != TypeCode::UInt || !from.is_signed()) && significant_bits(to) >= significant_bits(from);
}

Node lossless_cast(ir::Type type, const Node &node) {
    Node source = node;
    while (!holds_type(type, source->type) && source->op == Op::Cast &&
           holds_type(source->type, source->operands[0]->type))
        source = source->operands[0];
    if (holds_type(type, source->type)) return make_cast(type, source);

    if (source->op == Op::Const && source->type.is_float())
        return to_public(type).can_represent(std::bit_cast<double>(source->value)) ? make_cast(type, source) : nullptr;
    const std::optional<int64_t> value = integer_value(source);
    if (!value) return nullptr;
    const bool fits = source->type.is_signed() ? to_public(type).can_represent(*value)
                                               : to_public(type).can_represent(static_cast<uint64_t>(*value));
    return fits ? make_cast(type, make_constant(source->type, *value)) : nullptr;
}

Node make_arithmetic(Op op, const Node &a, const Node &b) {
    if (!a->type.is_bool()) return make_binary(op, a, b);
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::AbsDiff: return make_binary(Op::Xor, a, b);
    case Op::Mul:
    case Op::Div:
    case Op::DivTrunc:
    case Op::Min: return make_binary(Op::And, a, b);
    case Op::Max: return make_binary(Op::Or, a, b);
    case Op::Mod:
    case Op::ModTrunc: return make_constant(ir::bool_type, 0);
    case Op::Lt: return make_binary(Op::And, make_not(a), b);
    case Op::Le: return make_binary(Op::Or, make_not(a), b);
    default: return make_binary(op, a, b);
    }
}

std::vector<Node> checked_coordinates(const std::vector<Expr> &coordinates, const std::string &callee,
                                      SourceLocation where) {
    std::vector<Node> nodes;
    nodes.reserve(coordinates.size());
    for (const Expr &coordinate : coordinates) {
        const Node &node = defined_node(coordinate, "A call of " + callee, where);
        if (!holds_type(ir::int32_type, node->type))
            refuse_definition(where,
                              fmt::format("Coordinate {} of {} is {}, a {}, which may not fit an int32.", nodes.size(),
                                          callee, to_string(node), to_string(node->type)),
                              "Convert it with cast<int>().");
        nodes.push_back(make_cast(ir::int32_type, node));
    }
    return nodes;
}

std::vector<Node> expand_placeholder(std::vector<Node> coordinates, size_t count, SourceLocation where) {
    auto place = std::ranges::find_if(coordinates, is_placeholder);
    if (place == coordinates.end()) return coordinates;
    if (std::ranges::count_if(coordinates, is_placeholder) > 1)
        refuse_definition(where, "The placeholder _ appears twice in one list of coordinates.", "Use it once.");
    place = coordinates.erase(place);
    for (int n = 0; coordinates.size() < count; n++)
        place = coordinates.insert(place, make_var(Var::implicit(n).name())) + 1;
    return coordinates;
}

std::vector<Node> call_coordinates(const std::vector<Expr> &coordinates, size_t count, const std::string &callee,
                                   SourceLocation where) {
    std::vector<Node> nodes = expand_placeholder(checked_coordinates(coordinates, callee, where), count, where);
    if (nodes.size() != count)
        refuse_definition(where,
                          fmt::format("{} has {}, but is given {}.", callee, count_of(count, "dimension"),
                                      count_of(nodes.size(), "coordinate")),
                          "Give one coordinate for each dimension.");
    return nodes;
}

const Node &parameter_expression(const Expr &expr, ErrorKind kind, const std::string &what, SourceLocation where) {
    const Node &root = numeric_node(expr, what, where);
    const Node varying = find_node(root, [](const Node &node) {
        return node->op == Op::Var || node->op == Op::RVar || node->op == Op::Call || node->op == Op::CallBuffer ||
               node->op == Op::Random || node->op == Op::Extern || node->op == Op::Undef || node->op == Op::Gather;
    });
    if (varying)
        refuse(kind, where, fmt::format("{} cannot depend on {}.", what, to_string(varying)),
               "Use only constants, Params and the shapes of buffers.");
    return root;
}

Node parameter_index(const Expr &expr, ErrorKind kind, const std::string &what, SourceLocation where) {
    const Node &node = parameter_expression(expr, kind, what, where);
    Node index = node->type.is_integer() ? lossless_cast(ir::int32_type, node) : nullptr;
    if (!index)
        refuse(kind, where,
               fmt::format("{} is {}, a {}, which may not fit an int32.", what, to_string(node), to_string(node->type)),
               "Convert it with cast<int>().");
    const std::optional<int64_t> value = integer_value(index);
    return value ? make_constant(ir::int32_type, *value) : index;
}

Node optional_index(const Expr &expr, ErrorKind kind, const std::string &what, SourceLocation where) {
    return expr.defined() ? parameter_index(expr, kind, what, where) : nullptr;
}

std::string count_of(size_t count, const std::string &noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string stage_name(const Function &function, int stage) {
    return stage == 0 ? function.name : fmt::format("{}.update({})", function.name, stage - 1);
}

} // namespace heddle::lang
