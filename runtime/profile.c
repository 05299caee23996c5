// Slots, clocks and the sampling thread.
#include "profile_data.h"

#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/// Samples follow a long and a short sleep in turn, and loops may hurry during the long one.
enum { LONG_SLEEP_NANOSECONDS = 1850000, SHORT_SLEEP_NANOSECONDS = 50000, IDLE_TICKS_BEFORE_REST = 100 };

struct heddle_profiler heddle_profiler = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local slot *heddle_running_slot;
_Thread_local measured *heddle_last_profiled;

static bool is_sampling;

static void lock(void) {
    pthread_mutex_lock(&heddle_profiler.lock);
}

static void unlock(void) {
    pthread_mutex_unlock(&heddle_profiler.lock);
}

static void unlock_in_child(void) {
    is_sampling = false;
    unlock();
}

static slot *slot_of(int64_t *words) {
    return (slot *)((char *)words - offsetof(slot, words));
}

static void note_sample(slot *holder, int32_t meter, int64_t now) {
    if (meter == holder->sampled_meter) return;
    if (holder->sampled_meter >= 0)
        add_event((profile_event){holder->owner->meters[holder->sampled_meter].meter.name, TRACK_SAMPLES,
                                  __atomic_load_n(&holder->thread, __ATOMIC_RELAXED), holder->sampled_since,
                                  now - holder->sampled_since});
    holder->sampled_meter = meter;
    holder->sampled_since = now;
}

/// A loop that hurries is taken to be where it was last seen, so its Funcs keep their proportions.
static int32_t meter_shown(measured *pipeline, int64_t word) {
    const int32_t meter = (int32_t)word, loops_meter = (int32_t)(word >> 32) - 1;
    if (loops_meter < 0) return meter;
    int32_t *last_shown = &pipeline->meters[loops_meter].last_shown;
    if (meter != HEDDLE_RT_UNSHOWN) *last_shown = meter - loops_meter;
    return loops_meter + *last_shown;
}

static void sample(measured *pipeline, int64_t tick, bool may_hurry) {
    const int64_t now = profile_clock();
    for (slot *each = __atomic_load_n(&pipeline->slots, __ATOMIC_ACQUIRE); each; each = each->next) {
        const int64_t shown = __atomic_load_n(&each->words[HEDDLE_RT_SHOWN_WORD], __ATOMIC_RELAXED);
        const int32_t meter = meter_shown(pipeline, shown);
        // A loop that outlasted the short sleep is asked for longer, or it might never be seen.
        __atomic_store_n(&each->words[HEDDLE_RT_MAY_HURRY_WORD], may_hurry && (int32_t)shown != HEDDLE_RT_UNSHOWN,
                         __ATOMIC_RELAXED);
        note_sample(each, meter, now);
        if (meter < 0) continue;
        pipeline->meters[meter].samples++;
        measured_meter *root = &pipeline->meters[pipeline->meters[meter].meter.root];
        root->ticks += root->last_tick != tick;
        root->last_tick = tick;
    }
}

static void *keep_sampling(void *unused) {
    static int64_t tick;
    bool may_hurry = false;
    for (bool is_needed = true; is_needed;) {
        nanosleep(&(struct timespec){.tv_nsec = may_hurry ? LONG_SLEEP_NANOSECONDS : SHORT_SLEEP_NANOSECONDS}, NULL);
        may_hurry = !may_hurry;
        lock();
        ++tick;
        is_needed = false;
        for (measured *each = heddle_profiler.pipelines; each; each = each->next) {
            if (!each->ticks_left) continue;
            sample(each, tick, may_hurry);
            each->ticks_left -= !each->running;
            is_needed = true;
        }
        is_sampling = is_needed;
        unlock();
    }
    return unused;
}

