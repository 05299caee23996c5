#include "lang/gather.h"

#include "lang/checks.h"
#include "lang/define.h"
#include "lang/walk.h"

#include <heddle/effects.h>

namespace heddle::lang {

using ir::Op;

namespace {

bool is_gather(const Node &node) {
    return node->op == Op::Gather;
}

/// 0 if the update has none.
size_t gather_size(const Definition &update, const std::string &name) {
    size_t size = 0;
    Walk walk;
    for (const Node &root : expressions_of(update)) {
        walk(root, [&](const Node &node) {
            if (!is_gather(node)) return;
            if (size != 0 && size != node->operands.size())
                refuse_definition(update.where,
                                  fmt::format("{} has a scatter() or gather() of {}, and another of {}.", name,
                                              count_of(size, "value"), node->operands.size()),
                                  "Give them all the same number.");
            size = node->operands.size();
        });
    }
    return size;
}

Expr gathered(const std::vector<Expr> &values, const std::string &what) {
    if (values.empty()) refuse_definition({}, what + " is given no values.", "Give it at least one.");
    const SourceLocation where = location_of(values[0]);
    std::vector<Node> nodes;
    for (const Expr &value : values) {
        nodes.push_back(defined_node(value, what, where));
        if (nodes.back()->type != nodes[0]->type)
            refuse_definition(where,
                              fmt::format("{} is given a {} and a {}.", what, to_string(nodes[0]->type),
                                          to_string(nodes.back()->type)),
                              "Cast its values to one type.");
        if (find_node(nodes.back(), is_gather))
            refuse_definition(where, what + " has another scatter() or gather() inside it.",
                              "List all of the values in one.");
    }
    const ir::Type type = nodes[0]->type;
    return Handles::expr(make_node(Op::Gather, type, std::move(nodes)), where);
}

} // namespace

void expand_gathers(const Function &function, Definition &update, const std::string &name) {
    if (find_node(update.predicate, is_gather))
        refuse_definition(update.where, fmt::format("The RDom of {} has a gather() in where().", name),
                          "Use it only in the coordinates and values.");
    std::vector<PointStore> stores(gather_size(update, name));
    if (stores.empty()) return;
    for (size_t i = 0; i < stores.size(); i++) {
        Rewrite rewrite;
        const auto pick = [&](const Node &node) {
            if (node->op != Op::CallSelf) return is_gather(node) ? node->operands[i] : node;
            std::vector<Node> coordinates = node->operands;
            disguise_impure_vars(function, coordinates);
            return with_operands(node, std::move(coordinates));
        };
        for (const Node &coordinate : update.coordinates) stores[i].coordinates.push_back(rewrite(coordinate, pick));
        for (const Node &value : update.values) stores[i].values.push_back(rewrite(value, pick));
        disguise_impure_vars(function, stores[i].coordinates);
    }
    update.coordinates = std::move(stores.back().coordinates);
    update.values = std::move(stores.back().values);
    stores.pop_back();
    update.earlier_stores = std::move(stores);
}

} // namespace heddle::lang

namespace heddle {

Expr scatter(const std::vector<Expr> &values) {
    return lang::gathered(values, "scatter()");
}

Expr gather(const std::vector<Expr> &values) {
    return lang::gathered(values, "gather()");
}

} // namespace heddle
