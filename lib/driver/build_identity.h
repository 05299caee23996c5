// Tells one build of the compiler from another.
#pragma once

#include <string>

namespace heddle::driver {

/// The linker's hash of the binary that holds Heddle and its LLVM; empty if it was linked without --build-id.
const std::string &build_identity();

} // namespace heddle::driver
