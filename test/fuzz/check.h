// Runs one case in this process, and compares it with the reference evaluator.
#pragma once

#include "fuzz/case.h"
#include "fuzz/outcome.h"

namespace heddle::fuzz {

Outcome check(const Case &c, const std::string &target);

} // namespace heddle::fuzz
