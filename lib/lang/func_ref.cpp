// Calls of a Func, and the assignments that define it.
#include "lang/checks.h"
#include "lang/define.h"
#include "lang/walk.h"

#include <algorithm>
#include <charconv>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

/// How many of `_0`, `_1`, ... the values need.
size_t implicit_count(const std::vector<Node> &values) {
    size_t count = 0;
    Walk walk;
    for (const Node &value : values) {
        walk(value, [&](const Node &node) {
            if (node->op != Op::Var || !node->name.starts_with('_')) return;
            const char *end = node->name.data() + node->name.size();
            uint8_t number = 0;
            const auto [stop, error] = std::from_chars(node->name.data() + 1, end, number);
            if (error == std::errc() && stop == end) count = std::max<size_t>(count, number + 1);
        });
    }
    return count;
}

std::vector<Node> coordinates_of(const FuncRef &call) {
    const Function &function = *Handles::function(call);
    require_defined(function, "A call", ErrorKind::Definition, Handles::where(call));
    return call_coordinates(Handles::coordinates(call), function.variables.size(), function.name, Handles::where(call));
}

/// The left side of a definition. In the first one, `_` stands for the implicit Vars that the values use.
std::vector<Node> left_side(const FuncRef &target, const std::vector<Node> &values) {
    const Function &function = *Handles::function(target);
    if (!function.stages.empty()) return coordinates_of(target);
    std::vector<Node> given = checked_coordinates(Handles::coordinates(target), function.name, Handles::where(target));
    const bool has_placeholder = std::ranges::any_of(given, [](const Node &node) { return node->name == "_"; });
    if (!has_placeholder) return given;
    return expand_placeholder(given, given.size() - 1 + implicit_count(values), Handles::where(target));
}

std::vector<Node> right_side(const FuncRef &target, const Tuple &values) {
    std::vector<Node> nodes;
    for (const Expr &value : values.as_vector())
        nodes.push_back(
            defined_node(value, "The definition of " + Handles::function(target)->name, Handles::where(target)));
    return nodes;
}

std::vector<Node> elements_at(const std::shared_ptr<Function> &function, const std::vector<Node> &coordinates) {
    std::vector<Node> elements;
    elements.reserve(function->types.size());
    for (size_t i = 0; i < function->types.size(); i++)
        elements.push_back(make_call(function, coordinates, static_cast<int>(i)));
    return elements;
}

Stage define_stage(const FuncRef &target, std::vector<Node> coordinates, std::vector<Node> values) {
    const std::shared_ptr<Function> &function = Handles::function(target);
    define(*function, std::move(coordinates), std::move(values), Handles::where(target));
    return Handles::stage(function, static_cast<int>(function->stages.size()) - 1);
}

Node combined(Op op, const Node &old_value, const Node &value, SourceLocation where) {
    for (const Node &operand : {old_value, value}) numeric_node(Handles::expr(operand), "A compound assignment", where);
    const ir::Type type = promoted_type(old_value->type, value->type);
    return make_arithmetic(op, make_cast(type, old_value), make_cast(type, value));
}

/// The pure definition that a compound assignment implies. It keeps the Vars that stand alone among `coordinates`.
void define_start(Function &function, const std::vector<Node> &coordinates, const std::vector<Node> &values, Op op,
                  SourceLocation where) {
    std::vector<Node> variables, starts;
    for (const Node &coordinate : coordinates) {
        const bool is_new_var = coordinate->op == Op::Var && std::ranges::none_of(variables, [&](const Node &v) {
                                    return v->name == coordinate->name;
                                });
        variables.push_back(is_new_var ? coordinate : make_var(fresh_name('v')));
    }
    const bool is_declared = function.required_types.size() == values.size();
    starts.reserve(values.size());
    for (size_t i = 0; i < values.size(); i++)
        starts.push_back(make_constant(is_declared ? function.required_types[i] : values[i]->type,
                                       op == Op::Mul || op == Op::Div ? 1 : 0));
    define(function, std::move(variables), std::move(starts), where);
}

