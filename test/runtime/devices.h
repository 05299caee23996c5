// Devices for the runtime's tests, and a pipeline written by hand.
#pragma once

#include "increment_kernel.h"
#include "runtime/device_interface.h"
#include "runtime/pipeline_support.h"
#include "support/catch.h"

#include <heddle/runtime_buffer.h>

#include <atomic>
#include <bit>
#include <cstring>

namespace heddle::test {

/// What the fake device has been asked to do.
struct DeviceCounts {
    std::atomic<int> live, uploads, downloads, waits, loads, modules;
};
inline DeviceCounts fake_counts;

/// Host memory that plays a device, and knows only the kernel `increment`.
inline const heddle_device_interface fake_device = {
    .name = "fake",
    .get_limits =
        [](heddle_context *, heddle_device_limits *limits) {
            *limits = {90, {INT32_MAX, 65535, 65535}, {1024, 1024, 64}, 1024, 227 << 10};
            return 0;
        },
    .allocate =
        [](heddle_context *context, const char *name, uint64_t bytes, uint64_t *address) {
            if (bytes >> 40) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "No room for \"%s\".", name);
            *address = reinterpret_cast<uint64_t>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
            ++fake_counts.live;
            return 0;
        },
    .deallocate =
        [](heddle_context *, uint64_t address) {
            std::free(std::bit_cast<void *>(address));
            --fake_counts.live;
        },
    .copy_to_device =
        [](heddle_context *, uint64_t to, const void *from, uint64_t bytes) {
            std::memcpy(std::bit_cast<void *>(to), from, bytes);
            ++fake_counts.uploads;
            return 0;
        },
    .copy_to_host =
        [](heddle_context *, void *to, uint64_t from, uint64_t bytes) {
            std::memcpy(to, std::bit_cast<void *>(from), bytes);
            ++fake_counts.downloads;
            return 0;
        },
    .synchronize =
        [](heddle_context *, int) {
            ++fake_counts.waits;
            return 0;
        },
    .load_module =
        [](heddle_context *, const void *, uint64_t, int, void **) {
            ++fake_counts.loads;
            ++fake_counts.modules;
            return 0;
        },
    .unload_module = [](heddle_context *, void *) { --fake_counts.modules; },
    .get_kernel = [](heddle_context *, void *, const char *, void **, heddle_device_limits *) { return 0; },
    .launch =
        [](heddle_context *, void *, const heddle_device_launch *launch) {
            run_increment(launch->blocks, launch->threads[0], launch->parameters);
            return 0;
        },
};

inline bool has_cuda() {
    int capability = 0;
    return heddle_device_capability(nullptr, &capability) == HEDDLE_OK;
}

/// Adds 1 to each element of a two-dimensional buffer of int32, on a device, as generated code would.
class Increment {
public:
    explicit Increment(const heddle_device_interface *device) { context.device_interface = device; }
    ~Increment() { heddle_rt_release_module(&module); }
    Increment(const Increment &) = delete;
    Increment &operator=(const Increment &) = delete;

    void launch(std::array<int64_t, 7> shape, void *data, int64_t x_stride, int64_t y_stride) {
        void *parameters[] = {nullptr, nullptr, static_cast<void *>(&data), &x_stride, &y_stride};
        Runtime::check_status(heddle_rt_launch(&context, &kernel, shape.data(), parameters));
    }
    void operator()(const halide_buffer_t *buffer) {
        Runtime::NativeView view(buffer, true, &context);
        void *data = nullptr;
        Runtime::check_status(heddle_rt_acquire(&context, "out", view.get(), HEDDLE_DEVICE, true, &data));
        const heddle_dimension *dim = view.get()->dim;
        launch({dim[0].extent, dim[1].extent, 1, 1, 1, 1, 0}, data, dim[0].stride, dim[1].stride);
        view.finish();
    }

    heddle_context context{};
    heddle_rt_module module{increment_ptx, sizeof increment_ptx};
    heddle_rt_kernel kernel{&module, "increment", "bump", nullptr, 1};
};

} // namespace heddle::test
