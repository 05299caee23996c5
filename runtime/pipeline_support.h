// What generated code calls. A pipeline's entry is a heddle_rt_entry, and goes like this (see lib/ir/module.h):
//
//     heddle_rt_facts facts[argument_count];
//     int status = heddle_rt_check_arguments(context, &signature, args, facts);
//     if (status < 0) return status;
//     if (failed_bits) return heddle_rt_assumptions_failed(failed_bits);
//     if (status == HEDDLE_RT_BOUNDS_QUERY) return heddle_rt_answer_query(context, &signature, args, regions);
//     ... checks ...
//     if ((status = heddle_rt_check_regions(context, &signature, args, regions))) return status;
//     ... body ...
//
// The context may be null everywhere. A routine that fails has already reported why: the caller frees what it holds
// and returns the status. Every routine that frees accepts null.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/// args[i] points to a heddle_buffer or to a scalar.
typedef int (*heddle_rt_entry)(heddle_context *context, void **args);

/// Statuses that are not errors.
enum { HEDDLE_RT_ASSUMPTIONS_FAILED = 1, HEDDLE_RT_BOUNDS_QUERY = 2 };

/// As ir::ArgumentKind and ir::Overlap.
enum { HEDDLE_RT_SCALAR = 0, HEDDLE_RT_INPUT = 1, HEDDLE_RT_OUTPUT = 2 };
enum { HEDDLE_RT_OVERLAP_NONE = 0, HEDDLE_RT_OVERLAP_SAME_POSITIONS = 1, HEDDLE_RT_OVERLAP_OTHER = 2 };

typedef struct heddle_rt_argument {
    const char *name;
    const char *required_by; ///< Who needs the region, as a noun, then lines that say why and what to do. May be null.
    const char *file;        ///< May be null.
    int32_t line;
    int32_t kind;
    heddle_type type;
    int32_t dimensions;
} heddle_rt_argument;

typedef struct heddle_rt_signature {
    const char *name;
    const heddle_rt_argument *arguments;
    int32_t argument_count;
    int32_t uses_device;
} heddle_rt_signature;

typedef struct heddle_rt_facts {
    int32_t overlap;      ///< The worst with any output but itself. One too hard to decide counts as OTHER.
    int32_t misalignment; ///< Of the device address, present or future, modulo 16. 0 unless `uses_device`.
    int32_t is_query;
} heddle_rt_facts;

/// Checks for nulls, types, dimensions, negative extents, coordinates past int32, offsets past int64 and host
/// pointers not aligned to their type. Fills facts[i] for every argument i, scalars too. Returns an error,
/// HEDDLE_OK, or HEDDLE_RT_BOUNDS_QUERY if any buffer is one.
HEDDLE_API int heddle_rt_check_arguments(heddle_context *context, const heddle_rt_signature *signature, void **args,
                                         heddle_rt_facts *facts);

/// Keeps `bits` for this thread and returns HEDDLE_RT_ASSUMPTIONS_FAILED, telling no handler.
HEDDLE_API int heddle_rt_assumptions_failed(uint64_t bits);
/// For the entry's caller: the bits last kept on this thread.
HEDDLE_API uint64_t heddle_rt_failed_assumptions(void);

// `regions` holds, for each buffer argument in order: `used` (0 or 1), then the required min and max (inclusive) of
// each dimension. A region with max < min in any dimension is empty, and any buffer covers it.

/// Gives each buffer that is a query its region, with dense strides. An input that is not used becomes empty.
/// `shapes`, unless null, holds for each argument a 0, or a 1 and the min, extent and stride to give each dimension.
HEDDLE_API int heddle_rt_answer_query(heddle_context *context, const heddle_rt_signature *signature, void **args,
                                      const int64_t *regions, const int64_t *shapes);
/// Fails unless each used buffer covers its region.
HEDDLE_API int heddle_rt_check_regions(heddle_context *context, const heddle_rt_signature *signature, void **args,
                                       const int64_t *regions);

