// The device interface for CUDA, through the driver, which is opened on first use.
#include "cuda_driver.h"
#include "cuda_handlers.h"
#include "cuda_streams.h"
#include "internal.h"

#include <heddle/cuda_context.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/// The ordinals past those of devices stand for adopted contexts.
enum { MAX_DEVICES = 64, MAX_ORDINALS = 256, DEFAULT_SHARED_BYTES = 48 << 10 };

#define DECLARE(symbol, ...) cuda_result (*symbol)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
static struct {
    CUDA_FUNCTIONS(DECLARE)
    CUDA_LATER_FUNCTIONS(DECLARE)
} driver;

/// Opened once, and kept until the process ends or an adopted context is forgotten.
typedef struct {
    bool open;
    cuda_context context; ///< The device's primary one, or an adopted one.
    cuda_pool pool;       ///< Our own, so that its settings are not the program's. Null if the device has no pools.
    heddle_device_limits limits;
} gpu;

static gpu gpus[MAX_ORDINALS];
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static int gpu_count;
static char driver_problem[256];

static const char *error_name(cuda_result result) {
    const char *name = NULL;
    return driver.cuGetErrorName(result, &name) || !name ? "an unknown error" : name;
}

static void open_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(driver_problem, sizeof driver_problem, "%s", dlerror()); // NOLINT(concurrency-mt-unsafe)
        return;
    }
    const char *missing = NULL;
