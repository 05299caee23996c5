// What the entry points of a pipeline that was compiled ahead of time call.
#pragma once

#include "pipeline_support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Of all that generated code shares with the runtime. A program has one runtime, whichever its linker saw first.
enum { HEDDLE_RT_VERSION = 1 };

/// Its variants take the inputs, then the built-in buffers, and then the outputs.
typedef struct heddle_rt_pipeline {
    int32_t version;
    int32_t uses_device;
    int32_t input_count, built_in_count, output_count;
    const uint8_t *input_is_buffer;
    heddle_buffer *built_in; ///< Each gains its storage at its first use on a device.
    heddle_rt_entry fast, general;
} heddle_rt_pipeline;

/// `args` point to the inputs and then the outputs, each a halide_buffer_t or a scalar. Without a context, the call
/// has the default one with `user` set.
HEDDLE_API int heddle_rt_call(const heddle_rt_pipeline *pipeline, heddle_context *context, void *user, void **args);
/// Likewise, but the first of `args` points to `user`.
HEDDLE_API int heddle_rt_call_with_user(const heddle_rt_pipeline *pipeline, void **args);

#ifdef __cplusplus
}
#endif
