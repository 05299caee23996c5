// Kernels and device memory for generated code, on any device interface.
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>

/// A kernel on one device. Lists of these only grow, so a launch reads them without the lock.
typedef struct loaded_kernel {
    struct loaded_kernel *next_of_kernel, *next_in_module;
    heddle_rt_kernel *kernel;
    const heddle_device_interface *device;
    int32_t ordinal;
    void *handle;
    heddle_device_limits limits;
} loaded_kernel;

typedef struct loaded_module {
    struct loaded_module *next;
    const heddle_device_interface *device;
    int32_t ordinal;
    void *handle;
    loaded_kernel *kernels;
} loaded_module;

_Thread_local const device_stopwatch *heddle_stopwatch;

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static loaded_kernel *find_kernel(const heddle_context *context, const heddle_rt_kernel *kernel) {
    const heddle_device_interface *device = device_of(context);
    loaded_kernel *found = __atomic_load_n(&kernel->loaded, __ATOMIC_ACQUIRE);
    while (found && (found->device != device || found->ordinal != context->device_ordinal))
        found = found->next_of_kernel;
    return found;
}

static int out_of_memory(heddle_context *context) {
    return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "Out of memory loading a kernel.");
}

static int load_module(heddle_context *context, heddle_rt_module *module, bool is_one_of_many, loaded_module **result) {
    const heddle_device_interface *device = device_of(context);
    for (*result = module->loaded; *result; *result = (*result)->next)
        if ((*result)->device == device && (*result)->ordinal == context->device_ordinal) return HEDDLE_OK;

    loaded_module *added = malloc(sizeof *added);
    if (!added) return out_of_memory(context);
    *added = (loaded_module){.next = module->loaded, .device = device, .ordinal = context->device_ordinal};
    const int status = device->load_module(context, module->image, module->size, is_one_of_many, &added->handle);
    if (status)
        free(added);
    else
        module->loaded = *result = added;
    return status;
}

static int load_kernel(heddle_context *context, heddle_rt_kernel *kernel) {
    if (find_kernel(context, kernel)) return HEDDLE_OK;
    loaded_module *module = NULL;
    int status = load_module(context, kernel->module, false, &module);
    if (status) return status;

    loaded_kernel *added = malloc(sizeof *added);
    if (!added) return out_of_memory(context);
    *added = (loaded_kernel){kernel->loaded, module->kernels, kernel, module->device, module->ordinal};
    status = module->device->get_limits(context, &added->limits);
    if (!status)
        status = module->device->get_kernel(context, module->handle, kernel->symbol, &added->handle, &added->limits);
    if (status) {
        free(added);
        return status;
    }
    module->kernels = added;
    __atomic_store_n(&kernel->loaded, added, __ATOMIC_RELEASE);
    return HEDDLE_OK;
}

static int check_limits(heddle_context *context, const heddle_rt_kernel *kernel, const heddle_device_limits *limits,
                        const int64_t *shape) {
    for (int axis = 0; axis < 3; ++axis) {
        const int32_t most_blocks = kernel->takes_block_base && axis > 0 ? INT32_MAX : limits->max_blocks[axis];
        if (shape[axis] > most_blocks)
            return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                                  "The kernel for \"%s\" needs %lld blocks in %c, but the limit is %d.\n"
                                  "Give each block more work.",
                                  kernel->name, (long long)shape[axis], "xyz"[axis], most_blocks);
        if (shape[3 + axis] > limits->max_threads[axis])
            return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                                  "The kernel for \"%s\" needs %lld threads per block in %c, but the limit is %d.\n"
                                  "Split the gpu_threads loop, or use a smaller gpu_tile.",
                                  kernel->name, (long long)shape[3 + axis], "xyz"[axis], limits->max_threads[axis]);
    }
    const long long threads = shape[3] * shape[4] * shape[5];
    if (threads > limits->max_threads_per_block)
        return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                              "The kernel for \"%s\" needs %lld threads per block, but the limit for it is %d.\n"
                              "Use a smaller gpu_tile, or unroll less so that each thread needs fewer registers.",
                              kernel->name, threads, limits->max_threads_per_block);
    if (shape[6] > limits->max_shared_bytes)
        return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                              "The kernel for \"%s\" needs %lld bytes of shared memory, but the limit is %d.\n"
                              "Use a smaller gpu_tile, or compute fewer Funcs at the block level.",
                              kernel->name, (long long)shape[6], limits->max_shared_bytes);
    return HEDDLE_OK;
}

static uint32_t piece(int64_t remaining, int32_t limit) {
    return (uint32_t)(remaining < limit ? remaining : limit);
}

