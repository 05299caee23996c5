// Has NVIDIA's assembler check PTX, where it is installed.
#pragma once

#include <string>

namespace heddle::test {

bool has_ptxas();

/// What ptxas says if it rejects `ptx`. Empty if it accepts it, or is not installed.
std::string ptxas_errors(const std::string &ptx);

} // namespace heddle::test
