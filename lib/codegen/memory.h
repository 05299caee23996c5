// Loads, stores and atomic updates. No access touches an address outside the span of the elements that it, or an
// overlapping load in the same block, names.
#pragma once

#include "codegen/context.h"
#include "ir/stmt.h"

namespace heddle::codegen {

Value *compute_load(Context &cx, Expr e);
/// If `even` and `odd` are unmasked loads that between them read one dense run, in turn, that run. Otherwise null.
Value *load_pairs(Context &cx, Expr even, Expr odd);
void emit_store(Context &cx, const ir::Store &store);
void emit_atomic_update(Context &cx, const ir::AtomicUpdate &update);

/// Emits the stores held back for buffers that may overlap `buffer`, or for all. Needed before control flow.
void flush_stores(Context &cx, const ir::Buffer *buffer = nullptr);

} // namespace heddle::codegen
