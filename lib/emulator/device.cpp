#include "emulator/device.h"

#include "emulator/launch.h"
#include "emulator/memory.h"
#include "runtime/device_interface.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>

namespace heddle::emulator {

namespace {

struct LoadedKernel {
    const Program *program;
    const Kernel *kernel;
};

using LoadedModule = std::vector<LoadedKernel>;

/// No exception may reach the runtime, which is C.
template <typename Body>
int guarded(heddle_context *context, const char *doing, const char *name, Body body) {
    if (context->device_ordinal != 0) {
        return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE, "There is no device %d.\nThe emulator has only device 0.",
                              context->device_ordinal);
    }
    try {
        return body();
    } catch (const std::bad_alloc &) {
        return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "The emulator ran out of memory while %s %s.", doing,
                              name);
    }
}

int get_limits(heddle_context *context, heddle_device_limits *result) {
    result->capability = limits::capability;
    std::ranges::copy(limits::blocks, result->max_blocks);
    std::ranges::copy(limits::threads, result->max_threads);
    result->max_threads_per_block = limits::threads_per_block;
    result->max_shared_bytes = limits::shared_bytes;
    return guarded(context, "reading", "its limits", [] { return HEDDLE_OK; });
}

int allocate(heddle_context *context, const char *name, uint64_t bytes, uint64_t *address) {
    return guarded(context, "allocating", name, [&] {
        *address = allocate_global(bytes);
        return HEDDLE_OK;
    });
}

void deallocate(heddle_context * /*context*/, uint64_t address) {
    free_global(address);
}

/// Calls `move(storage, offset)` if the bytes lie within one allocation.
template <typename Move>
int copy(heddle_context *context, uint64_t address, uint64_t bytes, Move move) {
    const std::shared_ptr<Storage> storage = find_global(address);
    if (!storage || bytes > storage->size() - (address - storage->address)) {
        return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                              "The emulator has no allocation that holds %" PRIu64 " bytes at 0x%" PRIx64
                              ".\nCheck the address and shape of any buffer that wraps device memory.",
                              bytes, address);
    }
    move(*storage, address - storage->address);
    return HEDDLE_OK;
}

int copy_to_device(heddle_context *context, uint64_t to, const void *from, uint64_t bytes) {
    return copy(context, to, bytes, [&](Storage &storage, uint64_t offset) {
        std::memcpy(storage.bytes.data() + offset, from, bytes);
        std::fill_n(storage.poison.data() + offset, bytes, clean);
    });
}

// Poison stays behind: a rounded-up intermediate may hold some, and an output was checked as it was stored.
int copy_to_host(heddle_context *context, void *to, uint64_t from, uint64_t bytes) {
    return copy(context, from, bytes, [&](const Storage &storage, uint64_t offset) {
        std::memcpy(to, storage.bytes.data() + offset, bytes);
    });
}

int synchronize(heddle_context * /*context*/, int /*all_streams*/) {
    return HEDDLE_OK;
}

int load_module(heddle_context *context, const void *image, uint64_t /*size*/, int /*is_one_of_many*/, void **module) {
    return guarded(context, "loading", "a module", [&] {
        const Program *program = nullptr;
        std::memcpy(static_cast<void *>(&program), image, sizeof(void *));
        auto loaded = std::make_unique<LoadedModule>();
        for (const Kernel &kernel : program->kernels) loaded->push_back({program, &kernel});
        *module = loaded.release();
        return HEDDLE_OK;
    });
}

void unload_module(heddle_context * /*context*/, void *module) {
    delete static_cast<LoadedModule *>(module);
}

int get_kernel(heddle_context *context, void *module, const char *symbol, void **kernel,
               heddle_device_limits * /*limits*/) {
    for (LoadedKernel &loaded : *static_cast<LoadedModule *>(module)) {
        if (loaded.kernel->name != symbol) continue;
        *kernel = &loaded;
        return HEDDLE_OK;
    }
    return heddle_rt_fail(context, HEDDLE_ERROR_INTERNAL, "The emulated module has no kernel %s.", symbol);
}

int launch_kernel(heddle_context *context, void *kernel, const heddle_device_launch *request) {
    return guarded(context, "running", request->name, [&]() -> int {
        const auto &loaded = *static_cast<const LoadedKernel *>(kernel);
        const std::optional<std::string> report = launch(*loaded.program, *loaded.kernel, *request);
        return report ? heddle_rt_fail(context, HEDDLE_ERROR_DEVICE, "%s", report->c_str()) : HEDDLE_OK;
    });
}

} // namespace

const heddle_device_interface *device_interface() {
    static constexpr heddle_device_interface interface{
        .name = "the emulator",
        .get_limits = get_limits,
        .allocate = allocate,
        .deallocate = deallocate,
        .release_unused_memory = nullptr,
        .copy_to_device = copy_to_device,
        .copy_to_host = copy_to_host,
        .synchronize = synchronize,
        .load_module = load_module,
        .unload_module = unload_module,
        .get_kernel = get_kernel,
        .launch = launch_kernel,
        .stamp = nullptr,
        .nanoseconds_between = nullptr,
    };
    return &interface;
}

std::string image_of(const Program &program) {
    const Program *address = &program;
    return {reinterpret_cast<const char *>(&address), sizeof(void *)};
}

} // namespace heddle::emulator
