// Programs that are long or deep, whose cost to compile must grow no faster than they do.
#pragma once

#include "bench/results.h"

namespace apps {

/// The workloads' names, such as "compile:stages".
std::vector<std::string> large_programs();

/// Defines, compiles, runs and checks one. Its peak memory goes to standard error, so give it a process to itself.
Result measure_large_program(const std::string &name);

} // namespace apps
