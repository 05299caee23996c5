// A case as a C++ program that needs nothing but Heddle.
#pragma once

#include "fuzz/case.h"

namespace heddle::fuzz {

/// The program makes each run, and after the last fails unless `check`, a C++ condition, is empty or holds. Its
/// output buffers are `out0`, `out1`, ...
std::string to_program(const Case &c, const std::string &target, const std::string &check);

/// "uint8_t", "float".
std::string cpp_type(ir::Type type);

} // namespace heddle::fuzz
