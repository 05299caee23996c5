// Spreads the making and checking of large arrays over the host's cores.
#pragma once

#include <cstddef>
#include <functional>

namespace apps {

/// Calls `work` for each run of `piece` indices below `count`, and rethrows what it throws.
void in_parallel(size_t count, size_t piece, const std::function<void(size_t begin, size_t end)> &work);

} // namespace apps
