// What a node's operation and operands say about its value. The arena calls these once per node.
#pragma once

#include "ir/expr.h"

namespace heddle::ir {

Range derive_range(const Node &node);
Congruence derive_congruence(const Node &node);

} // namespace heddle::ir
