// Readable text for lowered code. Large shared values are printed once, as numbered temporaries.
#pragma once

#include "ir/module.h"

namespace heddle::ir {

std::string to_string(Expr e);
std::string to_string(const Stmt &stmt);
std::string to_string(const Module &module);

} // namespace heddle::ir
