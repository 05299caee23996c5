// Checks the invariants that expr.h, stmt.h and module.h state, and throws an InternalError at the first broken one.
#pragma once

#include "ir/module.h"

namespace heddle::ir {

/// For a module that is ready for code generation: types, scopes, memory spaces, loop kinds, and that every thread
/// of a block reaches each barrier and shuffle.
void verify(const Module &module);

} // namespace heddle::ir
