// A traced event as Halide prints it: "Store f.0(<0, 1>, <7, 7>) = <2.000000, 3.000000>".
#include "handlers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float float_from(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float half_from(uint32_t bits) {
    // In a float's fields, a finite half lacks only the difference between the two exponent biases.
    const uint32_t moved = (bits & 0x7fff) << 13;
    const float size = (bits & 0x7c00) == 0x7c00 ? float_from(moved | 0x7f800000) : float_from(moved) * 0x1p112F;
    return bits & 0x8000 ? -size : size;
}

static void write_value(FILE *line, halide_type_t type, const char *address) {
    uint64_t bits = 0;
    double real = 0;
    const int size = type.bits < 64 ? (type.bits + 7) / 8 : 8, spare = (64 - 8 * size) % 64;
    memcpy(&bits, address, (size_t)size);
    memcpy(&real, &bits, sizeof real);
    switch (type.code) {
    case halide_type_int: fprintf(line, "%" PRId64, (int64_t)(bits << spare) >> spare); break;
    case halide_type_uint: fprintf(line, "%" PRIu64, bits); break;
    case halide_type_bfloat: fprintf(line, "%e", float_from((uint32_t)bits << 16)); break;
    case halide_type_float:
        if (size == 4)
            fprintf(line, "%f", float_from((uint32_t)bits));
        else
            fprintf(line, "%e", size == 2 ? half_from((uint32_t)bits) : real);
        break;
    default: fprintf(line, "0x%" PRIx64, bits);
    }
}

/// Lanes are grouped in angle brackets.
static void write_list(FILE *line, halide_type_t type, const void *values, int count, int lanes) {
    for (int i = 0; i < count; ++i) {
        if (i) fputs(", ", line);
        if (lanes > 1 && i % lanes == 0) fputc('<', line);
        write_value(line, type, (const char *)values + (ptrdiff_t)i * ((type.bits + 7) / 8));
        if (lanes > 1 && i % lanes == lanes - 1) fputc('>', line);
    }
}

char *heddle_describe_event(const halide_trace_event_t *event) {
    static const char *const names[] = {
        "Load",    "Store",       "Begin realization", "End realization", "Produce", "End produce",
        "Consume", "End consume", "Begin pipeline",    "End pipeline",    "Tag"};
    char *text = NULL;
    size_t length = 0;
    FILE *line = open_memstream(&text, &length);
    if (!line) return NULL;

    const bool is_access = event->event == halide_trace_load || event->event == halide_trace_store;
    const int lanes = is_access && event->type.lanes ? event->type.lanes : 1;
    fprintf(line, "%s %s.%d(", (unsigned)event->event <= halide_trace_tag ? names[event->event] : "Unknown",
            event->func ? event->func : "", event->value_index);
    if (event->coordinates)
        write_list(line, (halide_type_t){halide_type_int, 32, 1}, event->coordinates, event->dimensions, lanes);
    fputc(')', line);
    if (is_access && event->value) {
        fputs(" = ", line);
        write_list(line, event->type, event->value, lanes, lanes);
    }
    if (event->trace_tag && *event->trace_tag) fprintf(line, " tag = \"%s\"", event->trace_tag);
    fputc('\n', line);
    if (fclose(line) == 0) return text;
    free(text);
    return NULL;
}
