// The statements that become a GPU's matrix instructions, and the waits for what runs asynchronously.
#pragma once

#include "codegen/context.h"
#include "ir/stmt.h"

namespace heddle::codegen {

void emit_matrix_product(Context &cx, const ir::MatrixProduct &product);
void emit_await(Context &cx, const ir::Await &await);

} // namespace heddle::codegen
