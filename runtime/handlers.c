// The process's handlers, and where printed lines, errors, traced events and requests for memory go.
#include "handlers.h"

#include "extern_scope.h"

#include <stdio.h>
#include <stdlib.h>

/// For the fields that a context of an earlier version lacks.
#define OWN(context, field) ((context) && (context)->size > offsetof(heddle_context, field) ? (context)->field : NULL)

struct heddle_installed_handlers heddle_installed;

// Putting back the default that a setter returned leaves the process as it was before.
#define SETTER(name, type, field, standard)                                                                            \
    type heddle_halide_set_##name(type handler) {                                                                      \
        const type previous =                                                                                          \
            __atomic_exchange_n(&heddle_installed.field, handler == (standard) ? NULL : handler, __ATOMIC_ACQ_REL);    \
        return previous ? previous : (standard);                                                                       \
    }

SETTER(custom_print, halide_print_t, print, heddle_halide_default_print)
SETTER(error_handler, halide_error_handler_t, error, heddle_halide_default_error)
SETTER(custom_trace, halide_trace_t, trace, heddle_halide_default_trace)
SETTER(custom_malloc, halide_malloc_t, allocate, heddle_halide_default_malloc)
SETTER(custom_free, halide_free_t, deallocate, heddle_halide_default_free)
SETTER(custom_do_task, halide_do_task_t, do_task, heddle_halide_default_do_task)
SETTER(custom_do_par_for, halide_do_par_for_t, do_par_for, heddle_halide_default_do_par_for)

static void print_for(heddle_context *context, void *user, const char *text) {
    if (OWN(context, print)) {
        context->print(context, text);
    } else {
        const halide_print_t handler = INSTALLED(print);
        (handler ? handler : heddle_halide_default_print)(user, text);
    }
}

void heddle_print(heddle_context *context, const char *text) {
    print_for(context, user_of(context), text);
}

void heddle_halide_print(void *user_context, const char *text) {
    print_for(heddle_extern_context(), user_context, text ? text : "");
}

void heddle_halide_default_print(void *user_context, const char *text) {
    (void)user_context;
    fputs(text ? text : "", stdout);
    fflush(stdout); // What is printed for debugging must survive a crash.
}

void heddle_halide_error(void *user_context, const char *message) {
    if (!message) message = "";
    if (heddle_record_extern_message(message)) return;
    const halide_error_handler_t handler = INSTALLED(error);
    (handler ? handler : heddle_halide_default_error)(user_context, message);
}

void heddle_halide_default_error(void *user_context, const char *message) {
    (void)user_context;
    fprintf(stderr, "Error: %s\n", message ? message : "");
}

static int32_t print_event(heddle_context *context, void *user, const halide_trace_event_t *event) {
    static uint32_t events;
    char *line = heddle_describe_event(event);
    print_for(context, user, line ? line : "A traced event is lost: out of memory.\n");
    free(line);
    return (int32_t)(__atomic_fetch_add(&events, 1, __ATOMIC_RELAXED) % INT32_MAX) + 1;
}

static int32_t trace_for(heddle_context *context, void *user, const halide_trace_event_t *given) {
    halide_trace_event_t event = *given;
    event.lanes = event.type.lanes;
    if (OWN(context, trace)) return context->trace(context, &event);
    const halide_trace_t handler = INSTALLED(trace);
    return handler ? handler(user, &event) : print_event(context, user, &event);
}

int32_t heddle_trace(heddle_context *context, const halide_trace_event_t *event) {
    return trace_for(context, user_of(context), event);
}

int32_t heddle_halide_trace(void *user_context, const halide_trace_event_t *event) {
    return trace_for(heddle_extern_context(), user_context, event);
}

int32_t heddle_halide_default_trace(void *user_context, const halide_trace_event_t *event) {
    return print_event(heddle_extern_context(), user_context, event);
}

void *heddle_halide_malloc(void *user_context, size_t bytes) {
    heddle_context *context = heddle_extern_context();
    if (context && context->allocate) return context->allocate(context, bytes);
    const halide_malloc_t handler = INSTALLED(allocate);
    return (handler ? handler : heddle_halide_default_malloc)(user_context, bytes);
}

void heddle_halide_free(void *user_context, void *memory) {
    heddle_context *context = heddle_extern_context();
    if (context && context->allocate) {
        heddle_rt_free_heap(context, memory);
    } else {
        const halide_free_t handler = INSTALLED(deallocate);
        (handler ? handler : heddle_halide_default_free)(user_context, memory);
    }
}

void *heddle_halide_default_malloc(void *user_context, size_t bytes) {
    (void)user_context;
    return heddle_cached_allocate(bytes);
}

void heddle_halide_default_free(void *user_context, void *memory) {
    (void)user_context;
    heddle_cached_free(memory);
}
