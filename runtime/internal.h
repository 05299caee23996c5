// What the runtime's own files share: contexts, messages and host memory.
#pragma once

#include "device_interface.h"
#include "pipeline_support.h"

#include <stdbool.h>

enum { MESSAGE_BYTES = 2048, HOST_ALIGNMENT = 128 };

/// Never written; not const only because callbacks take a mutable context.
extern heddle_context heddle_default_context;

static inline heddle_context *context_or_default(heddle_context *context) {
    return context ? context : &heddle_default_context;
}

static inline const heddle_device_interface *device_of(const heddle_context *context) {
    // A heddle_halide_holder() has no functions, and means the default as null does.
    const heddle_device_interface *device = context->device_interface;
    return device && device->allocate ? device : heddle_cuda_interface();
}

static inline int64_t element_bytes(heddle_type type) {
    return (type.bits + 7) / 8;
}

static inline bool same_type(heddle_type a, heddle_type b) {
    return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

static inline bool is_query(const heddle_buffer *buffer) {
    return !buffer->host && !buffer->storage;
}

static inline char *aligned_up(char *address) {
    return address + -(uintptr_t)address % HOST_ALIGNMENT;
}

static inline void pause_briefly(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/// While the sum of the changes on this thread is positive, failures are recorded but no handler is told.
/// Returns the sum.
int heddle_defer_errors(int change);

/// heddle_rt_fail for an argument: the text follows its file and line, its name and its pipeline's.
int heddle_fail_argument(heddle_context *context, int status, const heddle_rt_signature *signature, int index,
                         const char *format, ...) __attribute__((format(printf, 5, 6), cold));

typedef struct {
    char text[24];
} type_name;
type_name heddle_type_name(heddle_type type);

/// Multiplies out an allocation's size, or fails if it is absurd.
int heddle_size_of(heddle_context *context, const char *name, int32_t element_bytes, const int64_t *extents,
                   int32_t extent_count, int64_t *bytes);

/// Aligned memory that is reused through the heap cache; null on failure.
void *heddle_cached_allocate(size_t bytes);
void heddle_cached_free(void *memory);

/// Aligned memory for free(); null on failure.
void *heddle_system_allocate(size_t bytes);

/// Gives all of the heap cache back to the system.
void heddle_trim_heap(void);

typedef enum { KERNEL, COPY_TO_HOST, COPY_TO_DEVICE } device_work;

typedef struct {
    /// `size` counts a copy's bytes, or a kernel's blocks.
    void (*start)(heddle_context *context, device_work kind, const char *name, int64_t size);
    void (*stop)(heddle_context *context);
} device_stopwatch;

/// Set while this thread runs a profiled pipeline. A program that has none then links none of the profiler.
extern _Thread_local const device_stopwatch *heddle_stopwatch;
/// The buffer that this thread is making current, for the stopwatch; or null.
extern _Thread_local const char *heddle_acquired_name;
