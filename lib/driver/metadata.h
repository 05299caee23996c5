// What NAME_metadata() returns.
#pragma once

#include "driver/constants.h"
#include "driver/exported_pipeline.h"

namespace heddle::driver {

/// The address of a halide_filter_metadata_t.
llvm::Constant *emit_metadata(Constants &constants, const ExportedPipeline &pipeline);

} // namespace heddle::driver
