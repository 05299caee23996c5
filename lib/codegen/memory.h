// Loads, stores and atomic updates. No access touches an address outside the span of the elements that it names.
#pragma once

#include "codegen/context.h"
#include "ir/stmt.h"

namespace heddle::codegen {

Value *compute_load(Context &cx, Expr e);
void emit_store(Context &cx, const ir::Store &store);
void emit_atomic_update(Context &cx, const ir::AtomicUpdate &update);

/// Emits the stores held back for buffers that may overlap `buffer`, or for all. Needed before control flow.
void flush_stores(Context &cx, const ir::Buffer *buffer = nullptr);

} // namespace heddle::codegen
