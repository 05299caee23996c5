// What Python knows as a Callable.
#pragma once

#include "driver/compiled_pipeline.h"

namespace heddle::python {

struct Compiled {
    std::shared_ptr<const driver::CompiledPipeline> pipeline;
    Target target;
};

} // namespace heddle::python
