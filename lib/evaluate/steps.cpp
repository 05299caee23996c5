#include "evaluate/steps.h"

#include "lang/nodes.h"
#include "lang/random.h"
#include "lang/walk.h"
#include "support/diagnostics.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace heddle::reference {
namespace {

class Linearizer {
public:
    Linearizer(const lang::Function &function, int place, std::vector<Step> &list)
        : function_(function), place_(place), list_(list) {}

    bool has_undef = false;

    /// Appends what `root` needs and is not there yet, and gives its position.
    int append(const lang::Node &root) {
        const lang::Node expanded = expand_(root, [&](const lang::Node &node) {
            if (node->op == ir::Op::Print || node->op == ir::Op::MemoizeTag) return node->operands[0];
            has_undef |= node->op == ir::Op::Undef;
            return node->op == ir::Op::Random ? lang::expand_random(node, place_) : node;
        });
        const auto is_listed = [&](const lang::Node &node) { return positions_.contains(node.get()); };
        lang::post_order(expanded, is_listed, [&](const lang::Node &node) {
            positions_[node.get()] = static_cast<int>(list_.size());
            list_.push_back(step_for(node));
        });
        return positions_.at(expanded.get());
    }

    /// Each term of a conjunction guards the later ones, as successive calls of RDom::where do.
    void append_guards(const lang::Node &predicate) {
        std::vector<lang::Node> pending{predicate};
        while (!pending.empty()) {
            const lang::Node term = std::move(pending.back());
            pending.pop_back();
            if (term->op == ir::Op::And && split_.insert(term.get()).second) {
                pending.insert(pending.end(), term->operands.rbegin(), term->operands.rend());
            } else if (term->op != ir::Op::And) {
                // A step of its own, because the term may already stand among those that run only once.
                const int position = append(term);
                const auto guard = std::make_shared<lang::ExprNode>(lang::ExprNode{ir::Op::Likely, ir::bool_type});
                list_.push_back({.node = guard, .operands = {position}, .is_guard = true});
            }
        }
    }

private:
    Step step_for(const lang::Node &node) const {
        Step step{node};
        for (const lang::Node &operand : node->operands) step.operands.push_back(positions_.at(operand.get()));
        if (node->op == ir::Op::Var) {
            const auto found = std::ranges::find(function_.variables, node->name);
            invariant(found != function_.variables.end(), "a definition uses a Var that its Func lacks");
            step.dimension = static_cast<int>(found - function_.variables.begin());
        }
        return step;
    }

    const lang::Function &function_;
    int place_;
    std::vector<Step> &list_;
    lang::Rewrite expand_;
    std::unordered_map<const lang::ExprNode *, int> positions_;
    std::unordered_set<const lang::ExprNode *> split_;
};

} // namespace

Steps linearize(const lang::Function &function, const lang::Definition &definition, int place) {
    Steps steps;
    Linearizer linearizer(function, place, steps.list);
    if (definition.domain) {
        for (const lang::DomainVariable &variable : definition.domain->variables) {
            steps.domain.push_back({linearizer.append(variable.min), linearizer.append(variable.extent)});
        }
    }
    steps.body = steps.list.size();
    if (definition.predicate) linearizer.append_guards(definition.predicate);
    for (size_t d = 0; d < definition.coordinates.size(); d++) {
        const lang::Node &coordinate = definition.coordinates[d];
        steps.is_pure.push_back(coordinate->op == ir::Op::Var && coordinate->name == function.variables[d]);
    }
    std::vector<lang::PointStore> stores = definition.earlier_stores;
    stores.push_back({definition.coordinates, definition.values});
    for (const lang::PointStore &written : stores) {
        Steps::Store &store = steps.stores.emplace_back();
        for (const lang::Node &coordinate : written.coordinates)
            store.coordinates.push_back(linearizer.append(coordinate));
        for (const lang::Node &value : written.values) store.values.push_back(linearizer.append(value));
        if (!linearizer.has_undef || written.values.size() == 1 || &definition == function.stages.data()) continue;
        for (size_t i = 0; i < written.values.size(); i++) {
            store.old_values.push_back(static_cast<int>(steps.list.size()));
            steps.list.push_back(
                {lang::make_node(ir::Op::CallSelf, written.values[i]->type, {}, static_cast<int64_t>(i)),
                 store.coordinates});
        }
    }
    return steps;
}

} // namespace heddle::reference
