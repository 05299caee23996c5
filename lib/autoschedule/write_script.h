// From a design to its directives, consumers first.
#pragma once

#include "autoschedule/design.h"
#include "autoschedule/script.h"

namespace heddle::autoschedule {

/// A group that cannot be laid out gets its placements only.
Script write_script(const Space &space, Design design);

} // namespace heddle::autoschedule
