// Heddle's runtime under Halide's names. Valid C11 and C++17. Each `user_context` is the program's own.
#pragma once

#include "halide_error_codes.h"
#include "halide_handler_names.h"
#include "halide_target_features.h"

#include <heddle/filter_metadata.h>
#include <heddle/memo_cache.h>
#include <heddle/profile.h>
#include <heddle/target_choice.h>

#include <stdbool.h>
#include <string.h>

// The version of Halide whose API this follows.
#define HALIDE_VERSION_MAJOR 21
#define HALIDE_VERSION_MINOR 0
#define HALIDE_VERSION_PATCH 0

#define HALIDE_FUNCTION_ATTRS
#define HALIDE_MUST_USE_RESULT __attribute__((warn_unused_result))
#define HALIDE_ATTRIBUTE_ALIGN(bytes) __attribute__((aligned(bytes)))
#define HALIDE_EXPORT_SYMBOL __attribute__((visibility("default")))
#define HALIDE_ALWAYS_INLINE inline __attribute__((always_inline))
#define HALIDE_NEVER_INLINE __attribute__((noinline))

// NOLINTBEGIN(modernize-*): this is C too.
static inline int halide_get_num_threads(void) {
    return heddle_get_num_threads();
}

static inline int halide_set_num_threads(int count) {
    return heddle_set_num_threads(count);
}

static inline int halide_copy_to_host(void *user_context, halide_buffer_t *buffer) {
    (void)user_context;
    return heddle_halide_copy(buffer, HEDDLE_HOST, NULL);
}

static inline int halide_copy_to_device(void *user_context, halide_buffer_t *buffer,
                                        const struct halide_device_interface_t *device) {
    (void)user_context;
    return heddle_halide_copy(buffer, HEDDLE_DEVICE, device);
}

static inline int halide_device_malloc(void *user_context, halide_buffer_t *buffer,
                                       const struct halide_device_interface_t *device) {
    return halide_copy_to_device(user_context, buffer, device);
}

static inline int halide_device_sync(void *user_context, halide_buffer_t *buffer) {
    (void)user_context;
    return heddle_halide_device_sync(buffer);
}

static inline int halide_device_free(void *user_context, halide_buffer_t *buffer) {
    (void)user_context;
    return heddle_halide_device_free(buffer);
}

static inline int halide_device_sync_global(void *user_context, const struct halide_device_interface_t *device) {
    (void)user_context;
    return heddle_halide_device_sync_all(device);
}

static inline int halide_device_wrap_native(void *user_context, halide_buffer_t *buffer, uint64_t address,
                                            const struct halide_device_interface_t *device) {
    (void)user_context;
    return heddle_halide_wrap_device(buffer, device, address);
}

static inline int halide_device_detach_native(void *user_context, halide_buffer_t *buffer) {
    return halide_device_free(user_context, buffer);
}

static inline int halide_buffer_copy(void *user_context, halide_buffer_t *from,
                                     const struct halide_device_interface_t *device, halide_buffer_t *to) {
    (void)user_context;
    return heddle_halide_buffer_copy(from, device, to);
}

/// Gives back the memory that is kept for reuse. Buffers and compiled pipelines stay valid.
static inline void halide_device_release(void *user_context, const struct halide_device_interface_t *device) {
    heddle_context context;
    memset(&context, 0, sizeof context);
    context.user = user_context;
    context.device_interface = device;
    heddle_release_unused_memory(&context);
}

static inline int halide_reuse_device_allocations(void *user_context, bool reuse) {
    (void)user_context;
    return heddle_reuse_device_memory(reuse);
}

static inline bool halide_can_reuse_device_allocations(void *user_context) {
    (void)user_context;
    return heddle_reuses_device_memory() != 0;
}

static inline void halide_memoization_cache_set_size(int64_t bytes) {
    heddle_memo_set_size(bytes);
}

static inline void halide_memoization_cache_evict(void *user_context, uint64_t eviction_key) {
    (void)user_context;
    heddle_memo_evict(eviction_key);
}

static inline void halide_memoization_cache_cleanup(void) {
    heddle_memo_clear();
}

static inline int halide_can_use_target_features(int count, const uint64_t *features) {
    return heddle_can_use_target_features(count, features);
}

static inline int halide_default_can_use_target_features(int count, const uint64_t *features) {
    return heddle_default_can_use_target_features(count, features);
}

static inline halide_can_use_target_features_t
halide_set_custom_can_use_target_features(halide_can_use_target_features_t handler) {
    return heddle_set_can_use_target_features(handler);
}

static inline void halide_profiler_report(void *user_context) {
    heddle_context context;
    memset(&context, 0, sizeof context);
    context.user = user_context;
    heddle_profile_report(&context);
}

static inline void halide_profiler_reset(void) {
    heddle_profile_reset();
}
// NOLINTEND(modernize-*)

#ifdef __cplusplus
#include <heddle/runtime_element_type.h>

#include <array>
#include <cstring>
#include <string_view>
#endif
