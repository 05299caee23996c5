#include "lang/define.h"

#include "lang/checks.h"
#include "lang/gather.h"
#include "lang/revision.h"
#include "lang/walk.h"

#include <algorithm>

namespace heddle::lang {

using ir::Op;

namespace {

std::string type_list(const std::vector<ir::Type> &types) {
    std::vector<std::string> names;
    names.reserve(types.size());
    for (const ir::Type type : types) names.push_back(to_string(type));
    return types.size() == 1 ? names[0] : "{" + join(names) + "}";
}

std::vector<ir::Type> types_of(const std::vector<Node> &values) {
    std::vector<ir::Type> types;
    types.reserve(values.size());
    for (const Node &value : values) types.push_back(value->type);
    return types;
}

/// Turns what the user wrote into what a Definition holds: calls of the Func itself become CallSelf, RVars refer to
/// their domain's twin, and each Random node gets its number and the point's coordinates.
class Completion {
public:
    Completion(Function &function, std::vector<Node> point)
        : function_(function), point_(std::move(point)), random_calls_(function.random_calls) {}

    Node operator()(const Node &root) {
        return rewrite_(root, [&](const Node &node) { return complete(node); });
    }

    /// Records, once the definition has been accepted, what it uses.
    void commit() {
        function_.random_calls = random_calls_;
        for (Function *callee : callees_) {
            callee->frozen = true;
            function_.written_callees.push_back(callee);
        }
    }

private:
    Node complete(const Node &node) {
        if (node->op == Op::RVar) return make_rvar(twin_of(node->domain), static_cast<int>(node->value));
        if (node->op == Op::Random) {
            std::vector<Node> operands{node->operands[0]};
            operands.insert(operands.end(), point_.begin(), point_.end());
            return make_node(Op::Random, node->type, std::move(operands), ++random_calls_);
        }
        if (node->function.get() == &function_) {
            std::vector<Node> coordinates = node->operands;
            disguise_impure_vars(function_, coordinates);
            return make_node(Op::CallSelf, node->type, std::move(coordinates), node->value);
        }
        if (node->function) callees_.push_back(node->function.get());
        return node;
    }

