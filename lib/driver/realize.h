// Runs compiled code on the values that are bound to its parameters.
#pragma once

#include "driver/cache.h"

#include <llvm/ADT/ArrayRef.h>

namespace heddle::driver {

void realize_into(const Realizer &realizer, CallContext &context, llvm::ArrayRef<halide_buffer_t *> outputs,
                  SourceLocation where);

/// Allocates the outputs, larger than `sizes` if the schedule needs it, and returns crops of exactly those sizes.
/// After an error that the context's handler has taken, they hold zeros.
std::vector<Buffer<>> realize_sizes(const Realizer &realizer, const std::vector<Func> &funcs, CallContext &context,
                                    const std::vector<int32_t> &sizes, SourceLocation where, bool to_host = true);

/// Binds a new buffer to each ImageParam that has none, of the region that computing `outputs` needs.
void infer_input_bounds(const Realizer &realizer, CallContext &context, llvm::ArrayRef<halide_buffer_t *> outputs,
                        SourceLocation where);
void infer_input_bounds(const Realizer &realizer, const std::vector<Func> &funcs, CallContext &context,
                        const std::vector<int32_t> &sizes, SourceLocation where);

} // namespace heddle::driver
