// Which handler serves a call: its context's own, else the process's, else the default.
#pragma once

#include "internal.h"

#include <heddle/halide_handlers.h>

/// Null where none is installed.
extern struct heddle_installed_handlers {
    halide_print_t print;
    halide_error_handler_t error;
    halide_trace_t trace;
    halide_malloc_t allocate;
    halide_free_t deallocate;
    halide_do_task_t do_task;
    halide_do_par_for_t do_par_for;
} heddle_installed;

#define INSTALLED(field) __atomic_load_n(&heddle_installed.field, __ATOMIC_ACQUIRE)

static inline void *user_of(const heddle_context *context) {
    return context ? context->user : NULL;
}

/// A parallel loop through the process's do_par_for and do_task, in the form of heddle_context::parallel_for.
int heddle_installed_parallel_for(heddle_context *context, heddle_task task, int64_t begin, int64_t end, void *closure);

/// The event as a line of text, for free(); null if there is no memory.
char *heddle_describe_event(const halide_trace_event_t *event);
