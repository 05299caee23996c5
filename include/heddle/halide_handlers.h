// Process-wide handlers in Halide's form, and the calls that reach them. Valid C11 and C++17. HalideRuntime.h gives
// each heddle_halide_NAME its name in Halide, halide_NAME.
//
// A handler serves every call whose heddle_context has none of its own, and gets that context's `user`. Each setter
// returns the previous handler, and takes null for the default.
#pragma once

#include <heddle/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*halide_print_t)(void *user_context, const char *text);
typedef void (*halide_error_handler_t)(void *user_context, const char *message);
typedef int32_t (*halide_trace_t)(void *user_context, const halide_trace_event_t *event);
typedef void *(*halide_malloc_t)(void *user_context, size_t bytes);
typedef void (*halide_free_t)(void *user_context, void *memory);
typedef int (*halide_task_t)(void *user_context, int index, uint8_t *closure);
typedef int (*halide_do_task_t)(void *user_context, halide_task_t task, int index, uint8_t *closure);
typedef int (*halide_do_par_for_t)(void *user_context, halide_task_t task, int min, int extent, uint8_t *closure);

HEDDLE_API halide_print_t heddle_halide_set_custom_print(halide_print_t handler);
HEDDLE_API halide_error_handler_t heddle_halide_set_error_handler(halide_error_handler_t handler);
HEDDLE_API halide_trace_t heddle_halide_set_custom_trace(halide_trace_t handler);
/// Its memory may have any alignment: a pipeline asks for a little more than it needs.
HEDDLE_API halide_malloc_t heddle_halide_set_custom_malloc(halide_malloc_t handler);
HEDDLE_API halide_free_t heddle_halide_set_custom_free(halide_free_t handler);
HEDDLE_API halide_do_task_t heddle_halide_set_custom_do_task(halide_do_task_t handler);
HEDDLE_API halide_do_par_for_t heddle_halide_set_custom_do_par_for(halide_do_par_for_t handler);

// From inside an extern function, these use the running call's handlers; otherwise the process's.

HEDDLE_API void heddle_halide_print(void *user_context, const char *text);
/// Inside an extern function it only keeps the message, for the failure of the running call.
HEDDLE_API void heddle_halide_error(void *user_context, const char *message);
HEDDLE_API int32_t heddle_halide_trace(void *user_context, const halide_trace_event_t *event);
HEDDLE_API void *heddle_halide_malloc(void *user_context, size_t bytes);
HEDDLE_API void heddle_halide_free(void *user_context, void *memory);
HEDDLE_API int heddle_halide_do_task(void *user_context, halide_task_t task, int index, uint8_t *closure);
HEDDLE_API int heddle_halide_do_par_for(void *user_context, halide_task_t task, int min, int extent, uint8_t *closure);

/// Writes to standard output.
HEDDLE_API void heddle_halide_default_print(void *user_context, const char *text);
/// Writes to standard error, and returns.
HEDDLE_API void heddle_halide_default_error(void *user_context, const char *message);
/// Prints the event as a line, and returns a new id.
HEDDLE_API int32_t heddle_halide_default_trace(void *user_context, const halide_trace_event_t *event);
/// Aligned to 128 bytes; null on failure.
HEDDLE_API void *heddle_halide_default_malloc(void *user_context, size_t bytes);
HEDDLE_API void heddle_halide_default_free(void *user_context, void *memory);
HEDDLE_API int heddle_halide_default_do_task(void *user_context, halide_task_t task, int index, uint8_t *closure);
/// The built-in thread pool, which runs each index through heddle_halide_do_task.
HEDDLE_API int heddle_halide_default_do_par_for(void *user_context, halide_task_t task, int min, int extent,
                                                uint8_t *closure);

#ifdef __cplusplus
}
#endif
