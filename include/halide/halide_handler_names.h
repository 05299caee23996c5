// heddle/halide_handlers.h under Halide's names. Valid C11 and C++17.
//
// They are static, so that a process may also hold Halide's own runtime. To replace one, call its setter.
#pragma once

#include <heddle/halide_handlers.h>

static inline void halide_print(void *user_context, const char *text) {
    heddle_halide_print(user_context, text);
}
static inline void halide_default_print(void *user_context, const char *text) {
    heddle_halide_default_print(user_context, text);
}
static inline halide_print_t halide_set_custom_print(halide_print_t handler) {
    return heddle_halide_set_custom_print(handler);
}

static inline void halide_error(void *user_context, const char *message) {
    heddle_halide_error(user_context, message);
}
static inline void halide_default_error(void *user_context, const char *message) {
    heddle_halide_default_error(user_context, message);
}
static inline halide_error_handler_t halide_set_error_handler(halide_error_handler_t handler) {
    return heddle_halide_set_error_handler(handler);
}

static inline int32_t halide_trace(void *user_context, const halide_trace_event_t *event) {
    return heddle_halide_trace(user_context, event);
}
static inline int32_t halide_default_trace(void *user_context, const halide_trace_event_t *event) {
    return heddle_halide_default_trace(user_context, event);
}
static inline halide_trace_t halide_set_custom_trace(halide_trace_t handler) {
    return heddle_halide_set_custom_trace(handler);
}

static inline void *halide_malloc(void *user_context, size_t bytes) {
    return heddle_halide_malloc(user_context, bytes);
}
static inline void *halide_default_malloc(void *user_context, size_t bytes) {
    return heddle_halide_default_malloc(user_context, bytes);
}
static inline halide_malloc_t halide_set_custom_malloc(halide_malloc_t handler) {
    return heddle_halide_set_custom_malloc(handler);
}

static inline void halide_free(void *user_context, void *memory) {
    heddle_halide_free(user_context, memory);
}
static inline void halide_default_free(void *user_context, void *memory) {
    heddle_halide_default_free(user_context, memory);
}
static inline halide_free_t halide_set_custom_free(halide_free_t handler) {
    return heddle_halide_set_custom_free(handler);
}

static inline int halide_do_task(void *user_context, halide_task_t task, int index, uint8_t *closure) {
    return heddle_halide_do_task(user_context, task, index, closure);
}
static inline int halide_default_do_task(void *user_context, halide_task_t task, int index, uint8_t *closure) {
    return heddle_halide_default_do_task(user_context, task, index, closure);
}
static inline halide_do_task_t halide_set_custom_do_task(halide_do_task_t handler) {
    return heddle_halide_set_custom_do_task(handler);
}

static inline int halide_do_par_for(void *user_context, halide_task_t task, int min, int extent, uint8_t *closure) {
    return heddle_halide_do_par_for(user_context, task, min, extent, closure);
}
static inline int halide_default_do_par_for(void *user_context, halide_task_t task, int min, int extent,
                                            uint8_t *closure) {
    return heddle_halide_default_do_par_for(user_context, task, min, extent, closure);
}
static inline halide_do_par_for_t halide_set_custom_do_par_for(halide_do_par_for_t handler) {
    return heddle_halide_set_custom_do_par_for(handler);
}
