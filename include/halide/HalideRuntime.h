// Heddle's runtime under Halide's names. Valid C11 and C++17. Each `user_context` is the program's own, and unused.
#pragma once

#include <heddle/halide_abi.h>

#include <stdbool.h>
#include <string.h>

#define HALIDE_EXPORT_SYMBOL __attribute__((visibility("default")))
#define HALIDE_ALWAYS_INLINE inline __attribute__((always_inline))
#define HALIDE_NEVER_INLINE __attribute__((noinline))

/// Failures are heddle_status codes, which are not Halide's numbers.
enum halide_error_code_t { halide_error_code_success = HEDDLE_OK };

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
// NOLINTEND(modernize-*)

#ifdef __cplusplus
#include <heddle/runtime_element_type.h>

template <typename T>
constexpr halide_type_t halide_type_of() {
    return heddle::Runtime::ElementType<std::remove_cv_t<T>>::value;
}
#endif
