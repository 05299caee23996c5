// Heddle's CUDA runtime under Halide's names. Valid C11 and C++17.
#pragma once

#include "HalideRuntime.h"

#include <heddle/cuda_context.h>

#define HALIDE_RUNTIME_CUDA

// NOLINTBEGIN(modernize-*): this is C too.
static inline const struct halide_device_interface_t *halide_cuda_device_interface(void) {
    return heddle_cuda_interface();
}

static inline int halide_cuda_wrap_device_ptr(void *user_context, halide_buffer_t *buffer, uint64_t address) {
    return heddle_halide_wrap_cuda(user_context, buffer, address);
}

static inline int halide_cuda_detach_device_ptr(void *user_context, halide_buffer_t *buffer) {
    return halide_device_free(user_context, buffer);
}

/// 0 unless the buffer has a device copy. After writing through it, set the device_dirty flag.
static inline uintptr_t halide_cuda_get_device_ptr(void *user_context, halide_buffer_t *buffer) {
    (void)user_context;
    return heddle_halide_device_address(buffer);
}

static inline int halide_cuda_release_unused_device_allocations(void *user_context) {
    (void)user_context;
    return heddle_release_unused_memory(NULL);
}

static inline halide_cuda_acquire_context_t halide_set_cuda_acquire_context(halide_cuda_acquire_context_t handler) {
    return heddle_halide_set_cuda_acquire_context(handler);
}

static inline halide_cuda_release_context_t halide_set_cuda_release_context(halide_cuda_release_context_t handler) {
    return heddle_halide_set_cuda_release_context(handler);
}

static inline halide_cuda_get_stream_t halide_set_cuda_get_stream(halide_cuda_get_stream_t handler) {
    return heddle_halide_set_cuda_get_stream(handler);
}
// NOLINTEND(modernize-*)
