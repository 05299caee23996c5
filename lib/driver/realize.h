// Runs compiled code on the values that are bound to its parameters.
#pragma once

#include "driver/cache.h"

#include <llvm/ADT/ArrayRef.h>

namespace heddle::driver {

void realize_into(const Realizer &realizer, const JITUserContext *context, llvm::ArrayRef<halide_buffer_t *> outputs,
                  SourceLocation where);

/// Allocates the outputs, larger than `sizes` if the schedule needs it, and returns crops of exactly those sizes.
std::vector<Buffer<>> realize_sizes(const Realizer &realizer, const std::vector<Func> &funcs,
                                    const JITUserContext *context, const std::vector<int32_t> &sizes,
                                    SourceLocation where);

} // namespace heddle::driver
