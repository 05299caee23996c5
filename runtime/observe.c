// print, require, and the events of a traced pipeline.
#include "view.h"

#include <heddle/trace.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t always = 1;
static const heddle_rt_lanes one_lane = {1, &always};

static int out_of_memory(heddle_context *context) {
    return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "There is no memory for a printed line or a traced event.");
}

static void write_item(FILE *to, char format, int64_t word) {
    double real = 0;
    memcpy(&real, &word, sizeof real);
    switch (format) {
    case 's': fputs(word_pointer(word), to); break;
    case 'p': fprintf(to, "0x%llx", (unsigned long long)word); break;
    case 'b': fputs(word ? "true" : "false", to); break;
    case 'i': fprintf(to, "%lld", (long long)word); break;
    case 'u': fprintf(to, "%llu", (unsigned long long)word); break;
    case 'f': fprintf(to, "%f", real); break;
    default: fprintf(to, "%e", real); break;
    }
}

/// For free(); null if there is no memory.
static char *line_of(const int64_t *words, int64_t lanes, const char *ending) {
    char *line = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&line, &length);
    if (!stream) return NULL;
    const char *formats = word_pointer(words[0]);
    for (int64_t i = 0; formats[i]; ++i) {
        if (i > 0) fputc(' ', stream);
        write_item(stream, formats[i], words[(i + 1) * lanes]);
    }
    fputs(ending, stream);
    fclose(stream);
    return line;
}

int heddle_rt_print(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    if (!lanes) lanes = &one_lane;
    for (int64_t lane = 0; lane < lanes->count; ++lane) {
        if (!lanes->active[lane]) continue;
        char *line = line_of(words + lane, lanes->count, "\n");
        if (!line) return out_of_memory(context);
        heddle_print(context, line);
        free(line);
    }
    return HEDDLE_OK;
}

int heddle_rt_requirement_failed(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    if (!lanes) lanes = &one_lane;
    int64_t lane = 0;
    while (!lanes->active[lane]) ++lane;
    char *line = line_of(words + lane, lanes->count, "\n  Pass inputs that meet the requirement.");
    if (!line) return out_of_memory(context);
    const int status = heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "%s", line);
    free(line);
    return status;
}

int heddle_rt_check_alignment(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)lanes;
    const heddle_buffer *buffer = word_pointer(words[0]);
    if ((uintptr_t)buffer->host % (uintptr_t)words[1] == 0) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                          "%s starts at %p, which is not a multiple of %lld bytes.\n"
                          "  Pass a buffer that does, or remove set_host_alignment.",
                          (const char *)word_pointer(words[2]), buffer->host, (long long)words[1]);
}

enum { NAME, TAG, EVENT, PARENT, ELEMENT, TYPE, VALUE, COUNT, COORDINATES };

/// One event for `width` adjacent lanes, of which `words` is at the first. `room` has a word for each of theirs.
static int32_t trace_lanes(heddle_context *context, const int64_t *words, int64_t lanes, int64_t width, int64_t *room) {
    const heddle_type type = word_type(words[TYPE * lanes]);
    const int64_t size = element_bytes(type), count = words[COUNT * lanes];
    int32_t *coordinates = (int32_t *)(room + width);
    for (int64_t lane = 0; lane < width; ++lane) {
        memcpy((char *)room + lane * size, &words[VALUE * lanes + lane], (size_t)size);
        for (int64_t d = 0; d < count; ++d)
            coordinates[d * width + lane] = (int32_t)words[(COORDINATES + d) * lanes + lane];
    }
    const halide_trace_event_t event = {.func = word_pointer(words[NAME * lanes]),
                                        .value = size ? room : NULL,
                                        .coordinates = coordinates,
                                        .trace_tag = word_pointer(words[TAG * lanes]),
                                        .type = {type.code, type.bits, (uint16_t)width},
                                        .event = (enum halide_trace_event_code_t)words[EVENT * lanes],
                                        .parent_id = (int32_t)words[PARENT * lanes],
                                        .value_index = (int32_t)words[ELEMENT * lanes],
                                        .dimensions = (int32_t)(count * width)};
    return heddle_trace(context, &event);
}

int heddle_rt_trace(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    if (!lanes) lanes = &one_lane;
    const int64_t count = lanes->count;
    int64_t *room = malloc((size_t)((words[COUNT * count] + 1) * count) * sizeof *room), active = 0;
    if (!room) return out_of_memory(context);
    for (int64_t lane = 0; lane < count; ++lane) active += lanes->active[lane];
    if (active == count) {
        words[0] = trace_lanes(context, words, count, count, room);
    } else {
        for (int64_t lane = 0; lane < count; ++lane)
            if (lanes->active[lane]) trace_lanes(context, words + lane, count, 1, room);
    }
    free(room);
    return HEDDLE_OK;
}

int heddle_rt_trace_shape(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)lanes;
    char formats[2 * HEDDLE_MAX_DIMENSIONS + 3] = "s";
    memset(formats + 1, 'i', (size_t)(2 * words[3] + 1));
    halide_trace_event_t event = {
        .func = word_pointer(words[0]), .event = halide_trace_tag, .parent_id = (int32_t)words[2]};
    words[2] = words[1];
    words[1] = (int64_t)(intptr_t)formats;
    char *tag = line_of(words + 1, 1, "");
    if (!tag) return out_of_memory(context);
    event.trace_tag = tag;
    heddle_trace(context, &event);
    free(tag);
    return HEDDLE_OK;
}
