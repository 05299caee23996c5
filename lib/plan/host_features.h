// Refuses, inside a GPU kernel or a vector, what only the host's scalar code can do: printing, tracing, calling the
// user's functions, memoizing, prefetching and starting threads.
#pragma once

#include "plan/plan.h"

namespace heddle::plan {

void check_host_features(Plan &plan);

/// The kernel's or vector's loop at or around `level`, or null.
const Level *enclosing_kernel_or_vector(const Level *level);

} // namespace heddle::plan
