// Var, RVar and RDom.
#include "lang/checks.h"
#include "lang/define.h"
#include "lang/walk.h"

#include <charconv>

namespace heddle {

using namespace lang;

namespace {

const DomainVariable &variable_of(const RVar &var, SourceLocation where) {
    if (!Handles::domain(var))
        refuse_definition(where,
                          var.name().empty()
                              ? "The RDom has no such dimension."
                              : fmt::format("The RVar {} belongs to no RDom, so it has no value.", var.name()),
                          "In an expression, use a dimension that an RDom has. Other RVars only name loops.");
    return Handles::domain(var)->variables[Handles::dimension(var)];
}

RVar only_variable(const RDom &domain, SourceLocation where) {
    if (domain.dimensions() != 1)
        refuse_definition(
            where, fmt::format("An RDom of {} is used as one variable.", count_of(domain.dimensions(), "dimension")),
            domain.defined() ? "Name one: r.x, r.y, or r[i]." : "Give the RDom its bounds first.");
    return domain[0];
}

Node domain_bound(const Expr &given, SourceLocation where) {
    const Node bound =
        make_cast(ir::int32_type, parameter_expression(given, ErrorKind::Definition, "A bound of an RDom", where));
    const std::optional<int64_t> value = integer_value(bound);
    return value ? make_constant(ir::int32_type, *value) : bound;
}

} // namespace

const Var _{"_"};
const Var _0{"_0"}, _1{"_1"}, _2{"_2"}, _3{"_3"}, _4{"_4"}, _5{"_5"}, _6{"_6"}, _7{"_7"}, _8{"_8"}, _9{"_9"};

Var::Var() : name_(fresh_name('v')) {}

int Var::implicit_index(const std::string &name) {
    if (!name.starts_with('_')) return -1;
    int index = -1;
    const char *end = name.data() + name.size();
    return std::from_chars(name.data() + 1, end, index).ptr == end && index >= 0 ? index : -1;
}

RVar::RVar() : name_(fresh_name('r')) {}

Expr RVar::min(SourceLocation where) const {
    return Handles::expr(variable_of(*this, where).min, where);
}

Expr RVar::extent(SourceLocation where) const {
    return Handles::expr(variable_of(*this, where).extent, where);
}

Expr::Expr(const Var &var, SourceLocation where) : node_(make_var(var.name())), where_(where) {}

Expr::Expr(const RVar &var, SourceLocation where) : where_(where) {
    variable_of(var, where);
    node_ = make_rvar(Handles::domain(var), Handles::dimension(var));
}

Expr::Expr(const RDom &one_dimensional, SourceLocation where) : Expr(only_variable(one_dimensional, where), where) {}

VarOrRVar::VarOrRVar(const RDom &one_dimensional, SourceLocation where)
    : VarOrRVar(only_variable(one_dimensional, where), where) {}

void RDom::initialize(const Region &region, const std::string &name, SourceLocation where) {
    if (region.empty())
        refuse_definition(where, "An RDom needs at least one dimension.", "Give it a min and an extent.");
    if (region.size() > HEDDLE_MAX_DIMENSIONS)
        refuse(ErrorKind::Resource, where,
               fmt::format("An RDom has {} dimensions; the limit is {}.", region.size(), HEDDLE_MAX_DIMENSIONS),
               "Combine some dimensions into one.");
    const std::string prefix = (name.empty() ? fresh_name('r') : name) + ".";
    auto domain = std::make_shared<Domain>();
    domain->where = either(where, location_of(region[0].min));
    for (const Range &range : region) {
        const size_t i = domain->variables.size();
        domain->variables.push_back({prefix + (i < 4 ? std::string(1, "xyzw"[i]) : std::to_string(i)),
                                     domain_bound(range.min, domain->where),
                                     domain_bound(range.extent, domain->where)});
    }
    domain->twin = std::make_shared<Domain>(*domain);
    domain_ = std::move(domain);

    RVar *const named[] = {&x, &y, &z, &w};
    for (int i = 0; i < std::min(dimensions(), 4); i++) *named[i] = (*this)[i];
}

int RDom::dimensions() const {
    return domain_ ? static_cast<int>(domain_->variables.size()) : 0;
}

RVar RDom::operator[](int dimension) const {
    if (dimension < 0 || dimension >= dimensions())
        refuse_definition(
            domain_ ? domain_->where : SourceLocation(),
            fmt::format("An RDom of {} has no dimension {}.", count_of(dimensions(), "dimension"), dimension),
            "Dimensions are numbered from 0.");
    return Handles::rvar(domain_, dimension);
}

RDom::operator RVar() const {
    return only_variable(*this, domain_ ? domain_->where : SourceLocation());
}

void RDom::where(Expr predicate) {
    const SourceLocation location = location_of(predicate);
    if (!domain_)
        refuse_definition(location, "where() is called on an undefined RDom.", "Give the RDom its bounds first.");
    if (domain_->is_used)
        refuse_definition(location, "where() is called on an RDom that an update has already used.",
                          "Call where() before the update, or make another RDom.");
    const Node &condition = bool_node(predicate, "where()", location);
    const Node detached = Rewrite()(condition, [&](const Node &node) {
        if (!node->domain) return node;
        if (twin_of(node->domain) != domain_->twin)
            refuse_definition(location, fmt::format("where() uses {}, which belongs to another RDom.", to_string(node)),
                              "Make one RDom with the dimensions of both.");
        return make_rvar(domain_->twin, static_cast<int>(node->value));
    });
    domain_->predicate = make_conjunction(domain_->predicate, detached);
}

} // namespace heddle
