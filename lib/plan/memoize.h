// memoize: finds the key under which a Func's values are cached. It is a hash of the definitions that they come from,
// the parameters that those use, and a hash of each Buffer that they read. Lowering adds the region.
#pragma once

#include "plan/regions.h"

namespace heddle::plan {

void find_memo_keys(Plan &plan, Regions &regions);

} // namespace heddle::plan
