#include "lang/parameter_data.h"

#include "lang/define.h"
#include "lang/walk.h"

namespace heddle::lang {

/// Owns parameters, or keeps alive the group that took them over. Constraints often mention one another's buffers in
/// a circle, which counted references alone would never free.
struct ParameterGroup {
    std::vector<std::unique_ptr<Parameter>> members;
    std::shared_ptr<ParameterGroup> merged_into;
};

std::shared_ptr<Parameter> make_parameter(ir::Type type, bool is_buffer, size_t dimensions, const std::string &name,
                                          SourceLocation where) {
    const auto group = std::make_shared<ParameterGroup>();
    Parameter &parameter = *group->members.emplace_back(std::make_unique<Parameter>());
    parameter.name = name.empty() ? fresh_name('p') : name;
    parameter.type = type;
    parameter.is_buffer = is_buffer;
    parameter.dimensions.resize(dimensions);
    parameter.where = where;
    parameter.group = group;
    return {group, &parameter};
}

namespace {

void merge_groups(const Parameter &a, const Parameter &b) {
    std::shared_ptr<ParameterGroup> large = a.group.lock(), small = b.group.lock();
    if (large == small) return;
    if (large->members.size() < small->members.size()) std::swap(large, small);
    for (auto &member : small->members) {
        member->group = large;
        large->members.push_back(std::move(member));
    }
    small->members.clear();
    small->merged_into = large;
}

} // namespace

Node held_by(const Parameter &owner, const Node &root) {
    return Rewrite()(root, [&](const Node &node) -> Node {
        if (!node->parameter) return node;
        merge_groups(owner, *node->parameter);
        auto mention = std::make_shared<ExprNode>(*node);
        mention->parameter = unowned(node->parameter);
        return mention;
    });
}

Expr released_by(const std::shared_ptr<Parameter> &owner, const Node &root) {
    return Handles::expr(Rewrite()(root, [&](const Node &node) -> Node {
        if (!node->parameter) return node;
        auto mention = std::make_shared<ExprNode>(*node);
        mention->parameter = {owner, node->parameter.get()};
        return mention;
    }));
}

Parameter &data_of(const heddle::Parameter &handle, SourceLocation where) {
    if (!handle.defined())
        refuse_definition(where, "An undefined ImageParam or Parameter is used.",
                          "Construct it with a type and dimensions.");
    return *Handles::parameter(handle);
}

Parameter &scalar_data_of(const heddle::Parameter &handle, SourceLocation where) {
    Parameter &parameter = data_of(handle, where);
    if (parameter.is_buffer)
        refuse_definition(where, fmt::format("{} is a buffer, and is used as a scalar.", parameter.name),
                          "Use a Param.");
    return parameter;
}

Parameter &buffer_data_of(const heddle::Parameter &handle, SourceLocation where) {
    Parameter &parameter = data_of(handle, where);
    if (!parameter.is_buffer)
        refuse_definition(where, fmt::format("{} is a scalar, and is used as a buffer.", parameter.name),
                          "Use an ImageParam.");
    return parameter;
}

Expr mention(ir::Op op, const heddle::Parameter &handle, ir::Type type, int dimension, SourceLocation where) {
    auto node = make_node(op, type, {}, dimension);
    node->parameter = Handles::parameter(handle);
    return Handles::expr(std::move(node), where);
}

} // namespace heddle::lang
