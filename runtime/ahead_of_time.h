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

enum { HEDDLE_RT_FEATURE_WORDS = 3 };

typedef struct heddle_rt_choice {
    uint64_t features[HEDDLE_RT_FEATURE_WORDS]; ///< A bit for each Target::Feature.
    const heddle_rt_pipeline *pipeline;
} heddle_rt_choice;

/// A function that was compiled for several targets.
typedef struct heddle_rt_choices {
    const heddle_rt_pipeline *chosen; ///< Null until the first call.
    const char *name;
    const heddle_rt_choice *all;
    int32_t count;
} heddle_rt_choices;

/// The first that this machine can run. If there is none it reports that, and returns null, on which a call fails.
HEDDLE_API const heddle_rt_pipeline *heddle_rt_choose(heddle_rt_choices *choices, heddle_context *context, void *user);

/// `args` point to the inputs and then the outputs, each a halide_buffer_t or a scalar. Without a context, the call
/// has the default one with `user` set, and the CUDA context and stream that the process's handlers give.
HEDDLE_API int heddle_rt_call(const heddle_rt_pipeline *pipeline, heddle_context *context, void *user, void **args);
/// Likewise, but the first of `args` points to `user`.
HEDDLE_API int heddle_rt_call_with_user(const heddle_rt_pipeline *pipeline, void **args);

#ifdef __cplusplus
}
#endif
