// Making a Func, and asking about its definitions.
#include "lang/checks.h"
#include "lang/define.h"
#include "lang/walk.h"

#include <algorithm>

namespace heddle {

using namespace lang;

namespace {

void require_one_value(const Function &function, size_t count, const char *what, SourceLocation where) {
    if (count != 1)
        refuse_definition(where,
                          fmt::format("{}.{}() needs one value, but the Func has {}.", function.name, what, count),
                          fmt::format("Call {}s().", what));
}

const Definition &update_of(const Function &function, int index, SourceLocation where) {
    const size_t updates = function.stages.empty() ? 0 : function.stages.size() - 1;
    if (index < 0 || static_cast<size_t>(index) >= updates)
        refuse(ErrorKind::Schedule, where,
               fmt::format("{} has {}, so there is no update({}).", function.name, count_of(updates, "update"), index),
               "Updates are numbered from 0, in the order of their definitions.");
    return function.stages[index + 1];
}

/// One side of an update, with calls of the Func by name, and a gather where it has several stores.
std::vector<Expr> as_written(const std::shared_ptr<Function> &function, const Definition &update,
                             std::vector<Node> PointStore::*side) {
    std::vector<PointStore> stores = update.earlier_stores;
    stores.push_back({update.coordinates, update.values});
    Rewrite rewrite;
    const auto by_name = [&](const Node &node) {
        return node->op == ir::Op::CallSelf ? make_call(function, node->operands, static_cast<int>(node->value)) : node;
    };
    std::vector<Expr> written;
    for (size_t i = 0; i < (stores[0].*side).size(); i++) {
        std::vector<Node> each;
        each.reserve(stores.size());
        for (const PointStore &store : stores) each.push_back(rewrite((store.*side)[i], by_name));
        const bool differ = std::ranges::any_of(each, [&](const Node &node) { return !equal(node, each[0]); });
        written.push_back(Handles::expr(differ ? make_node(ir::Op::Gather, each[0]->type, each) : each[0]));
    }
    return written;
}

Func anonymous(const std::vector<Var> &variables, const Expr &value) {
    Func func;
    func(variables, location_of(value)) = value;
    return func;
}

} // namespace

Func::Func() : function_(make_function("")) {}

Func::Func(const std::string &name) : function_(make_function(name)) {}

Func::Func(const Type &required_type, int required_dimensions, const std::string &name)
    : Func(std::vector<Type>{required_type}, required_dimensions, name) {}

Func::Func(const std::vector<Type> &required_types, int required_dimensions, const std::string &name) : Func(name) {
    for (const Type &type : required_types) function_->required_types.push_back(checked_type(type, {}));
    function_->required_dimensions = required_dimensions;
}

Func::Func(Expr value) : Func(lambda(std::move(value))) {}

FuncRef Func::operator()(std::vector<Expr> coordinates, Where where) const {
    where = location_of_call(coordinates, where);
    return {function_, std::move(coordinates), where};
}

FuncRef Func::operator()(const std::vector<Var> &coordinates, Where where) const {
    return {function_, {coordinates.begin(), coordinates.end()}, where};
}

const std::string &Func::name() const {
    return function_->name;
}

bool Func::defined() const {
    return !function_->stages.empty();
}

int Func::dimensions(Where where) const {
    if (function_->required_dimensions >= 0) return function_->required_dimensions;
    require_defined(*function_, "dimensions()", ErrorKind::Definition, where);
    return static_cast<int>(function_->variables.size());
}

int Func::outputs(Where where) const {
    return static_cast<int>(types(where).size());
}

Type Func::type(Where where) const {
    const std::vector<Type> all = types(where);
    require_one_value(*function_, all.size(), "type", where);
    return all[0];
}

std::vector<Type> Func::types(Where where) const {
    if (function_->required_types.empty())
        require_defined(*function_, "Asking for its type", ErrorKind::Definition, where);
    std::vector<Type> all;
    for (const ir::Type type : defined() ? function_->types : function_->required_types) all.push_back(to_public(type));
    return all;
}

std::vector<Var> Func::args() const {
    return {function_->variables.begin(), function_->variables.end()};
}

Expr Func::value(Where where) const {
    const Tuple all = values(where);
    require_one_value(*function_, all.size(), "value", where);
    return all[0];
}

Tuple Func::values(Where where) const {
    require_defined(*function_, "Asking for its value", ErrorKind::Definition, where);
    if (is_extern())
        refuse_definition(where, fmt::format("{} is an extern stage, so it has no expression for its value.", name()),
                          "Call it instead.");
    std::vector<Expr> all;
    for (const Node &node : function_->stages[0].values) all.push_back(Handles::expr(node));
    return Tuple(std::move(all), where);
}

int Func::num_update_definitions() const {
    return defined() ? static_cast<int>(function_->stages.size()) - 1 : 0;
}

std::vector<Expr> Func::update_args(int update_index, Where where) const {
    return as_written(function_, update_of(*function_, update_index, where), &PointStore::coordinates);
}

Expr Func::update_value(int update_index, Where where) const {
    const Tuple all = update_values(update_index, where);
    require_one_value(*function_, all.size(), "update_value", where);
    return all[0];
}

Tuple Func::update_values(int update_index, Where where) const {
    return Tuple(as_written(function_, update_of(*function_, update_index, where), &PointStore::values), where);
}

std::vector<RVar> Func::rvars(int update_index, Where where) const {
    const std::shared_ptr<Domain> &domain = update_of(*function_, update_index, where).domain;
    std::vector<RVar> all;
    for (size_t i = 0; domain && i < domain->variables.size(); i++)
        all.push_back(Handles::rvar(domain, static_cast<int>(i)));
    return all;
}

OutputImageParam Func::output_buffer(Where where) const {
    const std::vector<OutputImageParam> all = output_buffers(where);
    require_one_value(*function_, all.size(), "output_buffer", where);
    return all[0];
}

std::vector<OutputImageParam> Func::output_buffers(Where where) const {
    if (!function_->required_types.empty() && function_->required_dimensions >= 0) {
        make_output_buffers(*function_, function_->required_types, function_->required_dimensions, where);
    } else {
        require_defined(*function_, "Asking for its output buffer", ErrorKind::Definition, where);
    }
    std::vector<OutputImageParam> all;
    for (const auto &buffer : function_->output_buffers)
        all.push_back(Handles::parameter_handle<OutputImageParam>(buffer));
    return all;
}

Stage Func::update(int index, Where where) {
    update_of(*function_, index, where);
    return Handles::stage(function_, index + 1);
}

Func::operator Stage() const {
    return Handles::stage(function_, 0);
}

Func lambda(Expr value) {
    return anonymous({_}, value);
}
Func lambda(const Var &x, Expr value) {
    return anonymous({x}, value);
}
Func lambda(const Var &x, const Var &y, Expr value) {
    return anonymous({x, y}, value);
}
Func lambda(const Var &x, const Var &y, const Var &z, Expr value) {
    return anonymous({x, y, z}, value);
}
Func lambda(const Var &x, const Var &y, const Var &z, const Var &w, Expr value) {
    return anonymous({x, y, z, w}, value);
}
Func lambda(const Var &x, const Var &y, const Var &z, const Var &w, const Var &v, Expr value) {
    return anonymous({x, y, z, w, v}, value);
}

} // namespace heddle
