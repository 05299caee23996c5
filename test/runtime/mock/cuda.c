// A stand-in for libcuda.so.1, built against the toolkit's own cuda.h. It holds the runtime to the driver's rules, and
// holds the runtime's declarations to the header's.
#include "../../../runtime/cuda_driver.h"
#include "../increment_kernel.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

// Recent headers give this name to a second version, which older drivers lack.
#undef cuEventElapsedTime
__attribute__((visibility("default"))) CUresult cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to);

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK_FUNCTION(symbol, ...)                                                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), cuda_result(__VA_ARGS__)), #symbol);
CUDA_FUNCTIONS(CHECK_FUNCTION)
CUDA_LATER_FUNCTIONS(CHECK_FUNCTION)
#define CHECK_CONSTANT(name, value) _Static_assert(CU_##name == (value), #name);
CUDA_CONSTANTS(CHECK_CONSTANT)
_Static_assert(sizeof(cuda_pool_properties) == sizeof(CUmemPoolProps), "pool properties");
_Static_assert(offsetof(cuda_pool_properties, location) == offsetof(CUmemPoolProps, location.id), "pool location");
_Static_assert((int)CUDA_OUT_OF_MEMORY == (int)CUDA_ERROR_OUT_OF_MEMORY, "out of memory");

#pragma GCC diagnostic ignored "-Wunused-parameter"

static char object; // Every handle is its address.
static _Thread_local CUcontext current;
static int shared_limit = 48 << 10;
__attribute__((visibility("default"))) int mock_trims;
/// While it is set, any kernel loads and does nothing, and `mock_log` records what is queued on which stream.
__attribute__((visibility("default"))) int mock_records;
__attribute__((visibility("default"))) char mock_log[1024];

static void record(const char *action, CUstream stream) {
    const size_t used = strlen(mock_log);
    if (mock_records) snprintf(mock_log + used, sizeof mock_log - used, "%s:%zu ", action, (size_t)stream);
}

/// Does `action`, and succeeds, only in a context and if `valid`.
#define IN_CONTEXT(valid, action)                                                                                      \
    if (!current) return CUDA_ERROR_INVALID_CONTEXT;                                                                   \
    if (!(valid)) return CUDA_ERROR_INVALID_VALUE;                                                                     \
    action;                                                                                                            \
    return CUDA_SUCCESS

// NOLINTBEGIN(performance-no-int-to-ptr,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// clang-format off
CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult error, const char **name) { *name = "CUDA_ERROR_MOCK"; return CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult error, const char **text) { *text = "refused"; return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { *count = 1; return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { *device = ordinal; return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { *context = (CUcontext)&object; return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) { *active = 1; return CUDA_SUCCESS; }
__attribute__((visibility("default"))) CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    *context = current = (CUcontext)&shared_limit;
    return CUDA_SUCCESS;
}
CUresult cuCtxDestroy(CUcontext context) { return current == context ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS; }
CUresult cuCtxGetDevice(CUdevice *device) { IN_CONTEXT(1, *device = 0); }
CUresult cuMemPoolDestroy(CUmemoryPool pool) { IN_CONTEXT(pool, ); }
CUresult cuCtxGetCurrent(CUcontext *context) { *context = current; return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { current = context; return CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) { current = context; return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *context) { IN_CONTEXT(1, current = NULL); }
CUresult cuCtxSynchronize(void) { IN_CONTEXT(1, record("sync_all", NULL)); }
CUresult cuStreamSynchronize(CUstream stream) { IN_CONTEXT(1, record("sync", stream)); }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) { IN_CONTEXT(event, record("wait", stream)); }
CUresult cuEventCreate(CUevent *event, unsigned flags) { IN_CONTEXT(1, *event = (CUevent)&object); }
CUresult cuEventRecord(CUevent event, CUstream stream) { IN_CONTEXT(event, record("event", stream)); }
CUresult cuEventSynchronize(CUevent event) { IN_CONTEXT(event, record("sync_event", NULL)); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to) { IN_CONTEXT(from && to, *milliseconds = 2); }
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) { IN_CONTEXT(1, *status = 0); }
CUresult cuEventDestroy(CUevent event) { IN_CONTEXT(event, ); }
CUresult cuMemFree(CUdeviceptr address) { IN_CONTEXT(address, free((void *)address)); }
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) { return cuMemFree(address); }
CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    IN_CONTEXT(properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE, *pool = (CUmemoryPool)&object);
}
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) { IN_CONTEXT(pool, ); }
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep) { IN_CONTEXT(pool, ++mock_trims); }
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream stream) {
    return cuMemAlloc(address, bytes);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    IN_CONTEXT(bytes, memcpy((void *)to, from, bytes); record("upload", stream));
}
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    IN_CONTEXT(bytes, memcpy(to, (void *)from, bytes); record("download", stream));
}
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **answers, CUdeviceptr address) {
    *(unsigned *)answers[0] = 0;
    return count == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuModuleUnload(CUmodule module) { IN_CONTEXT(module, shared_limit = 48 << 10); }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    IN_CONTEXT(mock_records || strcmp(name, "increment") == 0, *function = (CUfunction)&object);
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    IN_CONTEXT(function, *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    IN_CONTEXT(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= 227 << 10, shared_limit = value);
}
// clang-format on

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    if (bytes > (size_t)80 << 30) return CUDA_ERROR_OUT_OF_MEMORY;
    IN_CONTEXT(bytes, *address = (CUdeviceptr)aligned_alloc(256, (bytes + 255) / 256 * 256));
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = 9; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: *value = INT32_MAX; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: *value = 65535; break;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: *value = 64; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = 227 << 10; break;
    default: *value = 1024;
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
    const int valid = mock_records || strcmp(image, increment_ptx) == 0;
    for (unsigned i = 0; i < count && !valid; ++i)
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) memcpy(values[i], "ptxas fatal", sizeof "ptxas fatal");
    IN_CONTEXT(valid, *module = (CUmodule)&object);
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads_x, unsigned threads_y,
                        unsigned threads_z, unsigned shared, CUstream stream, void **parameters, void **extra) {
    const uint32_t blocks[] = {x, y, z};
    IN_CONTEXT(x && y && z && y <= 65535 && z <= 65535 && shared <= (unsigned)shared_limit,
               mock_records ? record("launch", stream) : run_increment(blocks, threads_x, parameters));
}
// NOLINTEND(performance-no-int-to-ptr,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