    Function &function_;
    std::vector<Node> point_;
    int random_calls_;
    std::vector<Function *> callees_;
    Rewrite rewrite_;
};

std::vector<std::string> pure_variables(const Function &function, const std::vector<Node> &coordinates,
                                        SourceLocation where) {
    if (coordinates.size() > HEDDLE_MAX_DIMENSIONS)
        refuse(ErrorKind::Resource, where,
               fmt::format("{} has {} dimensions; the limit is {}.", function.name, coordinates.size(),
                           HEDDLE_MAX_DIMENSIONS),
               "Combine some dimensions into one.");
    std::vector<std::string> variables;
    for (const Node &coordinate : coordinates) {
        if (coordinate->op != Op::Var)
            refuse_definition(where,
                              fmt::format("The first definition of {} must be over Vars, but coordinate {} is {}.",
                                          function.name, variables.size(), to_string(coordinate)),
                              "Define it everywhere first, as in `f(x) = 0`; this definition is then an update.");
        if (std::ranges::count(variables, coordinate->name) != 0)
            refuse_definition(
                where,
                fmt::format("The definition of {} has the Var {} twice on its left.", function.name, coordinate->name),
                "Use a different Var for each dimension.");
        if (coordinate->name == Var::outermost().name())
            refuse_definition(where,
                              fmt::format("The definition of {} has Var::outermost() on its left.", function.name),
                              "That Var only names a loop; use another.");
        variables.push_back(coordinate->name);
    }
    return variables;
}

void check_declaration(const Function &function, size_t dimensions, const std::vector<ir::Type> &types,
                       SourceLocation where) {
    if (!function.required_types.empty() && types != function.required_types)
        refuse_definition(where,
                          fmt::format("{} was declared as {}, but is defined as {}.", function.name,
                                      type_list(function.required_types), type_list(types)),
                          "Cast the value to the declared type.");
    if (function.required_dimensions >= 0 && dimensions != static_cast<size_t>(function.required_dimensions))
        refuse_definition(where,
                          fmt::format("{} was declared with {}, but is defined with {}.", function.name,
                                      count_of(function.required_dimensions, "dimension"), dimensions),
                          "Make the two agree.");
}

void define_pure(Function &function, const std::vector<Node> &coordinates, const std::vector<Node> &values,
                 SourceLocation where) {
    std::vector<std::string> variables = pure_variables(function, coordinates, where);
    check_declaration(function, variables.size(), types_of(values), where);

    Completion complete(function, coordinates);
    std::vector<Node> completed;
    completed.reserve(values.size());
    for (const Node &value : values) completed.push_back(complete(value));

    Walk walk;
    for (const Node &value : completed) {
        walk(value, [&](const Node &node) {
            if (node->op == Op::Var && std::ranges::count(variables, node->name) == 0)
                refuse_definition(where,
                                  fmt::format("The definition of {} uses the Var {}, which is not on its left: ({}).",
                                              function.name, node->name, join(variables)),
                                  "Add it as a dimension, or use one of those.");
            if (node->op == Op::Gather)
                refuse_definition(where,
                                  fmt::format("The first definition of {} uses scatter() or gather().", function.name),
                                  "Use them in an update.");
            if (node->op == Op::RVar)
                refuse_definition(
                    where, fmt::format("The first definition of {} uses the RVar {}.", function.name, to_string(node)),
                    "Reduce over it with sum() or the like, or use it in an update such as `+=`.");
        });
    }
    complete.commit();
    add_pure_stage(function, std::move(variables), std::move(completed), where);
}

/// The RDom that the update mentions, or `given`.
std::shared_ptr<Domain> find_domain(const Definition &written, std::shared_ptr<Domain> given, const std::string &name) {
    Walk walk;
    for (const Node &root : expressions_of(written)) {
        walk(root, [&](const Node &node) {
            if (!node->domain) return;
            if (given && twin_of(given) != twin_of(node->domain))
                refuse_definition(written.where,
                                  fmt::format("{} uses two RDoms, those of {} and of {}.", name,
                                              given->variables[0].name, to_string(node)),
                                  "Make one RDom with the dimensions of both.");
            if (!given || node->domain->twin) given = node->domain;
        });
    }
    return given;
}

/// Each pure Var must be independent of the others' points, so that its loop can go anywhere.
void check_pure_vars(const Function &function, const Definition &update, const std::string &name) {
    const auto check = [&](const Node &node) {
        if (node->op == Op::Var) {
            const size_t position = std::ranges::find(function.variables, node->name) - function.variables.begin();
            if (position == function.variables.size() || !is_pure(function, update.coordinates, position))
                refuse_definition(update.where,
                                  fmt::format("{} uses the Var {}, which does not stand alone on its left where the "
                                              "first definition, {}({}), has it.",
                                              name, node->name, function.name, join(function.variables)),
                                  "Put it there, or use an RDom to run over it.");
        }
        if (node->op != Op::CallSelf) return;
        for (size_t i = 0; i < node->operands.size(); i++) {
            if (is_pure(function, update.coordinates, i) && !is_pure(function, node->operands, i))
                refuse_definition(update.where,
                                  fmt::format("{} reads {} at {} in dimension {}, where it stores at the pure Var {}.",
                                              name, function.name, to_string(node->operands[i]), i,
                                              function.variables[i]),
                                  "To read other points of the Func, run over that dimension with an RDom.");
        }
    };
    Walk walk;
    for (const Node &root : expressions_of(update)) walk(root, check);
}

void define_update(Function &function, const Definition &written, std::shared_ptr<Domain> domain) {
    const std::string name = stage_name(function, static_cast<int>(function.stages.size()));
    if (function.extern_side)
        refuse_definition(written.where, fmt::format("{} is an extern stage, so it takes no update.", function.name),
                          "Define a new Func as a copy of it, and update that.");
    if (function.frozen)
        refuse_definition(written.where,
                          fmt::format("{} cannot take another definition, because it has already been compiled, "
                                      "wrapped, or used in the definition of another Func.",
                                      function.name),
                          "Move this update before that, or make it on a new Func that starts as a copy.");
    if (types_of(written.values) != function.types)
        refuse_definition(written.where,
                          fmt::format("{} gives {}, but the first definition gave {}.", name,
                                      type_list(types_of(written.values)), type_list(function.types)),
                          "Cast the value, or give the first definition that type.");
    domain = find_domain(written, std::move(domain), name);

    Definition update;
    update.where = written.where;
    std::vector<Node> point;
    for (size_t i = 0; i < written.coordinates.size(); i++)
        if (is_pure(function, written.coordinates, i)) point.push_back(written.coordinates[i]);
    if (domain) {
        update.domain = twin_of(domain);
        for (size_t i = 0; i < domain->variables.size(); i++)
            point.push_back(make_rvar(update.domain, static_cast<int>(i)));
    }

    Completion complete(function, std::move(point));
    for (const Node &coordinate : written.coordinates) update.coordinates.push_back(complete(coordinate));
    for (const Node &value : written.values) update.values.push_back(complete(value));
    if (domain) update.predicate = complete(domain->predicate);
    disguise_impure_vars(function, update.coordinates);
    check_pure_vars(function, update, name);
    expand_gathers(function, update, name);

    complete.commit();
    if (domain) domain->is_used = true;
    update.schedule = default_schedule(function, update);
    function.stages.push_back(std::move(update));
    function.revision = next_revision();
}

} // namespace

std::shared_ptr<Function> make_function(const std::string &name) {
    auto function = std::make_shared<Function>();
    function->name = name.empty() ? fresh_name('f') : unique_name(name);
    return function;
}

void define(Function &function, std::vector<Node> coordinates, std::vector<Node> values, SourceLocation where,
            std::shared_ptr<Domain> domain) {
    if (function.stages.empty()) return define_pure(function, coordinates, values, where);
    define_update(function, {.coordinates = std::move(coordinates), .values = std::move(values), .where = where},
                  std::move(domain));
}

void make_output_buffers(Function &function, const std::vector<ir::Type> &types, size_t dimensions,
                         SourceLocation where) {
    for (size_t i = function.output_buffers.size(); i < types.size(); i++) {
        const std::string name = types.size() == 1 ? function.name : fmt::format("{}.{}", function.name, i);
        function.output_buffers.push_back(make_parameter(types[i], true, dimensions, name, where));
        function.output_buffers.back()->is_output = true;
    }
}

void add_pure_stage(Function &function, std::vector<std::string> variables, std::vector<Node> values,
                    SourceLocation where) {
    const size_t dimensions = variables.size();
    function.variables = std::move(variables);
    function.types = types_of(values);
    function.where = where;
    function.schedule.dimensions.resize(dimensions);
    function.estimates.resize(dimensions);
    make_output_buffers(function, function.types, dimensions, where);

    Definition stage{.values = std::move(values), .where = where};
    for (const std::string &variable : function.variables) stage.coordinates.push_back(make_var(variable));
    stage.schedule = default_schedule(function, stage);
    function.stages.push_back(std::move(stage));
    function.revision = next_revision();
}

StageSchedule default_schedule(const Function &function, const Definition &stage) {
    using Origin = LoopVariable::Origin;
    StageSchedule schedule;
    const auto add = [&](const std::string &name, Origin origin, size_t position) {
        schedule.loops.push_back({.variable = static_cast<int>(schedule.variables.size()), .where = stage.where});
        schedule.variables.push_back({name, origin, static_cast<int>(position), origin == Origin::Reduction});
    };
    if (stage.domain)
        for (size_t i = 0; i < stage.domain->variables.size(); i++)
            add(stage.domain->variables[i].name, Origin::Reduction, i);
    for (size_t i = 0; i < stage.coordinates.size(); i++)
        if (is_pure(function, stage.coordinates, i)) add(function.variables[i], Origin::Pure, i);
    add(Var::outermost().name(), Origin::Outermost, 0);
    return schedule;
}

bool is_pure(const Function &function, const std::vector<Node> &coordinates, size_t position) {
    return coordinates[position]->op == Op::Var && coordinates[position]->name == function.variables[position];
}

void disguise_impure_vars(const Function &function, std::vector<Node> &coordinates) {
    for (size_t i = 0; i < coordinates.size(); i++)
        if (coordinates[i]->op == Op::Var && !is_pure(function, coordinates, i))
            coordinates[i] = make_binary(Op::Add, coordinates[i], make_constant(ir::int32_type, 0));
}

void require_defined(const Function &function, const std::string &what, ErrorKind kind, SourceLocation where) {
    if (function.stages.empty())
        refuse(kind, where, fmt::format("{} needs {} to be defined, and it is not yet.", what, function.name),
               fmt::format("Define it first, as in `{}(x) = ...`.", function.name));
}

} // namespace heddle::lang
