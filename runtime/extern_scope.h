// What surrounds a call of the user's extern function, so that halide_print and halide_error know the running call:
//
//     heddle_context *previous = heddle_rt_enter_extern(context);
//     ... the call ...
//     const char *message = heddle_rt_extern_message();
//     heddle_rt_leave_extern(previous);
//
// Scopes belong to a thread, and nest.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Makes `context`, which may be null, this thread's current one, with no message pending. Returns the previous one.
HEDDLE_API heddle_context *heddle_rt_enter_extern(heddle_context *context);
HEDDLE_API void heddle_rt_leave_extern(heddle_context *previous);

/// What halide_error was last given in this scope, or null. Ask before leaving; the text outlasts the scope.
HEDDLE_API const char *heddle_rt_extern_message(void);

/// The context of the innermost scope, or null.
heddle_context *heddle_extern_context(void);

int heddle_is_in_extern(void);

/// For a call that was given no context: the innermost scope's GPU and stream, and `device` or else that scope's.
heddle_context heddle_context_on(const heddle_device_interface *device);

/// Keeps `text` as the innermost scope's message. Returns 0 if there is no scope.
int heddle_record_extern_message(const char *text);

#ifdef __cplusplus
}
#endif
