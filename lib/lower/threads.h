// The statements of async Funcs (plan/async.h): their threads, and the waits between those.
#pragma once

#include "lower/statements.h"

namespace heddle::lower {

/// `body`, which starts by computing `cluster` at `level` or with none is the level's own, after the waits and inside
/// the forks that must come before it.
ir::Stmt with_threads(StatementBuilder &builder, const plan::Level &level, llvm::ArrayRef<plan::Instance *> cluster,
                      ir::Stmt body);

/// Tells the async Funcs computed at `level` that `thread` has finished with the iteration before.
ir::Stmt announce_iteration(const plan::Level &level, const plan::Instance *thread);

/// Whether the Instance is computed by a thread that has its own copy of `level`.
bool belongs_to_another_thread(const plan::Instance &instance, const plan::Level &level);

/// Gives each Fork the one around it as its parent.
ir::Stmt link_forks(const plan::Plan &plan, const ir::Stmt &stmt);

} // namespace heddle::lower
