// Heddle's C ABI: buffers, the call context and errors. Valid C11 and C++17. See docs/runtime.md.
//
// A function that returns int gives HEDDLE_OK or a negative heddle_status, and then heddle_last_error() has the
// text. A null context means the defaults. Everything may be called from any thread.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HEDDLE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/// The errors are in the order of heddle::ErrorKind: a kind's code is -1 - kind.
typedef enum heddle_status {
    HEDDLE_OK = 0,
    HEDDLE_ERROR_DEFINITION = -1,
    HEDDLE_ERROR_SCHEDULE = -2,
    HEDDLE_ERROR_BOUNDS = -3,
    HEDDLE_ERROR_ARGUMENT = -4,
    HEDDLE_ERROR_TARGET = -5,
    HEDDLE_ERROR_DEVICE = -6,
    HEDDLE_ERROR_RESOURCE = -7,
    HEDDLE_ERROR_FILE = -8,
    HEDDLE_ERROR_INTERNAL = -9,
} heddle_status;

/// A few words for a status, such as "out of bounds".
HEDDLE_API const char *heddle_status_text(int status);

/// The message of the last call that failed on this thread. It is valid until the next failure there.
HEDDLE_API const char *heddle_last_error(void);

typedef enum heddle_type_code {
    HEDDLE_TYPE_INT = 0,
    HEDDLE_TYPE_UINT = 1, ///< With one bit, bool, which takes a byte.
    HEDDLE_TYPE_FLOAT = 2,
    HEDDLE_TYPE_HANDLE = 3,
    HEDDLE_TYPE_BFLOAT = 4,
} heddle_type_code;

typedef struct heddle_type {
    uint8_t code; ///< A heddle_type_code.
    uint8_t bits;
    uint16_t lanes; ///< Always 1.
} heddle_type;

typedef struct heddle_dimension {
    int32_t min, extent;
    int64_t stride; ///< In elements; may be zero or negative.
} heddle_dimension;

/// One allocation's host and device copies, and which of them is current. Reference-counted, and shared by every
/// view of the allocation. Its first four bytes are a heddle_freshness, to be read atomically; the rest is private.
typedef struct heddle_storage heddle_storage;

typedef enum heddle_freshness {
    HEDDLE_IN_SYNC = 0, ///< The copies are equal, or nothing has been written yet.
    HEDDLE_HOST_NEWER = 1,
    HEDDLE_DEVICE_NEWER = 2,
} heddle_freshness;

#define HEDDLE_MAX_DIMENSIONS 32

/// A view of memory. To crop or slice one, copy it and move `host` (unless null) and `offset` by the same bytes.
/// With neither `host` nor `storage` it is a bounds query. With `host` alone it serves on the CPU only.
typedef struct heddle_buffer {
    void *host; ///< The element at the mins, or null while there is no host memory.
    heddle_storage *storage;
    int64_t offset; ///< Bytes to the element at the mins from that of the view that `storage` was made for.
    heddle_type type;
    int32_t dimensions;
    heddle_dimension *dim;
} heddle_buffer;

/// A kind of device: CUDA, or the emulator.
typedef struct heddle_device_interface heddle_device_interface;

/// Does not open the driver; first use does.
HEDDLE_API const heddle_device_interface *heddle_cuda_interface(void);

typedef struct heddle_context heddle_context;

/// One iteration of a parallel loop. Returns a status.
typedef int (*heddle_task)(heddle_context *context, int64_t index, void *closure);

struct halide_trace_event_t; // In heddle/trace.h.

/// What a call runs with. Zero in a field means its default: for a callback, the one in heddle/halide_handlers.h. The
/// runtime only reads it, so calls may share one.
struct heddle_context {
    uint32_t size;          ///< sizeof(heddle_context), by which fields can be added; 0 means up to `on_error`.
    int32_t device_ordinal; ///< Which GPU, or which context of heddle/cuda_context.h.
    void *user;             ///< For the callbacks.
    const heddle_device_interface *device_interface; ///< The default is CUDA.
    void *stream; ///< A CUstream of that context. The default is the legacy default stream.

    /// Host memory for a pipeline's intermediates, aligned to 128 bytes; null on failure. Set both or neither.
    void *(*allocate)(heddle_context *context, size_t bytes);
    void (*deallocate)(heddle_context *context, void *memory);

    /// Runs `task` for each index in [begin, end) and returns once all have ended, with a failed one's status if
    /// there is any. It may skip the rest after a failure, and must allow nesting.
    int (*parallel_for)(heddle_context *context, heddle_task task, int64_t begin, int64_t end, void *closure);

    /// Called once for a call that fails, on the thread that made it. It must return.
    void (*on_error)(heddle_context *context, int status, const char *message);

