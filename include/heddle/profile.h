// What pipelines compiled with the target feature `profile` have measured. Valid C11 and C++17. docs/profiling.md is
// the reference.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HEDDLE_PROFILE_PIPELINE,
    HEDDLE_PROFILE_FUNC,
    HEDDLE_PROFILE_KERNEL,
    HEDDLE_PROFILE_COPY,
    HEDDLE_PROFILE_GLOBAL_ACCESSES, ///< From the emulator: those of one Func or input, by one kernel.
    HEDDLE_PROFILE_SHARED_ACCESSES,
};

/// Later versions may add fields at the end.
typedef struct heddle_profile_row {
    const char *pipeline, *name; ///< They last as long as the process.
    int32_t kind;
    int32_t in_kernel;    ///< For a Func: its time is its kernel's, and its recomputation is an upper bound.
    int64_t count;        ///< Calls of the pipeline, launches, copies, or a warp's accesses.
    double seconds;       ///< In all of the pipeline's calls together.
    double threads;       ///< How many, on average, worked on the compute_root Func that holds it. 0 if not known.
    double recomputation; ///< Points computed over points needed. 0 if not known.
    int64_t bytes;        ///< A Func's peak memory, or all that was copied.
    /// For accesses: the 32-byte sectors of global memory, or the passes over shared memory's banks, that they took;
    /// and the fewest that could carry their bytes.
    int64_t transactions, least_transactions;
} heddle_profile_row;

/// Calls `visit` for each pipeline that has run, and after it for its Funcs and its work on devices. It waits for the
/// kernels. `visit` must not run a profiled pipeline, or call any of these functions.
HEDDLE_API void heddle_profile_rows(void (*visit)(void *user, const heddle_profile_row *row), void *user);

/// Prints the rows as tables, through heddle_print. The context may be null.
HEDDLE_API void heddle_profile_report(heddle_context *context);

/// Writes the latest 65,536 events in Chrome's trace format, which Perfetto opens. Returns a heddle_status.
HEDDLE_API int heddle_profile_write_trace(heddle_context *context, const char *path);

/// Forgets all that has been measured. A call that is running may be counted in part.
HEDDLE_API void heddle_profile_reset(void);

#ifdef __cplusplus
}
#endif
