// What language bindings need of CUDA to work among other libraries' arrays and streams.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Makes what is queued on `later` from now on wait for what `earlier` holds. Both are of the context's device.
int heddle_rt_cuda_order(heddle_context *context, void *earlier, void *later);

/// The device that holds the address, or a negative number if CUDA does not know it.
int heddle_rt_cuda_device_of(uint64_t address, int *ordinal);

#ifdef __cplusplus
}
#endif
