#include "bench/halide_library.h"

#include <HalideRuntime.h>
#include <HalideRuntimeCuda.h>

#include <cstdio>

/// Halide's own handler aborts, which loses its message.
[[gnu::constructor]] static void report_errors() {
    halide_set_error_handler([](void *, const char *message) { std::fprintf(stderr, "Halide: %s\n", message); });
}

void peer_use_cuda_context(void *context) {
    static void *shared;
    shared = context;
    halide_set_cuda_acquire_context([](void *, void **result, bool) {
        *result = shared;
        return 0;
    });
    halide_set_cuda_release_context([](void *) { return 0; });
}

void *peer_wrap(int type_code, int bits, int dimensions, const int *extents, void *host, uint64_t device) {
    auto *buffer = new halide_buffer_t();
    buffer->host = static_cast<uint8_t *>(host);
    buffer->type = halide_type_t(static_cast<halide_type_code_t>(type_code), bits);
    buffer->dimensions = dimensions;
    buffer->dim = new halide_dimension_t[dimensions];
    for (int i = 0; i < dimensions; i++)
        buffer->dim[i] = {0, extents[i], i == 0 ? 1 : buffer->dim[i - 1].stride * extents[i - 1]};
    if (device) halide_cuda_wrap_device_ptr(nullptr, buffer, device);
    return buffer;
}

void peer_unwrap(void *wrapped) {
    auto *buffer = static_cast<halide_buffer_t *>(wrapped);
    if (buffer->device) halide_cuda_detach_device_ptr(nullptr, buffer);
    delete[] buffer->dim;
    delete buffer;
}
