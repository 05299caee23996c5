#include "lang/reduction.h"

#include "lang/nodes.h"
#include "lang/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace heddle::lang {

namespace {

using ir::Op;

/// Null for an operation that is not associative.
Node identity_of(Op op, ir::Type type) {
    switch (op) {
    case Op::Add: return type.is_float() ? make_float(type, -0.0) : make_constant(type, 0); // -0 + +0 would be +0.
    case Op::Mul: return make_constant(type, 1);
    case Op::Min: return make_highest(type);
    case Op::Max: return make_lowest(type);
    case Op::And: return make_constant(type, -1);
    case Op::Or:
    case Op::Xor: return make_constant(type, 0);
    default: return nullptr;
    }
}

Op family_of(Op op) {
    return op == Op::Sub ? Op::Add : op;
}

Node negated(const Node &a) {
    if (a->type.is_float()) return make_node(Op::Neg, a->type, {a});
    return make_binary(Op::Sub, make_constant(a->type, 0), a);
}

class Matcher {
public:
    explicit Matcher(const Definition &update) : update_(update), size_(static_cast<int>(update.values.size())) {}

    std::optional<Reduction> match() {
        const auto reads = [&](const Node &node) { return reads_func(node); };
        if (reads(update_.predicate) || std::ranges::any_of(update_.coordinates, reads)) return std::nullopt;
        Reduction reduction{.commutative = true};
        for (int i = 0; i < size_; i++)
            if (!add_independent(i, reduction)) return match_keyed();
        return reduction;
    }

private:
    /// `select(new_value < f(x)[key], payload, f(x)[i])` in any of its spellings.
    struct Choice {
        int key;
        Node new_key, payload;
        bool is_min, last_wins;
        Node combined;
    };

    bool reads_func(const Node &root) {
        return reads_(root, [](const Node &node, const std::vector<bool> &operands) {
            return node->op == Op::CallSelf || std::ranges::count(operands, true) > 0;
        });
    }

    /// The element, if `node` reads the point that is being updated; otherwise -1.
    int own_element(const Node &node) const {
        const bool is_own = node->op == Op::CallSelf && std::ranges::equal(node->operands, update_.coordinates, equal);
        return is_own ? static_cast<int>(node->value) : -1;
    }

    /// Looks through the marks, and notes whether one was strict_float.
    Node unmarked(Node node) {
        for (; node->op == Op::Likely || node->op == Op::StrictFloat; node = node->operands[0])
            is_strict_ = is_strict_ || node->op == Op::StrictFloat;
        return node;
    }

    Node as_operand(const Node &node) const {
        return is_strict_ ? make_node(Op::StrictFloat, node->type, {node}) : node;
    }
    Node earlier(int i) const { return make_node(Op::Placeholder, update_.values[i]->type, {}, i); }
    Node later(int i) const { return make_node(Op::Placeholder, update_.values[i]->type, {}, size_ + i); }

    /// A chain of one operation with the element at one leaf, as in `(a + f(x)) - b`, perhaps under selects that
    /// otherwise leave the element as it is.
    bool add_independent(int i, Reduction &reduction) {
        const ir::Type type = update_.values[i]->type;
        if (type.code == ir::TypeCode::Handle) return false;
        Node node = unmarked(update_.values[i]), guard;
        while (node->op == Op::Select && !reads_func(node->operands[0])) {
            const bool true_keeps = own_element(unmarked(node->operands[1])) == i;
            if (!true_keeps && own_element(unmarked(node->operands[2])) != i) return false;
            guard = make_conjunction(guard, true_keeps ? make_not(node->operands[0]) : node->operands[0]);
            node = unmarked(node->operands[true_keeps ? 2 : 1]);
        }

        const Op op = node->op != Op::CallSelf ? family_of(node->op) : type.is_float() ? Op::Add : Op::Or;
        const Node identity = identity_of(op, type);
        if (!identity) return false;
        std::vector<std::pair<Op, Node>> terms; // Outermost first.
        bool is_on_left = true;
        for (; own_element(node) != i; node = unmarked(node->operands[is_on_left ? 0 : 1])) {
            if (family_of(node->op) != op) return false;
            is_on_left = reads_func(node->operands[0]);
            if (is_on_left == reads_func(node->operands[1]) || (node->op == Op::Sub && !is_on_left)) return false;
            terms.emplace_back(node->op, node->operands[is_on_left ? 1 : 0]);
        }

        Node operand;
        for (const auto &[term_op, term] : llvm::reverse(terms))
            operand = operand ? make_binary(term_op, operand, term) : term_op == Op::Sub ? negated(term) : term;
        if (!operand) operand = identity;
        reduction.operands.push_back(as_operand(guard ? make_select(guard, operand, identity) : operand));
        // The order decides which of a float min's operands survives a NaN.
        const bool is_swapped = !is_on_left && (op == Op::Min || op == Op::Max);
        reduction.combined.push_back(is_swapped ? make_binary(op, later(i), earlier(i))
                                                : make_binary(op, earlier(i), later(i)));
        reduction.identities.push_back(identity);
        return true;
    }