static void start_sampling(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread = 0;
    is_sampling = pthread_create(&thread, NULL, keep_sampling, NULL) == 0;
    if (is_sampling) pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static const char *append_text(char **room, const char *text) {
    const char *copy = *room;
    *room = stpcpy(*room, text) + 1;
    return copy;
}

/// With the lock held. Null if there is no memory.
static measured *add_pipeline(const heddle_rt_profile *profile) {
    if (!heddle_profiler.events) {
        if (!(heddle_profiler.events = calloc(MAX_PROFILE_EVENTS, sizeof(profile_event)))) return NULL;
        pthread_atfork(lock, unlock, unlock_in_child);
        atexit(heddle_profile_at_exit);
    }
    const size_t fixed = sizeof(measured) + (size_t)profile->count * sizeof(measured_meter);
    size_t text = strlen(profile->name) + 1;
    for (int64_t i = 0; i < profile->count; ++i) text += strlen(profile->meters[i].name) + 1;
    measured *added = calloc(1, fixed + text);
    if (!added) return NULL;
    char *room = (char *)added + fixed;
    added->name = append_text(&room, profile->name);
    added->count = profile->count;
    for (int64_t i = 0; i < profile->count; ++i) {
        added->meters[i].meter = profile->meters[i];
        added->meters[i].meter.name = append_text(&room, profile->meters[i].name);
    }
    measured **end = &heddle_profiler.pipelines;
    while (*end) end = &(*end)->next;
    return *end = added;
}

static bool claim(slot *candidate) {
    return !__atomic_load_n(&candidate->busy, __ATOMIC_RELAXED) &&
           !__atomic_exchange_n(&candidate->busy, true, __ATOMIC_ACQUIRE);
}

static slot *claim_any(measured *pipeline) {
    for (slot *each = __atomic_load_n(&pipeline->slots, __ATOMIC_ACQUIRE); each; each = each->next)
        if (claim(each)) return each;
    const size_t bytes =
        sizeof(slot) + (size_t)(HEDDLE_RT_FIRST_FIGURE_WORD + HEDDLE_RT_FIGURES * pipeline->count) * sizeof(int64_t);
    slot *added = heddle_system_allocate(bytes);
    if (!added) return NULL;
    memset(added, 0, bytes);
    added->owner = pipeline;
    added->busy = true;
    added->words[HEDDLE_RT_SHOWN_WORD] = added->timed_meter = added->sampled_meter = -1;
    lock();
    added->next = pipeline->slots;
    __atomic_store_n(&pipeline->slots, added, __ATOMIC_RELEASE);
    unlock();
    return added;
}

int heddle_rt_profile_enter(heddle_context *context, heddle_rt_profile *profile, int32_t is_call, int64_t **words) {
    static _Thread_local slot *last_for_task;
    static _Thread_local int32_t thread;
    if (!thread) thread = (int32_t)syscall(SYS_gettid);
    measured *pipeline = __atomic_load_n(&profile->measured, __ATOMIC_ACQUIRE);
    if (!pipeline) {
        lock();
        pipeline = profile->measured ? profile->measured : add_pipeline(profile);
        __atomic_store_n(&profile->measured, pipeline, __ATOMIC_RELEASE);
        unlock();
    }
    slot *own = !is_call && last_for_task && last_for_task->owner == pipeline && claim(last_for_task) ? last_for_task
                : pipeline ? claim_any(pipeline)
                           : NULL;
    if (!own) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "There is no memory for the profiler.");
    __atomic_store_n(&own->thread, thread, __ATOMIC_RELAXED);
    own->is_call = is_call;
    own->outer = heddle_running_slot;
    heddle_running_slot = own;
    heddle_stopwatch = &heddle_profile_stopwatch;
    *words = own->words;
    if (!is_call) {
        last_for_task = own;
        return HEDDLE_OK;
    }
    lock();
    pipeline->running++;
    pipeline->ticks_left = IDLE_TICKS_BEFORE_REST;
    if (!is_sampling) start_sampling();
    unlock();
    own->entered = profile_clock();
    return HEDDLE_OK;
}

int32_t heddle_rt_profile_time(int64_t *words, int32_t meter) {
    slot *own = slot_of(words);
    const int32_t before = own->timed_meter;
    if (before == meter) return before;
    const int64_t now = profile_clock();
    if (before >= 0) {
        measured_meter *root = &own->owner->meters[before];
        lock();
        root->nanoseconds += now - own->timed_since;
        add_event(
            (profile_event){root->meter.name, TRACK_THREAD, own->thread, own->timed_since, now - own->timed_since});
        unlock();
    }
    own->timed_meter = meter;
    own->timed_since = now;
    return before;
}

/// A thread holds one allocation of a Func at a time, so the peak of a call is that of its slots together.
static void settle(measured *pipeline, int64_t now) {
    for (slot *each = pipeline->slots; each; each = each->next) note_sample(each, -1, now);
    for (int64_t i = 0; i < pipeline->count; ++i) {
        int64_t bytes = 0;
        for (slot *each = pipeline->slots; each; each = each->next) {
            bytes += *figure_of(each, i, HEDDLE_RT_PEAK_BYTES);
            *figure_of(each, i, HEDDLE_RT_PEAK_BYTES) = 0;
        }
        if (bytes > pipeline->meters[i].peak_bytes) pipeline->meters[i].peak_bytes = bytes;
    }
}

void heddle_rt_profile_leave(heddle_context *context, int64_t *words) {
    (void)context;
    slot *own = slot_of(words);
    __atomic_store_n(&words[HEDDLE_RT_SHOWN_WORD], -1, __ATOMIC_RELAXED);
    heddle_rt_profile_time(words, -1);
    if (own->is_call) {
        measured *pipeline = heddle_last_profiled = own->owner;
        const int64_t now = profile_clock();
        lock();
        pipeline->calls++;
        pipeline->nanoseconds += now - own->entered;
        add_event((profile_event){pipeline->name, TRACK_THREAD, own->thread, own->entered, now - own->entered});
        if (--pipeline->running == 0) settle(pipeline, now);
        unlock();
    }
    heddle_running_slot = own->outer;
    if (!own->outer) heddle_stopwatch = NULL;
    __atomic_store_n(&own->busy, false, __ATOMIC_RELEASE);
}

void heddle_profile_reset(void) {
    heddle_collect_device_times();
    lock();
    heddle_profiler.event_count = 0;
    for (measured *pipeline = heddle_profiler.pipelines; pipeline; pipeline = pipeline->next) {
        pipeline->calls = pipeline->reported_calls = pipeline->nanoseconds = 0;
        for (int64_t i = 0; i < pipeline->count; ++i)
            pipeline->meters[i] = (measured_meter){.meter = pipeline->meters[i].meter};
        for (device_row *row = pipeline->device_rows; row; row = row->next) {
            row->count = row->nanoseconds = row->bytes = row->transactions = row->least_transactions = 0;
            row->streak = row->untimed = 0;
        }
        for (slot *each = pipeline->slots; each; each = each->next)
            memset(&each->words[HEDDLE_RT_FIRST_FIGURE_WORD], 0,
                   (size_t)(HEDDLE_RT_FIGURES * pipeline->count) * sizeof(int64_t));
    }
    unlock();
}
