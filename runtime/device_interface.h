// What a kind of device provides to the runtime. CUDA and the emulator both implement it.
//
// Every function may be called from any thread, and acts on the device `context->device_ordinal`, in the order of
// `context->stream`; the context is never null. One that fails returns heddle_rt_fail(context, status, ...).
// An interface must outlive every buffer and module that has used it. Device addresses are only ever offset by the
// runtime, never read through.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_device_limits {
    int32_t capability; ///< Such as 90.
    int32_t max_blocks[3];
    int32_t max_threads[3];
    int32_t max_threads_per_block;
    int32_t max_shared_bytes; ///< Per block, with the limit raised as far as it goes.
} heddle_device_limits;

/// Already checked against the limits; every size is at least 1.
typedef struct heddle_device_launch {
    const char *name; ///< The user's name for the kernel, for messages.
    uint32_t blocks[3], threads[3];
    uint32_t shared_bytes;
    void **parameters; ///< One pointer to each parameter's value, valid only during the call.
} heddle_device_launch;

struct heddle_device_interface {
    const char *name; ///< For messages.

    int (*get_limits)(heddle_context *context, heddle_device_limits *limits);

    /// `bytes` is at least 1; the address is aligned to 256. `name` is the Func's or argument's (or "buffer"), and
    /// is valid only during the call.
    int (*allocate)(heddle_context *context, const char *name, uint64_t bytes, uint64_t *address);
    /// Kernels already launched on the stream may still use the memory. Never reports an error.
    void (*deallocate)(heddle_context *context, uint64_t address);
    /// May be null.
    int (*release_unused_memory)(heddle_context *context);

    /// The addresses may be inside an allocation. Both are done with the host's memory when they return.
    int (*copy_to_device)(heddle_context *context, uint64_t to, const void *from, uint64_t bytes);
    int (*copy_to_host)(heddle_context *context, void *to, uint64_t from, uint64_t bytes);

    /// Waits for the stream, or with `all_streams` for the whole device.
    int (*synchronize)(heddle_context *context, int all_streams);

    /// `image` and `size` are heddle_rt_module's: PTX ending in a zero byte for CUDA, anything for the emulator.
    /// `is_one_of_many` asks that other threads' loads and launches need not wait for this one.
    int (*load_module)(heddle_context *context, const void *image, uint64_t size, int is_one_of_many, void **module);
    /// Waits for the module's kernels if it must. Never reports an error.
    void (*unload_module)(heddle_context *context, void *module);

    /// Finds a kernel, which lives as long as its module. `limits` holds the device's, and is lowered to what this
    /// kernel can be launched with (its registers may allow fewer threads).
    int (*get_kernel)(heddle_context *context, void *module, const char *symbol, void **kernel,
                      heddle_device_limits *limits);
    int (*launch)(heddle_context *context, void *kernel, const heddle_device_launch *launch);

    /// These two are null for a device whose work is done when a call returns. Neither reports an error.
    /// A mark of the time at which the stream gets here, or null if it cannot be had.
    void *(*stamp)(heddle_context *context);
    /// Waits for `to`, and frees both, either of which may be null. Negative if the time is not known.
    int64_t (*nanoseconds_between)(heddle_context *context, void *from, void *to);

    /// As heddle_rt_make_tile_map, for a stride that is valid. Null for a device that reads no maps.
    int (*make_tile_map)(heddle_context *context, void *map, uint64_t address, int64_t stride, int32_t element_bytes,
                         int32_t rows);
};

/// Records a message (printf's format) for heddle_last_error(), tells the context's handler, and returns `status`.
/// Inside a parallel loop the handler is told later, by the loop, and only of the first failure.
HEDDLE_API int heddle_rt_fail(heddle_context *context, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

#ifdef __cplusplus
}
#endif
