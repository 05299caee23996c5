// Statements to instructions.
#pragma once

#include "codegen/context.h"
#include "ir/stmt.h"

namespace heddle::codegen {

/// May leave stores held back: see flush_stores().
void emit_statement(Context &cx, const ir::Stmt &stmt);

// The larger parts of emit_statement().
void emit_allocate(Context &cx, const ir::Allocate &allocate);
void emit_release(Context &cx, const ir::Release &release);
void emit_acquire(Context &cx, const ir::Acquire &acquire);
void emit_invoke(Context &cx, const ir::Invoke &invoke);
void emit_launch(Context &cx, const ir::Launch &launch);

/// The host module's heddle_rt_module, made on first use.
llvm::GlobalVariable *device_module_record(llvm::Module &host);

} // namespace heddle::codegen
