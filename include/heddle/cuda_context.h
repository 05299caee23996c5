// Running in the program's own CUDA context. Valid C11 and C++17. See docs/runtime.md.
#pragma once

#include <heddle/halide_abi.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Gives the `device_ordinal` that makes a call run in a CUcontext. A primary context has its device's own ordinal. A
/// process can adopt 192 others in its life.
HEDDLE_API int heddle_cuda_adopt_context(heddle_context *context, void *cuda_context, int32_t *ordinal);
/// Call it before destroying an adopted context, once no buffer has a copy there. Its ordinal is then invalid.
HEDDLE_API int heddle_cuda_forget_context(heddle_context *context, void *cuda_context);

// Process-wide handlers, for the pipelines that were compiled ahead of time and are called without a heddle_context.
// Each returns 0 for success. A setter returns the previous handler, and takes null for none.

typedef int (*halide_cuda_acquire_context_t)(void *user_context, void **cuda_context, bool may_create);
typedef int (*halide_cuda_release_context_t)(void *user_context);
typedef int (*halide_cuda_get_stream_t)(void *user_context, void *cuda_context, void **stream);

HEDDLE_API halide_cuda_acquire_context_t heddle_halide_set_cuda_acquire_context(halide_cuda_acquire_context_t handler);
HEDDLE_API halide_cuda_release_context_t heddle_halide_set_cuda_release_context(halide_cuda_release_context_t handler);
HEDDLE_API halide_cuda_get_stream_t heddle_halide_set_cuda_get_stream(halide_cuda_get_stream_t handler);

/// heddle_halide_wrap_device, for memory of the context that the handlers give.
HEDDLE_API int heddle_halide_wrap_cuda(void *user_context, halide_buffer_t *buffer, uint64_t address);

#ifdef __cplusplus
}
#endif
