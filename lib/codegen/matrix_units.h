// The statements that become a GPU's matrix instructions, and the waits for what runs asynchronously.
#pragma once

#include "codegen/control.h"
#include "ir/stmt.h"

namespace heddle::codegen {

/// Inline assembly stands only in `real`.
void on_hardware(Context &cx, Emit real, Emit emulated = nullptr);
/// As PTX takes it.
Value *shared_address(Context &cx, const ir::Buffer *tiles, Expr offset);

void emit_matrix_product(Context &cx, const ir::MatrixProduct &product);
void emit_await(Context &cx, const ir::Await &await);

} // namespace heddle::codegen
