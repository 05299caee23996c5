// Times kernels and copies by marks in their stream, which are read long after, so that the host need not wait.
#include "profile_data.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PENDING = 1024 };
/// Marks cost the device about 3 us, so a short kernel that is launched alike again and again is only sampled. The
/// period is prime, so as not to keep step with a loop.
enum { ALWAYS_TIMED = 16, SAMPLE_PERIOD = 31, LONG_NANOSECONDS = 300000 };

typedef struct {
    const heddle_device_interface *device;
    int32_t ordinal;
    void *from, *to;
    device_row *row;
    int64_t submitted, host_nanoseconds, size;
    int64_t count; ///< The launches that it stands for.
} timing;

static struct {
    pthread_mutex_t lock; ///< Taken before the profiler's.
    timing *ring;
    int64_t first, end;
    int64_t idle_from; ///< When the last one collected ended.
} pending = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int64_t duration_of(const timing *work) {
    heddle_context context = {.device_ordinal = work->ordinal, .device_interface = work->device};
    return work->device->stamp ? work->device->nanoseconds_between(&context, work->from, work->to)
                               : work->host_nanoseconds;
}

static void collect_first(void) {
    const timing *work = &pending.ring[pending.first++ % MAX_PENDING];
    const int64_t nanoseconds = duration_of(work);
    if (nanoseconds < 0) return;
    // Only its length is measured. It is drawn from when it was asked for, or when the one before it ended.
    const int64_t start = work->submitted > pending.idle_from ? work->submitted : pending.idle_from;
    pending.idle_from = start + nanoseconds;
    pthread_mutex_lock(&heddle_profiler.lock);
    work->row->count += work->count;
    work->row->nanoseconds += nanoseconds * work->count;
    if (work->size == work->row->blocks) work->row->latest_nanoseconds = nanoseconds;
    if (work->row->kind == HEDDLE_PROFILE_COPY) work->row->bytes += work->size;
    add_event((profile_event){work->row->name, TRACK_DEVICE, work->ordinal, start, nanoseconds});
    pthread_mutex_unlock(&heddle_profiler.lock);
}

void heddle_collect_device_times(void) {
    pthread_mutex_lock(&pending.lock);
    while (pending.first < pending.end) collect_first();
    pthread_mutex_unlock(&pending.lock);
}

static device_row *row_for(measured *pipeline, int32_t kind, const char *name, const char *suffix) {
    const size_t length = strlen(name), bytes = length + strlen(suffix) + 1;
    pthread_mutex_lock(&heddle_profiler.lock);
    device_row **at = &pipeline->device_rows;
    while (*at && ((*at)->kind != kind || strncmp((*at)->name, name, length) != 0 ||
                   strcmp((*at)->name + length, suffix) != 0))
        at = &(*at)->next;
    if (!*at && (*at = calloc(1, sizeof(device_row) + bytes))) {
        (*at)->kind = kind;
        snprintf((*at)->name, bytes, "%s%s", name, suffix);
    }
    device_row *row = *at;
    pthread_mutex_unlock(&heddle_profiler.lock);
    return row;
}

static void *stamp(heddle_context *context) {
    return device_of(context)->stamp ? device_of(context)->stamp(context) : NULL;
}

/// How many launches this one's time is to stand for: 0 if it is not to be timed.
static int64_t sample(device_row *row, int64_t blocks) {
    pthread_mutex_lock(&heddle_profiler.lock);
    int64_t count = 1;
    if (blocks != row->blocks && !row->untimed) {
        row->blocks = blocks;
        row->streak = 0;
    }
    if (blocks == row->blocks) {
        row->untimed++;
        const bool is_timed =
            row->streak++ < ALWAYS_TIMED || row->untimed == SAMPLE_PERIOD || row->latest_nanoseconds > LONG_NANOSECONDS;
        count = is_timed ? row->untimed : 0;
        row->untimed -= count;
    }
    pthread_mutex_unlock(&heddle_profiler.lock);
    return count;
}

static void start(heddle_context *context, device_work kind, const char *name, int64_t size) {
    slot *own = heddle_running_slot;
    const char *suffix = kind == KERNEL ? "" : kind == COPY_TO_HOST ? " to the host" : " to the device";
    device_row *row = row_for(own->owner, kind == KERNEL ? HEDDLE_PROFILE_KERNEL : HEDDLE_PROFILE_COPY, name, suffix);
    own->timed_count = row && kind == KERNEL && device_of(context)->stamp ? sample(row, size) : 1;
    own->timed_row = own->timed_count ? row : NULL;
    if (!own->timed_row) return;
    own->timed_size = size;
    own->device_since = profile_clock();
    own->stamp = stamp(context);
}

static void stop(heddle_context *context) {
    const slot *own = heddle_running_slot;
    if (!own->timed_row) return;
    timing work = {device_of(context), context->device_ordinal, own->stamp, stamp(context), own->timed_row};
    work.submitted = own->device_since;
    work.host_nanoseconds = profile_clock() - work.submitted;
    work.size = own->timed_size;
    work.count = own->timed_count;

    pthread_mutex_lock(&pending.lock);
    // Registered once more, so that it runs before the driver's own handler.
    if (!pending.ring && (pending.ring = malloc(MAX_PENDING * sizeof(timing)))) atexit(heddle_profile_at_exit);
    if (pending.ring) {
        if (pending.end - pending.first == MAX_PENDING) collect_first();
        pending.ring[pending.end++ % MAX_PENDING] = work;
    } else {
        duration_of(&work); // Which frees the marks.
    }
    pthread_mutex_unlock(&pending.lock);
}

const device_stopwatch heddle_profile_stopwatch = {start, stop};

int heddle_rt_is_profiling(void) {
    return heddle_running_slot != NULL;
}

void heddle_rt_profile_accesses(const heddle_profile_row *accesses) {
    device_row *row =
        heddle_running_slot ? row_for(heddle_running_slot->owner, accesses->kind, accesses->name, "") : NULL;
    if (!row) return;
    pthread_mutex_lock(&heddle_profiler.lock);
    row->count += accesses->count;
    row->transactions += accesses->transactions;
    row->least_transactions += accesses->least_transactions;
    pthread_mutex_unlock(&heddle_profiler.lock);
}
