// The loops that ask the cache for a level's prefetched regions, a line at a time.
#pragma once

#include "lower/storage.h"

namespace heddle::lower {

ir::Stmt prefetches(plan::Plan &plan, const StorageMap &storage, const plan::Level &level);

} // namespace heddle::lower
