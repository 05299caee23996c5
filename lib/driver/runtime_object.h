// The runtime's machine code, which the build puts inside this library so that it can be given to the user's.
#pragma once

#include "driver/object_files.h"

#include <heddle/target.h>

namespace heddle::driver {

/// All of it as one object with weak symbols, so a program takes exactly one copy. Refuses an architecture for which
/// the build had no C compiler.
ObjectFile runtime_object(const Target &target, SourceLocation where);

/// Whether the runtime defines it, or takes it from the C library.
bool runtime_uses_symbol(const std::string &name);

} // namespace heddle::driver
