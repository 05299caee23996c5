// What a profiled pipeline calls.
//
// Each call, and each task of it, holds a slot: an array of words. One shows which meter its thread is working for, or
// -1, and a thread of the profiler's own samples that. The last are three figures for each meter, in the order of
// ir::Tally::Figure. A root meter's time is measured, and the samples only share it out.
//
// A loop with a short body would spend much of its time on showing meters, so it shows HEDDLE_RT_UNSHOWN instead while
// the sampler says that it may hurry. Throughout such a loop, the word's upper half is one more than the loop's meter.
#pragma once

#include <heddle/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HEDDLE_RT_SHOWN_WORD, HEDDLE_RT_MAY_HURRY_WORD, HEDDLE_RT_FIRST_FIGURE_WORD };
enum { HEDDLE_RT_UNSHOWN = -2 };
enum { HEDDLE_RT_POINTS_COMPUTED, HEDDLE_RT_POINTS_NEEDED, HEDDLE_RT_PEAK_BYTES, HEDDLE_RT_FIGURES };

/// As ir::Meter.
typedef struct heddle_rt_meter {
    const char *name;
    int32_t func, root, in_kernel;
} heddle_rt_meter;

/// In writable memory, with `measured` null at first.
typedef struct heddle_rt_profile {
    const char *name;
    const heddle_rt_meter *meters;
    int64_t count;
    void *measured;
} heddle_rt_profile;

HEDDLE_API int heddle_rt_profile_enter(heddle_context *context, heddle_rt_profile *profile, int32_t is_call,
                                       int64_t **words);
HEDDLE_API void heddle_rt_profile_leave(heddle_context *context, int64_t *words);

/// Stops the slot's clock, and starts it for the root `meter` unless that is -1. Returns the one it was running for.
HEDDLE_API int32_t heddle_rt_profile_time(int64_t *words, int32_t meter);

/// Whether this thread is in a profiled pipeline.
HEDDLE_API int heddle_rt_is_profiling(void);
/// If so, adds the `count` and the transactions of a row of accesses to that pipeline's row of the same name and kind.
HEDDLE_API void heddle_rt_profile_accesses(const heddle_profile_row *accesses);

/// Prints the table of the pipeline that this thread last called, unless it has not run since that was last printed.
HEDDLE_API void heddle_rt_profile_report_last(heddle_context *context);

#ifdef __cplusplus
}
#endif