Stage update_with(const FuncRef &target, Op op, std::vector<Node> coordinates, const std::vector<Node> &values) {
    const std::shared_ptr<Function> &function = Handles::function(target);
    std::vector<Node> results = elements_at(function, coordinates);
    if (results.size() != values.size())
        refuse_definition(Handles::where(target),
                          fmt::format("{} has {}, but is updated with {}.", function->name,
                                      count_of(results.size(), "value"), values.size()),
                          "Give one value for each, or update one element, as in `f(x)[0] += e`.");
    for (size_t i = 0; i < results.size(); i++)
        results[i] = combined(op, results[i], values[i], Handles::where(target));
    return define_stage(target, std::move(coordinates), std::move(results));
}

Stage compound(const FuncRef &target, Op op, const Tuple &given) {
    Function &function = *Handles::function(target);
    const std::vector<Node> values = right_side(target, given), coordinates = left_side(target, values);
    if (!function.stages.empty()) return update_with(target, op, coordinates, values);

    const Function undefined = function;
    try {
        define_start(function, coordinates, values, op, Handles::where(target));
        return update_with(target, op, coordinates, values);
    } catch (...) {
        function = undefined;
        throw;
    }
}

/// Without `op`, the element becomes `given`.
Stage update_element(const FuncRef &target, int index, std::optional<Op> op, const Expr &given) {
    std::vector<Node> coordinates = coordinates_of(target),
                      values = elements_at(Handles::function(target), coordinates);
    const Node value = right_side(target, Tuple(given))[0];
    values[index] = op ? combined(*op, values[index], value, Handles::where(target)) : value;
    return define_stage(target, std::move(coordinates), std::move(values));
}

} // namespace

Tuple::Tuple(const FuncRef &call) {
    for (Node &element : elements_at(Handles::function(call), coordinates_of(call)))
        elements_.push_back(Handles::expr(std::move(element), Handles::where(call)));
}

// NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment): these are definitions.
Stage FuncRef::operator=(const Tuple &values) {
    const std::vector<Node> nodes = right_side(*this, values);
    return define_stage(*this, left_side(*this, nodes), nodes);
}

Stage FuncRef::operator=(const Expr &value) {
    return *this = Tuple(value);
}
Stage FuncRef::operator=(const FuncRef &call) {
    return *this = Tuple(call);
}
Stage FuncTupleElementRef::operator=(const Expr &value) {
    return update_element(call_, index_, std::nullopt, value);
}
// NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

#define HEDDLE_DEFINE_COMPOUND(name, op)                                                                               \
    Stage FuncRef::name(const Expr &value) {                                                                           \
        return compound(*this, Op::op, Tuple(value));                                                                  \
    }                                                                                                                  \
    Stage FuncRef::name(const Tuple &values) {                                                                         \
        return compound(*this, Op::op, values);                                                                        \
    }                                                                                                                  \
    Stage FuncRef::name(const FuncRef &call) {                                                                         \
        return compound(*this, Op::op, Tuple(call));                                                                   \
    }                                                                                                                  \
    Stage FuncTupleElementRef::name(const Expr &value) {                                                               \
        return update_element(call_, index_, Op::op, value);                                                           \
    }

HEDDLE_DEFINE_COMPOUND(operator+=, Add)
HEDDLE_DEFINE_COMPOUND(operator-=, Sub)
HEDDLE_DEFINE_COMPOUND(operator*=, Mul)
HEDDLE_DEFINE_COMPOUND(operator/=, Div)

#undef HEDDLE_DEFINE_COMPOUND

FuncRef::operator Expr() const {
    if (size() != 1)
        refuse_definition(where_, fmt::format("{} has {} values, but is used as one.", function_->name, size()),
                          "Choose one, as in `f(x)[0]`.");
    return Handles::expr(make_call(function_, coordinates_of(*this), 0), where_);
}

FuncTupleElementRef FuncRef::operator[](int index) const {
    if (index < 0 || static_cast<size_t>(index) >= size())
        refuse_definition(
            where_,
            fmt::format("{} has {}, so it has no element {}.", function_->name, count_of(size(), "value"), index),
            "Elements are numbered from 0.");
    return {*this, index};
}

size_t FuncRef::size() const {
    require_defined(*function_, "A call", ErrorKind::Definition, where_);
    return function_->types.size();
}

Type FuncRef::type() const {
    return Handles::func(function_).type(where_);
}

std::vector<Type> FuncRef::types() const {
    return Handles::func(function_).types(where_);
}

FuncTupleElementRef::operator Expr() const {
    return Handles::expr(make_call(Handles::function(call_), coordinates_of(call_), index_), Handles::where(call_));
}

} // namespace heddle
