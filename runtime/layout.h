// Where a strided view's bytes lie: its span, its contiguous runs, and whether it meets another view.
#pragma once

#include "internal.h"

/// No view reaches further than this many bytes from its element at the mins, so sums of a few spans cannot overflow.
#define MAX_REACH ((int64_t)1 << 59)

/// Bytes from the element at the mins: the first, and one past the last. Equal if the view is empty.
typedef struct {
    int64_t low, high;
} span;

/// False if an extent is negative or the view reaches too far.
static inline bool span_of(const heddle_buffer *view, span *result) {
    const int64_t size = element_bytes(view->type);
    __int128 low = 0, high = 0;
    bool empty = false;
    for (int d = 0; d < view->dimensions; ++d) {
        const heddle_dimension dimension = view->dim[d];
        if (dimension.extent < 0) return false;
        empty |= dimension.extent == 0;
        const __int128 reach = (__int128)dimension.stride * (dimension.extent - 1);
        if (reach < 0)
            low += reach;
        else
            high += reach;
    }
    if (empty) {
        *result = (span){0, 0};
        return true;
    }
    if ((high - low) * size > MAX_REACH) return false;
    *result = (span){(int64_t)low * size, ((int64_t)high + 1) * size};
    return true;
}

/// span_of for a view that nothing has checked yet, with an error if it is ill-formed.
int heddle_checked_span(heddle_context *context, const heddle_buffer *view, span *result);

/// A copy between two views of equal extents, as loops around one contiguous run. Everything is in bytes.
typedef struct {
    int64_t run, run_count;
    int64_t from_start, to_start; ///< Of the first run, from each view's element at the mins.
    int loop_count;
    struct copy_loop {
        int64_t extent, from, to;
    } loops[HEDDLE_MAX_DIMENSIONS]; ///< The innermost first.
} copy_plan;

/// The views must not be empty.
void heddle_plan_copy(const heddle_buffer *from, const heddle_buffer *to, copy_plan *plan);

/// Where run `index` of `plan->run_count` starts in the source.
int64_t heddle_run_offset(const copy_plan *plan, int64_t index);

/// The pointers are to the elements at the mins.
void heddle_run_copy(const copy_plan *plan, const char *from, char *to);

/// A HEDDLE_RT_OVERLAP_ value for two views whose spans meet. b's element at the mins is `distance` bytes after a's.
int heddle_overlap(const heddle_buffer *a, span a_span, const heddle_buffer *b, span b_span, int64_t distance);
