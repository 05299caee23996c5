// What a call must satisfy before anything is computed: buffers cover their regions, bound() covers what consumers
// need, coordinates fit in 32 bits, and outputs overlap only inputs that can be replaced in place.
#pragma once

#include "plan/regions.h"

namespace heddle::plan {

/// Fills in the required regions of the module's arguments, and its checks.
void add_entry_checks(Plan &plan, Regions &regions);

} // namespace heddle::plan
