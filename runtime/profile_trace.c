// The profiler's events in Chrome's trace format. Each kind of track is a process there.
#include "profile_data.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void write_string(FILE *file, const char *text) {
    fputc('"', file);
    for (const unsigned char *c = (const unsigned char *)text; *c; ++c)
        fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputc('"', file);
}

/// Without %f, whose point is a comma in some locales.
static void write_microseconds(FILE *file, const char *key, int64_t nanoseconds) {
    fprintf(file, ", \"%s\": %lld.%03d", key, (long long)(nanoseconds / 1000), (int)(nanoseconds % 1000));
}

static void write_events(FILE *file) {
    static const char *const kinds[] = {"Calls and root Funcs", "Samples", "Devices"};
    fputs("{\"otherData\": {\"heddle_trace_version\": 1}, \"traceEvents\": [", file);
    for (int kind = TRACK_THREAD; kind <= TRACK_DEVICE; ++kind)
        fprintf(file, "%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, \"args\": {\"name\": \"%s\"}}",
                kind == TRACK_THREAD ? "" : ",", kind + 1, kinds[kind]);
    const int64_t end = heddle_profiler.event_count;
    for (int64_t i = end > MAX_PROFILE_EVENTS ? end - MAX_PROFILE_EVENTS : 0; i < end; ++i) {
        const profile_event *event = &heddle_profiler.events[i % MAX_PROFILE_EVENTS];
        fprintf(file, ",\n{\"ph\": \"X\", \"pid\": %d, \"tid\": %d, \"name\": ", (int)event->kind + 1, event->track);
        write_string(file, event->name);
        write_microseconds(file, "ts", event->start);
        write_microseconds(file, "dur", event->nanoseconds);
        fputc('}', file);
    }
    fputs("\n]}\n", file);
}

int heddle_profile_write_trace(heddle_context *context, const char *path) {
    if (!path) return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "A trace needs a path, and was given null.");
    heddle_collect_device_times();
    FILE *file = fopen(path, "we");
    if (file) {
        pthread_mutex_lock(&heddle_profiler.lock);
        write_events(file);
        pthread_mutex_unlock(&heddle_profiler.lock);
        const bool failed = ferror(file);
        if (fclose(file) == 0 && !failed) return HEDDLE_OK;
    }
    char reason[128];
    return heddle_rt_fail(context, HEDDLE_ERROR_FILE, "Cannot write the trace \"%s\": %s.\nGive a path that can be.",
                          path, strerror_r(errno, reason, sizeof reason));
}
