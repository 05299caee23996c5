// Draws which Func reads which, producers above consumers.
#pragma once

#include "driver/html.h"

namespace heddle::driver {

/// An SVG element, in which each Func links to its definition.
std::string draw_stage_graph(const std::vector<plan::Outline::Func> &funcs, html::Sources &sources);

} // namespace heddle::driver
