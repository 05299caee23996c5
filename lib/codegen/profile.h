// Keeps the slot of runtime/profile.h up to date. Unless the module has meters, each of these only emits `body`.
#pragma once

#include "codegen/control.h"
#include "ir/module.h"

namespace heddle::codegen {

void declare_profile(Context &cx, const ir::Module &module);

/// The whole of a call, or of a task.
void with_profile_slot(Context &cx, bool is_call, Emit body);

void with_meters(Context &cx, const ir::Produce &produce, Emit body);

/// `iterate` emits the serial `loop`, which is known to run, around a body. A brief loop has two.
void iterate_with_meters(Context &cx, const ir::For &loop, llvm::function_ref<void(const ir::Stmt &)> iterate);

/// `body` waits for other threads. The root Func's clock runs on only if they are working for it.
void while_waiting(Context &cx, bool stops_clock, Emit body);

} // namespace heddle::codegen