#define LOAD(symbol, ...)                                                                                              \
    if (!(driver.symbol = (__typeof__(driver.symbol))dlsym(library, #symbol))) missing = #symbol;
    CUDA_FUNCTIONS(LOAD)
    if (missing) {
        snprintf(driver_problem, sizeof driver_problem, "it lacks %s, so is older than CUDA 11.2", missing);
        return;
    }
    CUDA_LATER_FUNCTIONS(LOAD)
    cuda_result result = driver.cuInit(0);
    if (!result) result = driver.cuDeviceGetCount(&gpu_count);
    if (result) snprintf(driver_problem, sizeof driver_problem, "starting it gave %s", error_name(result));
}

/// 0 for success; else reports "CUDA could not <action> <subject>".
static int check(heddle_context *context, cuda_result result, const char *action, const char *subject) {
    if (!result) return HEDDLE_OK;
    const char *description = NULL, *quote = *subject ? "\"" : "", *remedy = "";
    if (driver.cuGetErrorString(result, &description) || !description) description = "no description";
    if (result == 700 || (result >= 714 && result <= 719))
        remedy = "\nA kernel has faulted, perhaps an earlier one, and CUDA is unusable until the process ends. "
                 "Run with the target feature `emulate` to find the fault.";
    return heddle_rt_fail(context, result == CUDA_OUT_OF_MEMORY ? HEDDLE_ERROR_RESOURCE : HEDDLE_ERROR_DEVICE,
                          "CUDA could not %s%s%s%s: %s (%s).%s", action, quote, subject, quote, description,
                          error_name(result), remedy);
}

static cuda_result read_limits(int device, heddle_device_limits *limits, int *has_pools) {
    int major = 0, minor = 0;
    const struct {
        int *value;
        unsigned attribute;
    } wanted[] = {
        {&major, CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&minor, CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {&limits->max_blocks[0], CUDA_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
        {&limits->max_blocks[1], CUDA_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
        {&limits->max_blocks[2], CUDA_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
        {&limits->max_threads[0], CUDA_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
        {&limits->max_threads[1], CUDA_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
        {&limits->max_threads[2], CUDA_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
        {&limits->max_threads_per_block, CUDA_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&limits->max_shared_bytes, CUDA_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
        {has_pools, CUDA_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED},
    };
    cuda_result result = 0;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted && !result; ++i)
        result = driver.cuDeviceGetAttribute(wanted[i].value, wanted[i].attribute, device);
    limits->capability = 10 * major + minor;
    if (limits->max_shared_bytes < DEFAULT_SHARED_BYTES) limits->max_shared_bytes = DEFAULT_SHARED_BYTES;
    return result;
}

static cuda_pool make_pool(int device) {
    const cuda_pool_properties properties = {.allocation_type = CUDA_MEM_ALLOCATION_TYPE_PINNED,
                                             .location_type = CUDA_MEM_LOCATION_TYPE_DEVICE,
                                             .location = device};
    cuda_pool pool = NULL;
    if (driver.cuMemPoolCreate(&pool, (const struct CUmemPoolProps_st *)&properties)) return NULL;
    uint64_t keep_everything = UINT64_MAX; // By default a pool gives its memory back at every synchronisation.
    driver.cuMemPoolSetAttribute(pool, CUDA_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_everything);
    return pool;
}

static cuda_result open_gpu(int ordinal, gpu *state) {
    int device = 0, has_pools = 0;
    cuda_result result = driver.cuDeviceGet(&device, ordinal);
    if (!result) result = read_limits(device, &state->limits, &has_pools);
    if (!result && !state->context) result = driver.cuDevicePrimaryCtxRetain(&state->context, device);
    if (!result) result = driver.cuCtxPushCurrent_v2(state->context);
    if (result) return result;
    if (has_pools) state->pool = make_pool(device);
    cuda_context popped = NULL;
    driver.cuCtxPopCurrent_v2(&popped);
    __atomic_store_n(&state->open, true, __ATOMIC_RELEASE);
    return 0;
}

static gpu *if_open(const heddle_context *context) {
    const unsigned ordinal = (unsigned)context->device_ordinal;
    return ordinal < MAX_ORDINALS && __atomic_load_n(&gpus[ordinal].open, __ATOMIC_ACQUIRE) ? &gpus[ordinal] : NULL;
}

static int ensure_driver(heddle_context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    if (!*driver_problem) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                          "There is no usable CUDA driver: %s.\nInstall NVIDIA's driver, or add the target feature "
                          "`emulate` (as in host-cuda-emulate) to run GPU schedules on the CPU.",
                          driver_problem);
}

static int ensure_open(heddle_context *context) {
    if (if_open(context)) return HEDDLE_OK;
    const int status = ensure_driver(context);
    if (status) return status;
    const int ordinal = context->device_ordinal;
    if (ordinal < 0 || ordinal >= gpu_count || ordinal >= MAX_DEVICES)
        return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                              "There is no CUDA device %d: the driver sees %d.\n"
                              "Choose another, or add the target feature `emulate` to run GPU schedules on the CPU.",
                              ordinal, gpu_count);
    pthread_mutex_lock(&opening);
    const cuda_result result = if_open(context) ? 0 : open_gpu(ordinal, &gpus[ordinal]);
    pthread_mutex_unlock(&opening);
    return check(context, result, "open the device", "");
}

/// A stretch of driver calls in one CUDA context, which stops at the first that fails.
typedef struct {
    const gpu *device;
    cuda_result result;
    bool pushed;
} visit;

/// The device must be open. A thread that had no context keeps a primary one, as with CUDA's own runtime.
static visit enter(const heddle_context *context) {
    visit in = {.device = &gpus[context->device_ordinal]};
    cuda_context current = NULL;
    if ((in.result = driver.cuCtxGetCurrent(&current)) || current == in.device->context) return in;
    const bool pushes = current || context->device_ordinal >= MAX_DEVICES;
    in.result = (pushes ? driver.cuCtxPushCurrent_v2 : driver.cuCtxSetCurrent)(in.device->context);
    in.pushed = pushes && !in.result;
    return in;
}

#define CALL(in, symbol, ...) ((in).result = (in).result ? (in).result : driver.symbol(__VA_ARGS__))

static cuda_result leave(visit in) {
    cuda_context popped = NULL;
    if (in.pushed) driver.cuCtxPopCurrent_v2(&popped);
    return in.result;
}

static int get_limits(heddle_context *context, heddle_device_limits *limits) {
    const int status = ensure_open(context);
    if (!status) *limits = gpus[context->device_ordinal].limits;
    return status;
}

static int allocate(heddle_context *context, const char *name, uint64_t bytes, uint64_t *address) {
    const int status = ensure_open(context);
    if (status) return status;
    visit in = enter(context);
    cuda_address memory = 0;
    const uint64_t padded = (bytes + 3) / 4 * 4; // An atomic update of 8 or 16 bits swaps the whole word around it.
    if (!in.device->pool) {
        CALL(in, cuMemAlloc_v2, &memory, padded);
    } else if (CALL(in, cuMemAllocFromPoolAsync, &memory, padded, in.device->pool, context->stream) ==
               CUDA_OUT_OF_MEMORY) {
        in.result = driver.cuCtxSynchronize(); // Frees that are still queued may make room.
        CALL(in, cuMemPoolTrimTo, in.device->pool, 0);
        CALL(in, cuMemAllocFromPoolAsync, &memory, padded, in.device->pool, context->stream);
    }
    *address = memory;
    if (!leave(in)) return HEDDLE_OK;
    char action[64];
    snprintf(action, sizeof action, "allocate %llu bytes for ", (unsigned long long)bytes);
    return check(context, in.result, action, name);
}

static bool keeps_freed_memory = true;

static void deallocate(heddle_context *context, uint64_t address) {
    if (!if_open(context)) return;
    visit in = enter(context);
    if (in.device->pool) {
        CALL(in, cuMemFreeAsync, address, context->stream);
        if (!heddle_reuses_device_memory()) {
            CALL(in, cuStreamSynchronize, context->stream);
            CALL(in, cuMemPoolTrimTo, in.device->pool, 0);
        }
    } else {
        CALL(in, cuStreamSynchronize, context->stream);
        CALL(in, cuMemFree_v2, address);
    }
    leave(in);
}

static int release_unused_memory(heddle_context *context) {
    const gpu *device = if_open(context);
    if (!device || !device->pool) return HEDDLE_OK;
    visit in = enter(context);
    CALL(in, cuCtxSynchronize, );
    CALL(in, cuMemPoolTrimTo, device->pool, 0);
    return check(context, leave(in), "release memory", "");
}

int heddle_reuses_device_memory(void) {
    return __atomic_load_n(&keeps_freed_memory, __ATOMIC_RELAXED);
}

int heddle_reuse_device_memory(int reuse) {
    __atomic_store_n(&keeps_freed_memory, reuse != 0, __ATOMIC_RELAXED);
    int status = HEDDLE_OK;
    for (int ordinal = 0; !reuse && !status && ordinal < MAX_ORDINALS; ++ordinal)
        status = release_unused_memory(&(heddle_context){.device_ordinal = ordinal});
    return status;
}

/// The ordinal that it is open as, or -1.
static int find_context(cuda_context wanted) {
    for (int ordinal = 0; ordinal < MAX_ORDINALS; ++ordinal)
        if (__atomic_load_n(&gpus[ordinal].open, __ATOMIC_ACQUIRE) && gpus[ordinal].context == wanted) return ordinal;
    return -1;
}

/// Leaves `ordinal` negative if none is left.
static cuda_result open_context(cuda_context wanted, int32_t *ordinal) {
    static int next = MAX_DEVICES; // Never reused, since pipelines keep their kernels by ordinal.
    int device = 0, is_active = 0;
    unsigned flags = 0;
    cuda_context popped = NULL;
    cuda_result result = driver.cuCtxPushCurrent_v2(wanted);
    if (result) return result;
    result = driver.cuCtxGetDevice(&device);
    driver.cuCtxPopCurrent_v2(&popped);
    if (!result) result = driver.cuDevicePrimaryCtxGetState(device, &flags, &is_active);
    if (!result && is_active && device < MAX_DEVICES && !gpus[device].open) result = open_gpu(device, &gpus[device]);
    if (result || (*ordinal = find_context(wanted)) >= 0 || next == MAX_ORDINALS) return result;
    gpus[next].context = wanted;
    if (!(result = open_gpu(device, &gpus[next]))) *ordinal = next++;
    return result;
}

int heddle_cuda_adopt_context(heddle_context *context, void *cuda, int32_t *ordinal) {
    if (!cuda) return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "The CUDA context to run in is null.");
    int32_t found = find_context(cuda);
    int status = found < 0 ? ensure_driver(context) : HEDDLE_OK;
    if (!status && found < 0) {
        pthread_mutex_lock(&opening);
        const cuda_result result = open_context(cuda, &found);
        pthread_mutex_unlock(&opening);
        status = check(context, result, "adopt the context", "");
    }
    if (status) return status;
    if (found < 0)
        return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "A process can adopt only %d CUDA contexts.\nReuse one.",
                              MAX_ORDINALS - MAX_DEVICES);
    *ordinal = found;
    return HEDDLE_OK;
}

int heddle_cuda_forget_context(heddle_context *context, void *cuda) {
    heddle_context own = {.device_ordinal = find_context(cuda)};
    if (own.device_ordinal < MAX_DEVICES) return HEDDLE_OK;
    visit in = enter(&own);
    CALL(in, cuCtxSynchronize, );
    if (in.device->pool) CALL(in, cuMemPoolDestroy, in.device->pool);
    __atomic_store_n(&gpus[own.device_ordinal].open, false, __ATOMIC_RELEASE);
    return check(context, leave(in), "let go of the context", "");
}

int heddle_cuda_context_of(heddle_context *context, void **cuda) {
    const int status = ensure_open(context);
    if (!status) *cuda = gpus[context->device_ordinal].context;
    return status;
}

static int copy_to_device(heddle_context *context, uint64_t to, const void *from, uint64_t bytes) {
    const int status = ensure_open(context);
    if (status) return status;
    visit in = enter(context);
    CALL(in, cuMemcpyHtoDAsync_v2, to, from, bytes, context->stream);
    // Pageable memory has been read by now; memory that the driver knows, such as pinned, is read later.
    unsigned attribute = CUDA_POINTER_ATTRIBUTE_MEMORY_TYPE, known = 0;
    void *answer = &known;
    if (!in.result && (driver.cuPointerGetAttributes(1, &attribute, &answer, (uintptr_t)from) || known))
        CALL(in, cuStreamSynchronize, context->stream);
    return check(context, leave(in), "copy to the device", "");
}

static int copy_to_host(heddle_context *context, void *to, uint64_t from, uint64_t bytes) {
    const int status = ensure_open(context);
    if (status) return status;
    visit in = enter(context);
    CALL(in, cuMemcpyDtoHAsync_v2, to, from, bytes, context->stream);
    CALL(in, cuStreamSynchronize, context->stream);
    return check(context, leave(in), "copy to the host", "");
}

static int synchronize(heddle_context *context, int all_streams) {
    const int status = ensure_open(context);
    if (status) return status;
    visit in = enter(context);
    if (all_streams)
        CALL(in, cuCtxSynchronize, );
    else
        CALL(in, cuStreamSynchronize, context->stream);
    return check(context, leave(in), "finish its work", "");
}

typedef struct {
    cuda_module module;
    cuda_library library; ///< Its owner, or null.
} loaded_code;

/// The driver compiles a module under the context's lock, and a library outside it. False if that did not work.
static bool load_as_library(const void *image, loaded_code *code) {
    if (!driver.cuLibraryLoadData || driver.cuLibraryLoadData(&code->library, image, NULL, NULL, 0, NULL, NULL, 0))
        return false;
    if (!driver.cuLibraryGetModule(&code->module, code->library)) return true;
    driver.cuLibraryUnload(code->library);
    return false;
}

static int load_module(heddle_context *context, const void *image, uint64_t size, int is_one_of_many, void **module) {
    (void)size;
    const int status = ensure_open(context);
    if (status) return status;
    loaded_code *code = malloc(sizeof *code);
    if (!code) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "Out of memory loading a kernel.");
    char log[MESSAGE_BYTES - 256] = "";
    unsigned options[] = {CUDA_JIT_ERROR_LOG_BUFFER, CUDA_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)}; // NOLINT(performance-no-int-to-ptr)
    visit in = enter(context);
    if (in.result || !is_one_of_many || !load_as_library(image, code)) {
        code->library = NULL;
        CALL(in, cuModuleLoadDataEx, &code->module, image, 2, options, values);
    }
    if (leave(in))
        free(code);
    else
        *module = code;
    if (!in.result || !*log) return check(context, in.result, "load the pipeline's kernels", "");
    return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE,
                          "CUDA could not compile the pipeline's kernels for this device, of capability %d (%s):\n%s",
                          in.device->limits.capability, error_name(in.result), log);
}

static void unload_module(heddle_context *context, void *module) {
    const loaded_code code = *(loaded_code *)module;
    free(module);
    if (!if_open(context)) return; // It goes with its context.
    visit in = enter(context);
    CALL(in, cuCtxSynchronize, );
    if (code.library)
        CALL(in, cuLibraryUnload, code.library);
    else
        CALL(in, cuModuleUnload, code.module);
    leave(in);
}

static int get_kernel(heddle_context *context, void *module, const char *symbol, void **kernel,
                      heddle_device_limits *limits) {
    visit in = enter(context);
    cuda_function function = NULL;
    int threads = 0, static_shared = 0;
    CALL(in, cuModuleGetFunction, &function, ((loaded_code *)module)->module, symbol);
    CALL(in, cuFuncGetAttribute, &threads, CUDA_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    CALL(in, cuFuncGetAttribute, &static_shared, CUDA_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    if (threads < limits->max_threads_per_block) limits->max_threads_per_block = threads;
    const bool can_raise = limits->max_shared_bytes > DEFAULT_SHARED_BYTES;
    limits->max_shared_bytes -= static_shared;
    // Only a ceiling: what a launch occupies follows from what it asks for.
    if (can_raise)
        CALL(in, cuFuncSetAttribute, function, CUDA_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
             limits->max_shared_bytes);
    *kernel = function;
    return check(context, leave(in), "prepare the kernel ", symbol);
}

static int launch(heddle_context *context, void *kernel, const heddle_device_launch *shape) {
    if (!if_open(context)) return ensure_open(context); // It was forgotten, so this fails.
    visit in = enter(context);
    CALL(in, cuLaunchKernel, kernel, shape->blocks[0], shape->blocks[1], shape->blocks[2], shape->threads[0],
         shape->threads[1], shape->threads[2], shape->shared_bytes, context->stream, shape->parameters, NULL);
    return check(context, leave(in), "launch the kernel for ", shape->name);
}

static int make_tile_map(heddle_context *context, void *map, uint64_t address, int64_t stride, int32_t element_bytes,
                         int32_t rows) {
    const int status = ensure_open(context);
    if (status) return status;
    // Loading the kernel will say that it is not for this device or driver.
    if (!driver.cuTensorMapEncodeTiled || gpus[context->device_ordinal].limits.capability < 90) return HEDDLE_OK;
    // The kernel keeps within the buffer, so the matrix has all the rows that a 32-bit offset can reach.
    const uint64_t extents[] = {stride, INT32_MAX / stride + rows}, stride_bytes = stride * element_bytes;
    const uint32_t tile[] = {128 / element_bytes, rows}, steps[] = {1, 1};
    visit in = enter(context);
    CALL(in, cuTensorMapEncodeTiled, map,
         element_bytes == 1 ? CUDA_TENSOR_MAP_DATA_TYPE_UINT8 : CUDA_TENSOR_MAP_DATA_TYPE_UINT16, 2, (void *)address,
         extents, &stride_bytes, tile, steps, 0, CUDA_TENSOR_MAP_SWIZZLE_128B, CUDA_TENSOR_MAP_L2_PROMOTION_L2_128B, 0);
    return check(context, leave(in), "describe a buffer to the bulk copy engine", "");
}

static void *stamp(heddle_context *context) {
    if (!if_open(context)) return NULL;
    visit in = enter(context);
    unsigned is_capturing = 0; // An event in a graph has no time.
    cuda_event event = NULL;
    if (!CALL(in, cuStreamIsCapturing, context->stream, &is_capturing) && !is_capturing) {
        CALL(in, cuEventCreate, &event, 0);
        CALL(in, cuEventRecord, event, context->stream);
    }
    leave(in);
    return event;
}

static int64_t nanoseconds_between(heddle_context *context, void *from, void *to) {
    if (!if_open(context)) return -1;
    visit in = enter(context);
    float milliseconds = -1;
    if (from && to) {
        CALL(in, cuEventSynchronize, to);
        CALL(in, cuEventElapsedTime, &milliseconds, from, to);
    }
    if (from) driver.cuEventDestroy_v2(from);
    if (to) driver.cuEventDestroy_v2(to);
    return leave(in) ? -1 : (int64_t)(1e6 * milliseconds);
}

int heddle_rt_cuda_order(heddle_context *context, void *earlier, void *later) {
    const int status = ensure_open(context);
    if (status) return status;
    visit in = enter(context);
    cuda_event event = NULL;
    CALL(in, cuEventCreate, &event, CUDA_EVENT_DISABLE_TIMING);
    CALL(in, cuEventRecord, event, earlier);
    CALL(in, cuStreamWaitEvent, later, event, 0);
    if (event) driver.cuEventDestroy_v2(event); // The driver keeps it until it has happened.
    return check(context, leave(in), "order two streams", "");
}

int heddle_rt_cuda_device_of(uint64_t address, int *ordinal) {
    heddle_context context = {0};
    const int status = ensure_driver(&context);
    if (status) return status;
    unsigned attribute = CUDA_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
    void *answer = ordinal;
    *ordinal = -1;
    return check(&context, driver.cuPointerGetAttributes(1, &attribute, &answer, address), "look up an address", "");
}

const heddle_device_interface *heddle_cuda_interface(void) {
    static const heddle_device_interface cuda = {
        .name = "CUDA",
        .get_limits = get_limits,
        .allocate = allocate,
        .deallocate = deallocate,
        .release_unused_memory = release_unused_memory,
        .copy_to_device = copy_to_device,
        .copy_to_host = copy_to_host,
        .synchronize = synchronize,
        .load_module = load_module,
        .unload_module = unload_module,
        .get_kernel = get_kernel,
        .stamp = stamp,
        .nanoseconds_between = nanoseconds_between,
        .launch = launch,
        .make_tile_map = make_tile_map,
    };
    return &cuda;
}