    /// Gets each line that print() makes, with its newline, on any thread. The default writes it to standard output.
    void (*print)(heddle_context *context, const char *text);

    /// Gets each traced event, on any thread, and returns an id for it, which later events name as their parent. The
    /// default prints it.
    int32_t (*trace)(heddle_context *context, const struct halide_trace_event_t *event);
};

/// These two call the context's handler, or the default.
HEDDLE_API void heddle_print(heddle_context *context, const char *text);
HEDDLE_API int32_t heddle_trace(heddle_context *context, const struct halide_trace_event_t *event);

// Each of the next three gives a buffer whose type and shape are set a new `storage`, with one reference.

/// Allocates uninitialised host memory, aligned to 128 bytes, and sets `host`.
HEDDLE_API int heddle_buffer_allocate(heddle_context *context, heddle_buffer *buffer);

/// The same with the caller's functions, which need not align. Null stands for malloc or free.
HEDDLE_API int heddle_buffer_allocate_with(heddle_context *context, heddle_buffer *buffer, void *(*allocate)(size_t),
                                           void (*deallocate)(void *));

/// Tracks the caller's memory at `host`, which starts current. Bytes between its elements are never touched.
HEDDLE_API int heddle_buffer_wrap_host(heddle_context *context, heddle_buffer *buffer);

/// Makes the caller's memory on the context's device, whose element at the mins is at `address`, the buffer's device
/// copy. It starts current, and is never freed; ordering its use on different streams is left to the caller.
/// If `storage` is null a new one is made, and `host` may be null; otherwise the view must be all of it.
HEDDLE_API int heddle_buffer_wrap_device(heddle_context *context, heddle_buffer *buffer, uint64_t address);

/// Both accept null. The last release frees what the runtime allocated, and copies nothing back.
HEDDLE_API void heddle_storage_retain(heddle_storage *storage);
HEDDLE_API void heddle_storage_release(heddle_storage *storage);

typedef enum heddle_side { HEDDLE_HOST = 0, HEDDLE_DEVICE = 1 } heddle_side;

/// Makes the buffer current on a heddle_side, allocating and copying as needed, and with `writes` stale on the other.
/// `address`, unless null, receives where the element at the mins is on that side. Only a copy to the host waits for
/// the device; a copy to the device is ordered on the context's stream.
HEDDLE_API int heddle_buffer_acquire(heddle_context *context, const heddle_buffer *buffer, int side, int writes,
                                     void **address);

/// Declares that this view's elements on `side` are the true ones: they were written through a raw pointer.
HEDDLE_API int heddle_buffer_mark_written(heddle_context *context, const heddle_buffer *buffer, int side);

/// Declares that what was written on `side` need not be copied to the other. Only a view of the whole allocation
/// can say so; for a crop it does nothing.
HEDDLE_API void heddle_buffer_mark_clean(const heddle_buffer *buffer, int side);

/// Waits until the device has finished with the buffer.
HEDDLE_API int heddle_buffer_device_sync(heddle_context *context, const heddle_buffer *buffer);

/// Brings the data back if the device's is newer, then frees the device copy or lets go of a wrapped one.
HEDDLE_API int heddle_buffer_device_free(heddle_context *context, const heddle_buffer *buffer);

/// The device that holds a copy of the buffer, or null.
HEDDLE_API const heddle_device_interface *heddle_buffer_device_interface(const heddle_buffer *buffer);

/// Copies, on the host, the elements whose coordinates lie in both buffers. They may overlap in memory.
HEDDLE_API int heddle_buffer_copy(heddle_context *context, const heddle_buffer *from, const heddle_buffer *to);

/// The compute capability of the context's device, such as 90. Fails if there is no driver or no such device.
HEDDLE_API int heddle_device_capability(heddle_context *context, int *capability);

/// Gives the system back the host memory, and the memory on the context's device, that is kept for reuse.
HEDDLE_API int heddle_release_unused_memory(heddle_context *context);

/// Whether freed device memory is kept for reuse, as it is at first. Turning that off gives back what was kept.
HEDDLE_API int heddle_reuse_device_memory(int reuse);
HEDDLE_API int heddle_reuses_device_memory(void);

/// The built-in thread pool, in the form of heddle_context::parallel_for.
HEDDLE_API int heddle_default_parallel_for(heddle_context *context, heddle_task task, int64_t begin, int64_t end,
                                           void *closure);

/// How many threads, the caller among them, a parallel loop uses: HEDDLE_NUM_THREADS, else HL_NUM_THREADS, else the
/// processors that the process may run on; at most 256.
HEDDLE_API int heddle_get_num_threads(void);

/// Zero restores the default. Returns the previous number.
HEDDLE_API int heddle_set_num_threads(int count);

#ifdef __cplusplus
}
#endif
