#include "ir/walk.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

namespace heddle::ir {
namespace {

/// Calls `visit` on a reference to each expression of a statement's form, const or not.
template <typename Form, typename Visit>
void each_expression(Form &form, Visit visit) {
    using Plain = std::remove_const_t<Form>;
    auto all = [&](auto &list) {
        for (auto &e : list) visit(e);
    };
    if constexpr (std::is_same_v<Plain, For>) {
        visit(form.begin);
        visit(form.end);
    } else if constexpr (std::is_same_v<Plain, If>) {
        visit(form.condition);
    } else if constexpr (std::is_same_v<Plain, Let>) {
        visit(form.value);
    } else if constexpr (std::is_same_v<Plain, Store>) {
        for (auto &write : form.writes) {
            visit(write.offset);
            visit(write.value);
        }
    } else if constexpr (std::is_same_v<Plain, AtomicUpdate>) {
        visit(form.offset);
        visit(form.updated);
    } else if constexpr (std::is_same_v<Plain, Allocate>) {
        all(form.extents);
    } else if constexpr (std::is_same_v<Plain, Assert>) {
        visit(form.condition);
        all(form.values);
    } else if constexpr (std::is_same_v<Plain, Launch>) {
        all(form.blocks);
        all(form.threads);
        visit(form.shared_bytes);
    } else if constexpr (std::is_same_v<Plain, Produce>) {
        for (auto &tally : form.tallies) visit(tally.amount);
    } else if constexpr (std::is_same_v<Plain, Invoke>) {
        all(form.words);
        for (auto &reference : form.references) visit(reference.offset);
    } else if constexpr (std::is_same_v<Plain, Prefetch>) {
        visit(form.offset);
    } else if constexpr (std::is_same_v<Plain, Fork>) {
        visit(form.parent);
    } else if constexpr (std::is_same_v<Plain, MatrixProduct>) {
        all(form.left.offsets);
        all(form.right.offsets);
    } else if constexpr (std::is_same_v<Plain, BulkCopy>) {
        for (auto *e : {&form.column, &form.row, &form.to, &form.flag, &form.is_leader}) visit(*e);
    } else if constexpr (std::is_same_v<Plain, BulkSignal>) {
        for (auto *e : {&form.flag, &form.is_leader, &form.round}) visit(*e);
    }
}

template <typename Form, typename Visit>
void each_child(Form &form, Visit visit) {
    if constexpr (requires { form.body; }) {
        visit(form.body);
    } else if constexpr (requires { form.stmts; }) {
        for (auto &stmt : form.stmts) visit(stmt);
    } else if constexpr (requires { form.then_case; }) {
        visit(form.then_case);
        visit(form.else_case);
    } else if constexpr (requires { form.rest; }) {
        visit(form.rest);
    } else if constexpr (requires { form.producer; }) {
        visit(form.producer);
        visit(form.consumer);
    }
}

} // namespace

void post_order(llvm::ArrayRef<Expr> roots, llvm::function_ref<bool(Expr)> enter,
                llvm::function_ref<void(Expr)> visit) {
    llvm::SmallDenseSet<Expr, 32> seen;
    llvm::SmallVector<std::pair<Expr, size_t>, 32> path;
    auto descend = [&](Expr e) {
        if (enter(e) && seen.insert(e).second) path.emplace_back(e, 0);
    };
    for (Expr root : roots) {
        descend(root);
        while (!path.empty()) {
            auto [e, next] = path.back();
            if (next < e->operands.size()) {
                path.back().second++;
                descend(e[next]);
            } else {
                path.pop_back();
                visit(e);
            }
        }
    }
}

std::vector<Expr> find_all(llvm::ArrayRef<Expr> roots, Op op) {
    std::vector<Expr> found;
    post_order(
        roots, [](Expr e) { return e->varies_in_time; },
        [&](Expr e) {
            if (e.op() == op) found.push_back(e);
        });
    return found;
}

std::vector<Expr> expressions_of(const Stmt &stmt) {
    std::vector<Expr> found;
    auto add = [&](Expr e) {
        if (e) found.push_back(e);
    };
    if (stmt) std::visit([&](const auto &form) { each_expression(form, add); }, stmt->form);
    return found;
}

void for_each_child(const Stmt &stmt, llvm::function_ref<void(const Stmt &)> visit) {
    auto present = [&](const Stmt &child) {
        if (child) visit(child);
    };
    if (stmt) std::visit([&](const auto &form) { each_child(form, present); }, stmt->form);
}

void for_each_stmt(const Stmt &stmt, llvm::function_ref<void(const Stmt &)> visit) {
    if (!stmt) return;
    visit(stmt);
    for_each_child(stmt, [&](const Stmt &child) { for_each_stmt(child, visit); });
}

bool any_stmt(const Stmt &stmt, llvm::function_ref<bool(const Stmt &)> matches) {
    bool found = stmt && matches(stmt);
    for_each_child(stmt, [&](const Stmt &child) { found = found || any_stmt(child, matches); });
    return found;
}

void for_each_access(const Stmt &stmt, llvm::function_ref<void(const Buffer *, bool)> visit) {
    for (Expr load : find_all(expressions_of(stmt), Op::Load)) visit(load->buffer, false);
    if (const auto *store = as<Store>(stmt)) {
        for (const Write &write : store->writes) visit(write.buffer, true);
    } else if (const auto *update = as<AtomicUpdate>(stmt)) {
        visit(update->buffer, false);
        visit(update->buffer, true);
    } else if (const auto *invoke = as<Invoke>(stmt)) {
        for (const Reference &reference : invoke->references)
            if (reference.offset) visit(reference.buffer, reference.writes);
    } else if (const auto *prefetch = as<Prefetch>(stmt)) {
        visit(prefetch->buffer, false);
    }
}

std::vector<const Buffer *> buffers_written(const Stmt &stmt) {
    std::vector<const Buffer *> buffers;
    for_each_stmt(stmt, [&](const Stmt &part) {
        for_each_access(part, [&](const Buffer *buffer, bool writes) {
            if (writes && !llvm::is_contained(buffers, buffer)) buffers.push_back(buffer);
        });
    });
    return buffers;
}

bool works_on_device(const Stmt &stmt) {
    const auto *invoke = as<Invoke>(stmt);
    return invoke ? invoke->side == Side::Device : as<Launch>(stmt) != nullptr;
}

Stmt map_children(const Stmt &stmt, llvm::function_ref<Stmt(const Stmt &)> map) {
    if (!stmt) return stmt;
    StmtNode copy = *stmt;
    bool changed = false;
    auto update = [&](Stmt &child) {
        Stmt mapped = child ? map(child) : nullptr;
        changed |= mapped != child;
        child = std::move(mapped);
    };
    std::visit([&](auto &form) { each_child(form, update); }, copy.form);
    return changed ? make(std::move(copy)) : stmt;
}

Stmt map_own_expressions(const Stmt &stmt, llvm::function_ref<Expr(Expr)> map) {
    if (!stmt || as<Block>(stmt)) return stmt;
    StmtNode copy = *stmt;
    bool changed = false;
    auto update = [&](Expr &e) {
        Expr mapped = e ? map(e) : e;
        changed |= mapped != e;
        e = mapped;
    };
    std::visit([&](auto &form) { each_expression(form, update); }, copy.form);
    return changed ? make(std::move(copy)) : stmt;
}

Stmt map_expressions(const Stmt &stmt, llvm::function_ref<Expr(Expr)> map) {
    return map_own_expressions(map_children(stmt, [&](const Stmt &child) { return map_expressions(child, map); }), map);
}

} // namespace heddle::ir
