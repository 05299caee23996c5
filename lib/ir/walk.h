// Traversals that change no expression. Those over expressions visit each node once and survive any depth.
#pragma once

#include "ir/stmt.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace heddle::ir {

/// Calls `visit` on the nodes under `roots`, operands first. Skips a node, and what only it leads to, unless `enter`.
void post_order(llvm::ArrayRef<Expr> roots, llvm::function_ref<bool(Expr)> enter, llvm::function_ref<void(Expr)> visit);

/// The distinct nodes of an op that varies in time, under `roots`, inner ones first.
std::vector<Expr> find_all(llvm::ArrayRef<Expr> roots, Op op);

/// The expressions of `stmt` itself, not of its children.
std::vector<Expr> expressions_of(const Stmt &stmt);

void for_each_child(const Stmt &stmt, llvm::function_ref<void(const Stmt &)> visit);

/// Calls `visit` on `stmt` and everything in it, parents first.
void for_each_stmt(const Stmt &stmt, llvm::function_ref<void(const Stmt &)> visit);

bool any_stmt(const Stmt &stmt, llvm::function_ref<bool(const Stmt &)> matches);

template <typename Form>
bool contains(const Stmt &stmt) {
    return any_stmt(stmt, [](const Stmt &s) { return as<Form>(s) != nullptr; });
}

/// Calls `visit(buffer, writes)` for each access by `stmt` itself.
void for_each_access(const Stmt &stmt, llvm::function_ref<void(const Buffer *, bool)> visit);

/// Each once, of `stmt` and everything in it.
std::vector<const Buffer *> buffers_written(const Stmt &stmt);

/// Whether `stmt` itself is a Launch, or hands device memory to a routine.
bool works_on_device(const Stmt &stmt);

/// `stmt` with its children replaced.
Stmt map_children(const Stmt &stmt, llvm::function_ref<Stmt(const Stmt &)> map);

/// `stmt` with its own expressions replaced.
Stmt map_own_expressions(const Stmt &stmt, llvm::function_ref<Expr(Expr)> map);

/// `stmt` with every expression in it replaced.
Stmt map_expressions(const Stmt &stmt, llvm::function_ref<Expr(Expr)> map);

} // namespace heddle::ir