    std::optional<Choice> match_choice(int i) {
        const Node node = unmarked(update_.values[i]);
        if (node->op != Op::Select) return std::nullopt;
        bool true_keeps = own_element(unmarked(node->operands[1])) == i;
        const Node payload = node->operands[true_keeps ? 2 : 1];
        if (reads_func(payload) || own_element(unmarked(node->operands[true_keeps ? 1 : 2])) != i) return std::nullopt;

        Node test = unmarked(node->operands[0]);
        for (; test->op == Op::Not; test = unmarked(test->operands[0])) true_keeps = !true_keeps;
        if (test->op != Op::Lt && test->op != Op::Le) return std::nullopt;
        const bool old_is_left = reads_func(test->operands[0]);
        const int key = own_element(unmarked(test->operands[old_is_left ? 0 : 1]));
        const Node new_key = test->operands[old_is_left ? 1 : 0];
        if (key < 0 || reads_func(new_key)) return std::nullopt;

        const Node condition = old_is_left ? make_binary(test->op, earlier(key), later(key))
                                           : make_binary(test->op, later(key), earlier(key));
        return Choice{key,
                      new_key,
                      payload,
                      old_is_left == true_keeps,
                      (test->op == Op::Le) != true_keeps,
                      true_keeps ? make_select(condition, earlier(i), later(i))
                                 : make_select(condition, later(i), earlier(i))};
    }

    /// The key written as `min(f(x)[key], new_key)`, or with max. Gives how it combines, or null.
    Node match_extreme(const Choice &choice) {
        const Node node = unmarked(update_.values[choice.key]);
        if (node->op != (choice.is_min ? Op::Min : Op::Max)) return nullptr;
        const int old_side = reads_func(node->operands[0]) ? 0 : 1;
        if (own_element(unmarked(node->operands[old_side])) != choice.key ||
            !equal(node->operands[1 - old_side], choice.new_key))
            return nullptr;
        const Node old_key = earlier(choice.key), new_key = later(choice.key);
        return old_side == 0 ? make_binary(node->op, old_key, new_key) : make_binary(node->op, new_key, old_key);
    }

    std::optional<Reduction> match_keyed() {
        std::vector<std::optional<Choice>> choices;
        std::optional<Choice> leader; // Ties matter only to the other elements, so one of those leads if there is any.
        for (int i = 0; i < size_; i++) {
            const std::optional<Choice> &choice = choices.emplace_back(match_choice(i));
            if (choice && (!leader || choice->key != i)) leader = choice;
        }
        if (!leader) return std::nullopt;

        Reduction reduction{.key = leader->key, .last_wins = leader->last_wins};
        for (int i = 0; i < size_; i++) {
            const std::optional<Choice> &choice = choices[i];
            const bool is_key = i == leader->key;
            const ir::Type type = update_.values[i]->type;
            Node combined = !choice && is_key ? match_extreme(*leader) : nullptr;
            if (choice && choice->key == leader->key && choice->is_min == leader->is_min &&
                equal(choice->new_key, leader->new_key) &&
                (is_key ? equal(choice->payload, leader->new_key) : choice->last_wins == leader->last_wins))
                combined = choice->combined;
            if (!combined) return std::nullopt;

            reduction.operands.push_back(as_operand(choice ? choice->payload : leader->new_key));
            reduction.combined.push_back(combined);
            reduction.identities.push_back(is_key ? identity_of(leader->is_min ? Op::Min : Op::Max, type)
                                                  : make_constant(type, 0));
        }
        if (size_ == 1) { // Just a minimum or a maximum, spelled with select.
            reduction.commutative = true;
            reduction.key = -1;
            reduction.last_wins = false;
        }
        return reduction;
    }

    const Definition &update_;
    int size_;
    bool is_strict_ = false;
    Fold<bool> reads_;
};

} // namespace

std::optional<Reduction> match_reduction(const Definition &update) {
    if (!update.earlier_stores.empty()) return std::nullopt;
    return Matcher(update).match();
}

} // namespace heddle::lang
