// What an instrumented module needs to be linked with, besides libm.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace heddle::emulator {

/// Null if `name` is not the emulator's.
void *find_symbol(llvm::StringRef name);

} // namespace heddle::emulator
