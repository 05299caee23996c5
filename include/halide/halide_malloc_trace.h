// Prints a line for each block of host memory that a pipeline takes or frees.
#pragma once

#include "HalideRuntime.h"

#include <cstdio>

namespace Halide::Tools {

inline void *halide_malloc_trace(void *user_context, size_t bytes) {
    void *memory = heddle_halide_default_malloc(user_context, bytes);
    char line[96];
    std::snprintf(line, sizeof line, "halide_malloc => %p, size:%zu\n", memory, bytes);
    heddle_halide_print(user_context, line);
    return memory;
}

inline void halide_free_trace(void *user_context, void *memory) {
    char line[96];
    std::snprintf(line, sizeof line, "halide_free => %p\n", memory);
    heddle_halide_print(user_context, line);
    heddle_halide_default_free(user_context, memory);
}

/// For every call that has no allocator of its own.
inline void halide_enable_malloc_trace() {
    heddle_halide_set_custom_malloc(halide_malloc_trace);
    heddle_halide_set_custom_free(halide_free_trace);
}

} // namespace Halide::Tools
