// Writes into each data-dependent coordinate what bounds it, so that bounds inference need believe nothing about
// data, and no access leaves its region even when it is computed from unwritten storage, a NaN, or a fused rounding.
//
//   before:  f(x) = in(x) / 64;  g(x) = table(f(x))
//   after:   g(x) = table(min(f(x), 3))
#pragma once

#include "plan/program.h"

namespace heddle::plan {

void secure_coordinates(Program &program);

} // namespace heddle::plan
