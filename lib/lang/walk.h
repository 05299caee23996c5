// Walks over the user's expressions. They visit each distinct node once and do not recurse.
#pragma once

#include "lang/function.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

namespace heddle::lang {

/// Calls `visit(const Node &)` on every node under `root`, operands first and left to right, leaving out those for
/// which `is_done(const Node &)` holds. `visit` must make it hold. A null root has no nodes; a Call is not entered.
template <typename IsDone, typename Visit>
void post_order(const Node &root, IsDone &&is_done, Visit &&visit) {
    if (!root || is_done(root)) return;
    llvm::SmallVector<std::pair<const Node *, size_t>, 32> stack{{&root, 0}};
    while (!stack.empty()) {
        const Node &node = *stack.back().first;
        if (const size_t next = stack.back().second++; next < node->operands.size()) {
            if (!is_done(node->operands[next])) stack.emplace_back(&node->operands[next], 0);
        } else {
            stack.pop_back();
            visit(node);
        }
    }
}

/// Remembers what it has seen from one root to the next. The roots must outlive it.
class Walk {
public:
    template <typename Visit>
    void operator()(const Node &root, Visit &&visit) {
        post_order(
            root, [&](const Node &node) { return seen_.contains(node.get()); },
            [&](const Node &node) {
                seen_.insert(node.get());
                visit(node);
            });
    }

private:
    llvm::DenseSet<const ExprNode *> seen_;
};

template <typename Visit>
void for_each_node(const Node &root, Visit &&visit) {
    Walk()(root, visit);
}

/// Computes one T for each node. The roots must outlive it.
template <typename T>
class Fold {
public:
    /// `combine(const Node &, std::vector<T> operands)` gives a node's result. A null root gives T().
    template <typename Combine>
    T operator()(const Node &root, Combine &&combine) {
        post_order(
            root, [&](const Node &node) { return results_.contains(node.get()); },
            [&](const Node &node) {
                std::vector<T> operands;
                operands.reserve(node->operands.size());
                for (const Node &operand : node->operands) operands.push_back(results_.find(operand.get())->second);
                T result = combine(node, std::move(operands));
                results_.try_emplace(node.get(), std::move(result));
            });
        return results_.lookup(root.get());
    }

private:
    llvm::DenseMap<const ExprNode *, T> results_;
};

/// `node` itself if the operands are its own.
Node with_operands(const Node &node, std::vector<Node> operands);

/// Rebuilds expressions bottom up, keeping what they share. The roots must outlive it.
class Rewrite {
public:
    /// `replace(const Node &)` sees each node with its operands already rewritten, and gives it or another.
    template <typename Replace>
    Node operator()(const Node &root, Replace &&replace) {
        return fold_(root, [&](const Node &node, std::vector<Node> operands) -> Node {
            return replace(with_operands(node, std::move(operands)));
        });
    }

private:
    Fold<Node> fold_;
};

/// The first node, in post-order, for which `test` holds; or null.
template <typename Test>
Node find_node(const Node &root, Test &&test) {
    Node found;
    for_each_node(root, [&](const Node &node) {
        if (!found && test(node)) found = node;
    });
    return found;
}

/// Whether they are written the same, shared or not.
bool equal(const Node &a, const Node &b);

/// The coordinates and values of its stores, then any predicate.
std::vector<Node> expressions_of(const Definition &definition);

/// The distinct Funcs that `function` has a Call of, as written and in that order.
std::vector<std::shared_ptr<Function>> callees_of(const Function &function);

/// The outputs and all that they read, through any wrappers, producers first.
std::vector<const Function *> reachable_functions(const std::vector<const Function *> &outputs);

} // namespace heddle::lang
