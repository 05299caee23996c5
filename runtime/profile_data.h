// What the profiler's files share. Nothing here is ever freed, since code that was unloaded is still reported.
#pragma once

#include "internal.h"
#include "profile.h"

#include <pthread.h>
#include <time.h>

typedef struct {
    heddle_rt_meter meter;
    int64_t nanoseconds, ticks, last_tick; ///< Of a root: its time, and how often it was found running.
    int64_t samples, peak_bytes;
    int32_t last_shown; ///< In its loops that may hurry, less its own number.
} measured_meter;

/// A kernel, its accesses of one buffer, or the copies of one buffer in one direction.
typedef struct device_row {
    struct device_row *next;
    int32_t kind;
    int64_t count, nanoseconds, bytes, transactions, least_transactions;
    /// A kernel's latest launches: their blocks, how many in a row had as many, the time of the last that was timed,
    /// and how many have gone untimed since.
    int64_t blocks, streak, latest_nanoseconds, untimed;
    char name[];
} device_row;

typedef struct slot {
    struct slot *next, *outer; ///< In its pipeline; on its thread.
    struct measured *owner;
    bool busy, is_call;
    int32_t thread, timed_meter, sampled_meter;
    int64_t entered, timed_since, sampled_since, device_since;
    void *stamp;
    device_row *timed_row; ///< Null between timings.
    int64_t timed_size, timed_count;
    _Alignas(64) int64_t words[];
} slot;

typedef struct measured {
    struct measured *next;
    const char *name;
    slot *slots; ///< Only grows, so it is read without the lock.
    device_row *device_rows;
    int64_t calls, reported_calls, running, nanoseconds, count;
    int32_t ticks_left; ///< Until the sampler leaves it alone.
    measured_meter meters[];
} measured;

typedef enum { TRACK_THREAD, TRACK_SAMPLES, TRACK_DEVICE } track_kind;

typedef struct {
    const char *name;
    track_kind kind;
    int32_t track;
    int64_t start, nanoseconds;
} profile_event;

enum { MAX_PROFILE_EVENTS = 1 << 16 };

extern struct heddle_profiler {
    pthread_mutex_t lock;
    measured *pipelines;   ///< In the order of their first calls.
    profile_event *events; ///< A ring.
    int64_t event_count;
} heddle_profiler;

extern _Thread_local slot *heddle_running_slot;
extern _Thread_local measured *heddle_last_profiled;

static inline int64_t profile_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int64_t *figure_of(slot *holder, int64_t meter, int figure) {
    return &holder->words[HEDDLE_RT_FIRST_FIGURE_WORD + HEDDLE_RT_FIGURES * meter + figure];
}

/// With the lock held.
static inline void add_event(profile_event event) {
    heddle_profiler.events[heddle_profiler.event_count++ % MAX_PROFILE_EVENTS] = event;
}

extern const device_stopwatch heddle_profile_stopwatch;

/// Waits for the kernels and copies that have been timed, and adds them up. The lock must not be held.
void heddle_collect_device_times(void);

/// Prints what has not been printed, and writes the trace that HEDDLE_PROFILE_TRACE asks for.
void heddle_profile_at_exit(void);