/// Reports a failed ir::Assert: `value_count + 1` parts with the values between them. `kind` is a heddle::ErrorKind.
/// Returns that kind's status.
HEDDLE_API int heddle_rt_assert_failed(heddle_context *context, int32_t kind, const char *const *parts,
                                       const int64_t *values, int32_t value_count);

// The three allocators take the product of `element_bytes` and the extents, and set their result to null on failure.

/// Aligned to 128 bytes.
HEDDLE_API int heddle_rt_allocate_heap(heddle_context *context, const char *name, int32_t element_bytes,
                                       const int64_t *extents, int32_t extent_count, void **memory);
HEDDLE_API void heddle_rt_free_heap(heddle_context *context, void *memory);

/// Aligned to 256 bytes; null if empty.
HEDDLE_API int heddle_rt_allocate_device(heddle_context *context, const char *name, int32_t element_bytes,
                                         const int64_t *extents, int32_t extent_count, void **memory);
HEDDLE_API void heddle_rt_free_device(heddle_context *context, void *memory);

/// A buffer that is only to be given to heddle_rt_acquire. Each side is allocated when first acquired.
HEDDLE_API int heddle_rt_allocate_mirrored(heddle_context *context, const char *name, int32_t element_bytes,
                                           const int64_t *extents, int32_t extent_count, heddle_buffer **buffer);
HEDDLE_API void heddle_rt_free_mirrored(heddle_context *context, heddle_buffer *buffer);

/// heddle_buffer_acquire with a name for messages; `side` is an ir::Side. `address` receives offset 0, and there
/// is nothing to release.
HEDDLE_API int heddle_rt_acquire(heddle_context *context, const char *name, const heddle_buffer *buffer, int32_t side,
                                 int32_t writes, void **address);

/// Runs `task` for each index in [begin, end), which may be empty, on the context's pool. The first failure wins.
HEDDLE_API int heddle_rt_parallel_for(heddle_context *context, heddle_task task, int64_t begin, int64_t end,
                                      void *closure);

// These two live in writable memory, with `loaded` null at first.

typedef struct heddle_rt_module {
    const void *image; ///< For CUDA, PTX ending in a zero byte.
    uint64_t size;
    void *loaded;
} heddle_rt_module;

typedef struct heddle_rt_kernel {
    heddle_rt_module *module;
    const char *symbol;
    const char *name; ///< The user's, for messages.
    void *loaded;
    /// If not 0, the kernel's first two parameters are int32s that it adds to its block indices in y and z. The
    /// runtime fills parameters[0] and [1] itself, and runs a grid past the hardware's as several launches.
    /// If 0, such a grid is an error.
    int32_t takes_block_base;
} heddle_rt_kernel;

/// `shape` is blocks x, y, z; threads x, y, z; bytes of dynamic shared memory. Does nothing if a count of blocks or
/// threads is 0 or less. `parameters` has one pointer to each parameter's value. Loads the module on first use.
HEDDLE_API int heddle_rt_launch(heddle_context *context, heddle_rt_kernel *kernel, const int64_t *shape,
                                void **parameters);

/// Fills the 128 bytes of a kernel's parameter that let it copy tiles of `rows` rows of 128 bytes, from the matrix at
/// `address` whose rows are `stride` elements apart. The kernel must not use it if a row is shorter than a tile's.
HEDDLE_API int heddle_rt_make_tile_map(heddle_context *context, void *map, uint64_t address, int64_t stride,
                                       int32_t element_bytes, int32_t rows);

/// Loads the module before its first launch. No call may be using it, so this waits for no other load.
HEDDLE_API int heddle_rt_load_module(heddle_context *context, heddle_rt_module *module);
/// Unloads the module from every device, and resets it and its kernels. No call may be using it.
HEDDLE_API void heddle_rt_release_module(heddle_rt_module *module);

/// The address of the heddle_rt_ routine of that name, or null: a JIT binds its code with this.
HEDDLE_API void *heddle_rt_find_symbol(const char *name);

#ifdef __cplusplus
}
#endif
