// Reads the words that generated code passes to a routine (routines.h).
#pragma once

#include "internal.h"
#include "routines.h"

static inline void *word_pointer(int64_t word) {
    return (void *)(intptr_t)word; // NOLINT(performance-no-int-to-ptr)
}

static inline heddle_type word_type(int64_t word) {
    return (heddle_type){(uint8_t)word, (uint8_t)(word >> 8), 1};
}

typedef struct {
    int64_t min, extent, stride;
} view_dimension;

typedef struct {
    int64_t address, type, dimensions;
    view_dimension dim[];
} view;

static inline const view *next_view(const view *from) {
    return (const view *)&from->dim[from->dimensions];
}

int64_t heddle_view_bytes(const view *of);

/// Calls `visit` on each run of adjacent elements, with dimension 0 varying fastest.
void heddle_view_runs(const view *of, void (*visit)(void *run, size_t bytes, void *state), void *state);
