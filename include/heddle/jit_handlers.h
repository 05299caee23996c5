// What one call of JIT-compiled code runs with. docs/running.md is the reference.
#pragma once

#include <heddle/trace.h>

namespace heddle {

struct JITUserContext;

/// Null means the default. Each is given the call's context, and all but `custom_error` may run on any thread.
struct JITHandlers {
    using Task = int (*)(JITUserContext *context, int index, uint8_t *closure);

    /// Gets each line that print() makes.
    void (*custom_print)(JITUserContext *context, const char *text) = nullptr;
    /// Host memory for intermediates, aligned to at least 16 bytes; null on failure. Set both or neither.
    void *(*custom_malloc)(JITUserContext *context, size_t bytes) = nullptr;
    void (*custom_free)(JITUserContext *context, void *memory) = nullptr;
    /// Runs one iteration for the built-in thread pool, and returns what `task` does.
    int (*custom_do_task)(JITUserContext *context, Task task, int index, uint8_t *closure) = nullptr;
    /// Replaces the thread pool: runs `task` for each of `extent` indices from `min`. Returns 0, or a task's failure.
    int (*custom_do_par_for)(JITUserContext *context, Task task, int min, int extent, uint8_t *closure) = nullptr;
    /// Gets the text of the RuntimeError that the call would have thrown.
    void (*custom_error)(JITUserContext *context, const char *message) = nullptr;
    /// Returns an id for the event, which later events name as their parent.
    int32_t (*custom_trace)(JITUserContext *context, const halide_trace_event_t *event) = nullptr;

    // A call that uses a GPU refuses these three: JITUserContext names the device and the stream.
    int32_t (*custom_cuda_acquire_context)(JITUserContext *context, void **cuda_context, bool create) = nullptr;
    int32_t (*custom_cuda_release_context)(JITUserContext *context) = nullptr;
    int32_t (*custom_cuda_get_stream)(JITUserContext *context, void *cuda_context, void **stream) = nullptr;
};

/// Derive from it to give handlers and extern functions data of your own. Calls only read it, so they may share one.
struct JITUserContext {
    int device_ordinal = 0; ///< Which GPU.
    void *stream = nullptr; ///< A CUstream of that device's primary context; null is the legacy default stream.
    JITHandlers handlers{}; ///< Each that is set replaces the pipeline's.
};

} // namespace heddle
