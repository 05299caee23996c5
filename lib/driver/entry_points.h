// Defines the functions that c_header() declares.
#pragma once

#include "driver/exported_pipeline.h"

namespace llvm {
class Constant;
class Module;
} // namespace llvm

namespace heddle::driver {

/// `record` is the address of a heddle_rt_pipeline, or with `chooses` of a heddle_rt_choices. Refuses a name that the
/// module or the runtime uses for something else.
void define_entry_points(llvm::Module &module, const ExportedPipeline &pipeline, llvm::Constant *record, bool chooses,
                         SourceLocation where);

} // namespace heddle::driver
