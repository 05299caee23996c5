#include "ir/stmt.h"

namespace heddle::ir {
namespace {

Stmt keep(StmtNode &node) {
    return std::make_shared<const StmtNode>(std::move(node));
}

} // namespace

Stmt make(StmtNode node) {
    if (auto *sequence = std::get_if<Block>(&node.form)) {
        std::vector<Stmt> flat;
        for (Stmt &stmt : sequence->stmts) {
            if (const auto *inner = as<Block>(stmt))
                flat.insert(flat.end(), inner->stmts.begin(), inner->stmts.end());
            else if (stmt)
                flat.push_back(std::move(stmt));
        }
        if (flat.size() <= 1) return flat.empty() ? nullptr : flat[0];
        sequence->stmts = std::move(flat);
    } else if (const auto *branch = std::get_if<If>(&node.form)) {
        if (is_const(branch->condition)) return is_true(branch->condition) ? branch->then_case : branch->else_case;
        if (!branch->then_case && !branch->else_case) return nullptr;
    } else if (const auto *loop = std::get_if<For>(&node.form)) {
        if (loop->end->range.max <= loop->begin->range.min || loop->begin == loop->end) return nullptr;
    } else if (const auto *store = std::get_if<Store>(&node.form)) {
        if (store->writes.empty()) return nullptr;
    } else if (const auto *check = std::get_if<Assert>(&node.form)) {
        if (is_true(check->condition)) return nullptr;
    }
    bool lacks_body = std::visit(
        [](const auto &form) {
            if constexpr (requires { form.body; }) return !form.body;
            return false;
        },
        node.form);
    return lacks_body ? nullptr : keep(node);
}

} // namespace heddle::ir
