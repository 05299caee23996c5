#include "lang/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::lang {

Node with_operands(const Node &node, std::vector<Node> operands) {
    if (operands == node->operands) return node;
    auto copy = std::make_shared<ExprNode>(*node);
    copy->operands = std::move(operands);
    return copy;
}

bool equal(const Node &a, const Node &b) {
    using Pair = std::pair<const ExprNode *, const ExprNode *>;
    llvm::SmallVector<Pair> pending{{a.get(), b.get()}};
    llvm::DenseSet<Pair> seen;
    while (!pending.empty()) {
        const auto [left, right] = pending.pop_back_val();
        if (left == right || !seen.insert({left, right}).second) continue;
        if (!left || !right || left->op != right->op || left->type != right->type || left->value != right->value ||
            left->name != right->name || left->function != right->function || left->parameter != right->parameter ||
            left->domain != right->domain || left->operands.size() != right->operands.size())
            return false;
        for (size_t i = 0; i < left->operands.size(); i++)
            pending.emplace_back(left->operands[i].get(), right->operands[i].get());
    }
    return true;
}

std::vector<Node> expressions_of(const Definition &definition) {
    std::vector<Node> all = definition.coordinates;
    all.insert(all.end(), definition.values.begin(), definition.values.end());
    for (const PointStore &store : definition.earlier_stores) {
        llvm::append_range(all, store.coordinates);
        llvm::append_range(all, store.values);
    }
    if (definition.predicate) all.push_back(definition.predicate);
    return all;
}

std::vector<std::shared_ptr<Function>> callees_of(const Function &function) {
    std::vector<std::shared_ptr<Function>> callees;
    llvm::DenseSet<const Function *> seen;
    Walk walk;
    for (const Definition &definition : function.stages) {
        for (const Node &root : expressions_of(definition)) {
            walk(root, [&](const Node &node) {
                if (node->function && seen.insert(node->function.get()).second) callees.push_back(node->function);
            });
        }
    }
    return callees;
}

std::vector<const Function *> reachable_functions(const std::vector<const Function *> &outputs) {
    struct Step {
        const Function *function;
        bool producers_are_done;
    };
    std::vector<Step> pending;
    for (const Function *output : llvm::reverse(outputs)) pending.push_back({output, false});

    std::vector<const Function *> order;
    llvm::DenseSet<const Function *> entered;
    while (!pending.empty()) {
        const Step step = pending.back();
        pending.pop_back();
        if (step.producers_are_done) {
            order.push_back(step.function);
        } else if (entered.insert(step.function).second) {
            pending.push_back({step.function, true});
            const auto callees = callees_of(*step.function);
            for (const auto &callee : llvm::reverse(callees))
                pending.push_back({resolve_call(*step.function, *callee), false});
        }
    }
    return order;
}

} // namespace heddle::lang
