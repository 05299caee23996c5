// One web page that shows what each pipeline's schedule has become. docs/profiling.md lists its parts.
#pragma once

#include "driver/c_interface.h"
#include "driver/machine.h"

namespace heddle::driver {

std::string schedule_page(const std::string &title, const ExportedPipelines &pipelines, const Machine &machine);

} // namespace heddle::driver
