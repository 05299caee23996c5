// Completes a launch whose body is built: its unused axes, its shared memory, its barriers, and the device memory
// that its threads use as scratch, which must be allocated around it.
#pragma once

#include "ir/stmt.h"

namespace heddle::gpu {

/// `where` is the stage's definition, for the error when shared memory is past the limit of `capability`.
ir::Stmt finish_launch(ir::Launch launch, int capability, SourceLocation where);

} // namespace heddle::gpu
