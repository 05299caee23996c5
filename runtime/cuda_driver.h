// The part of the CUDA driver's API that the runtime uses, declared here so that building needs no toolkit.
// Each symbol is pinned to one version. The tests' mock driver checks all of this against cuda.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef unsigned cuda_result;
typedef unsigned long long cuda_address;
typedef struct CUctx_st *cuda_context;
typedef struct CUstream_st *cuda_stream;
typedef struct CUevent_st *cuda_event;
typedef struct CUmod_st *cuda_module;
typedef struct CUlib_st *cuda_library;
typedef struct CUfunc_st *cuda_function;
typedef struct CUmemPoolHandle_st *cuda_pool;
struct CUmemPoolProps_st;
struct CUtensorMap_st;

/// The layout of CUmemPoolProps_st.
typedef struct {
    unsigned allocation_type, handle_types, location_type;
    int location;
    void *zeros[9];
} cuda_pool_properties;

/// X(name without CU_, value)
#define CUDA_CONSTANTS(X)                                                                                              \
    X(DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                                                       \
    X(DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                                                             \
    X(DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3)                                                                             \
    X(DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4)                                                                             \
    X(DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                                              \
    X(DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                                                                              \
    X(DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                                                                              \
    X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                                                   \
    X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                                                   \
    X(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                                          \
    X(DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115)                                                                    \
    X(EVENT_DISABLE_TIMING, 2)                                                                                         \
    X(FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                                         \
    X(FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                                             \
    X(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                                                 \
    X(JIT_ERROR_LOG_BUFFER, 5)                                                                                         \
    X(JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                                              \
    X(MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                                                                               \
    X(MEM_ALLOCATION_TYPE_PINNED, 1)                                                                                   \
    X(MEM_LOCATION_TYPE_DEVICE, 1)                                                                                     \
    X(POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                                             \
    X(POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                                                \
    X(TENSOR_MAP_DATA_TYPE_UINT8, 0)                                                                                   \
    X(TENSOR_MAP_DATA_TYPE_UINT16, 1)                                                                                  \
    X(TENSOR_MAP_L2_PROMOTION_L2_128B, 2)                                                                              \
    X(TENSOR_MAP_SWIZZLE_128B, 3)

#define DECLARE_CONSTANT(name, value) CUDA_##name = (value),
enum { CUDA_CONSTANTS(DECLARE_CONSTANT) CUDA_OUT_OF_MEMORY = 2 };
#undef DECLARE_CONSTANT

/// X(symbol, parameters...); each returns a cuda_result. All exist from CUDA 11.2 on.
#define CUDA_FUNCTIONS(X)                                                                                              \
    X(cuInit, unsigned)                                                                                                \
    X(cuGetErrorName, cuda_result, const char **)                                                                      \
    X(cuGetErrorString, cuda_result, const char **)                                                                    \
    X(cuDeviceGetCount, int *)                                                                                         \
    X(cuDeviceGet, int *, int)                                                                                         \
    X(cuDeviceGetAttribute, int *, unsigned, int)                                                                      \
    X(cuDevicePrimaryCtxRetain, cuda_context *, int)                                                                   \
    X(cuDevicePrimaryCtxGetState, int, unsigned *, int *)                                                              \
    X(cuCtxGetDevice, int *)                                                                                           \
    X(cuCtxGetCurrent, cuda_context *)                                                                                 \
    X(cuCtxSetCurrent, cuda_context)                                                                                   \
    X(cuCtxPushCurrent_v2, cuda_context)                                                                               \
    X(cuCtxPopCurrent_v2, cuda_context *)                                                                              \
    X(cuCtxSynchronize, void)                                                                                          \
    X(cuStreamSynchronize, cuda_stream)                                                                                \
    X(cuStreamWaitEvent, cuda_stream, cuda_event, unsigned)                                                            \
    X(cuEventCreate, cuda_event *, unsigned)                                                                           \
    X(cuEventRecord, cuda_event, cuda_stream)                                                                          \
    X(cuEventSynchronize, cuda_event)                                                                                  \
    X(cuEventElapsedTime, float *, cuda_event, cuda_event)                                                             \
    X(cuStreamIsCapturing, cuda_stream, unsigned *)                                                                    \
    X(cuEventDestroy_v2, cuda_event)                                                                                   \
    X(cuMemAlloc_v2, cuda_address *, size_t)                                                                           \
    X(cuMemFree_v2, cuda_address)                                                                                      \
    X(cuMemPoolCreate, cuda_pool *, const struct CUmemPoolProps_st *)                                                  \
    X(cuMemPoolDestroy, cuda_pool)                                                                                     \
    X(cuMemPoolSetAttribute, cuda_pool, unsigned, void *)                                                              \
    X(cuMemPoolTrimTo, cuda_pool, size_t)                                                                              \
    X(cuMemAllocFromPoolAsync, cuda_address *, size_t, cuda_pool, cuda_stream)                                         \
    X(cuMemFreeAsync, cuda_address, cuda_stream)                                                                       \
    X(cuMemcpyHtoDAsync_v2, cuda_address, const void *, size_t, cuda_stream)                                           \
    X(cuMemcpyDtoHAsync_v2, void *, cuda_address, size_t, cuda_stream)                                                 \
    X(cuPointerGetAttributes, unsigned, unsigned *, void **, cuda_address)                                             \
    X(cuModuleLoadDataEx, cuda_module *, const void *, unsigned, unsigned *, void **)                                  \
    X(cuModuleUnload, cuda_module)                                                                                     \
    X(cuModuleGetFunction, cuda_function *, cuda_module, const char *)                                                 \
    X(cuFuncGetAttribute, int *, unsigned, cuda_function)                                                              \
    X(cuFuncSetAttribute, cuda_function, unsigned, int)                                                                \
    X(cuLaunchKernel, cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,             \
      cuda_stream, void **, void **)

/// Those that only some kernels and the tuner need, from CUDA 12.0 on.
#define CUDA_LATER_FUNCTIONS(X)                                                                                        \
    X(cuLibraryLoadData, cuda_library *, const void *, unsigned *, void **, unsigned, unsigned *, void **, unsigned)   \
    X(cuLibraryGetModule, cuda_module *, cuda_library)                                                                 \
    X(cuLibraryUnload, cuda_library)                                                                                   \
    X(cuTensorMapEncodeTiled, struct CUtensorMap_st *, unsigned, uint32_t, void *, const uint64_t *, const uint64_t *, \
      const uint32_t *, const uint32_t *, unsigned, unsigned, unsigned, unsigned)
