// Makes a failing case small.
#pragma once

#include "fuzz/case.h"

namespace heddle::fuzz {

/// Drops runs, directives, stages and terms, and reduces sizes, for as long as `still_fails` says so of the result.
Case shrink(Case c, const std::function<bool(const Case &)> &still_fails);

} // namespace heddle::fuzz