int heddle_rt_make_tile_map(heddle_context *context, void *map, uint64_t address, int64_t stride, int32_t element_bytes,
                            int32_t rows) {
    context = context_or_default(context);
    const heddle_device_interface *device = device_of(context);
    if (!device->make_tile_map || !address || stride < 128 / element_bytes || stride > INT32_MAX) return HEDDLE_OK;
    return device->make_tile_map(context, map, address, stride, element_bytes, rows);
}

int heddle_rt_launch(heddle_context *context, heddle_rt_kernel *kernel, const int64_t *shape, void **parameters) {
    for (int i = 0; i < 6; ++i)
        if (shape[i] <= 0) return HEDDLE_OK;
    context = context_or_default(context);
    int status = HEDDLE_OK;
    const loaded_kernel *loaded = NULL;
    while (!(loaded = find_kernel(context, kernel))) {
        pthread_mutex_lock(&loading);
        status = load_kernel(context, kernel);
        pthread_mutex_unlock(&loading);
        if (status) return status;
    }
    if ((status = check_limits(context, kernel, &loaded->limits, shape))) return status;

    heddle_device_launch launch = {.name = kernel->name,
                                   .blocks = {(uint32_t)shape[0]},
                                   .threads = {(uint32_t)shape[3], (uint32_t)shape[4], (uint32_t)shape[5]},
                                   .shared_bytes = shape[6] > 0 ? (uint32_t)shape[6] : 0,
                                   .parameters = parameters};
    uint32_t y = 0, z = 0;
    if (kernel->takes_block_base) {
        parameters[0] = &y;
        parameters[1] = &z;
    }
    const device_stopwatch *stopwatch = heddle_stopwatch;
    if (stopwatch) stopwatch->start(context, KERNEL, kernel->name, (int64_t)((uint64_t)shape[0] * shape[1] * shape[2]));
    for (z = 0; z < shape[2] && !status; z += launch.blocks[2]) {
        launch.blocks[2] = piece(shape[2] - z, loaded->limits.max_blocks[2]);
        for (y = 0; y < shape[1] && !status; y += launch.blocks[1]) {
            launch.blocks[1] = piece(shape[1] - y, loaded->limits.max_blocks[1]);
            status = loaded->device->launch(context, loaded->handle, &launch);
        }
    }
    if (stopwatch) stopwatch->stop(context);
    if (kernel->takes_block_base) parameters[0] = parameters[1] = NULL;
    return status;
}

int heddle_rt_load_module(heddle_context *context, heddle_rt_module *module) {
    loaded_module *loaded = NULL;
    return load_module(context_or_default(context), module, true, &loaded);
}

void heddle_rt_release_module(heddle_rt_module *module) {
    while (module && module->loaded) {
        loaded_module *loaded = module->loaded;
        module->loaded = loaded->next;
        while (loaded->kernels) {
            loaded_kernel *kernel = loaded->kernels;
            loaded->kernels = kernel->next_in_module;
            kernel->kernel->loaded = NULL;
            free(kernel);
        }
        heddle_context context = {.device_ordinal = loaded->ordinal, .device_interface = loaded->device};
        loaded->device->unload_module(&context, loaded->handle);
        free(loaded);
    }
}

int heddle_rt_allocate_device(heddle_context *context, const char *name, int32_t element_bytes, const int64_t *extents,
                              int32_t extent_count, void **memory) {
    context = context_or_default(context);
    int64_t bytes = 0;
    uint64_t address = 0;
    int status = heddle_size_of(context, name, element_bytes, extents, extent_count, &bytes);
    if (!status && bytes) status = device_of(context)->allocate(context, name, (uint64_t)bytes, &address);
    *memory = status ? NULL : (void *)address; // NOLINT(performance-no-int-to-ptr)
    return status;
}

void heddle_rt_free_device(heddle_context *context, void *memory) {
    context = context_or_default(context);
    if (memory) device_of(context)->deallocate(context, (uintptr_t)memory);
}

int heddle_device_capability(heddle_context *context, int *capability) {
    context = context_or_default(context);
    heddle_device_limits limits = {0};
    const int status = device_of(context)->get_limits(context, &limits);
    *capability = status ? 0 : limits.capability;
    return status;
}

int heddle_release_unused_memory(heddle_context *context) {
    heddle_trim_heap();
    context = context_or_default(context);
    const heddle_device_interface *device = device_of(context);
    return device->release_unused_memory ? device->release_unused_memory(context) : HEDDLE_OK;
}
