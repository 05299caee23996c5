// Whether two strided views share a byte.
//
// Count a byte of one view up from its lowest, and a byte of the other down from its highest. They are the same byte
// when the two counts add up to the distance between those ends: sum(stride[i] * n[i]) = distance, with each n[i]
// bounded. That is hard in general, but for nested strides each n[i], largest stride first, has two or three choices.
#include "layout.h"

#include <stdlib.h>

enum { SEARCH_BUDGET = 4096 };

typedef struct {
    int count;
    struct term {
        int64_t stride, most;
    } terms[2 * HEDDLE_MAX_DIMENSIONS]; ///< The largest stride first.
} sum;

static void add_term(sum *to, int64_t stride, int64_t most) {
    int place = 0;
    while (place < to->count && to->terms[place].stride > stride) ++place;
    if (place < to->count && to->terms[place].stride == stride) {
        to->terms[place].most += most;
        return;
    }
    for (int i = to->count++; i > place; --i) to->terms[i] = to->terms[i - 1];
    to->terms[place] = (struct term){stride, most};
}

static void add_view(sum *to, const heddle_buffer *view) {
    for (int d = 0; d < view->dimensions; ++d)
        if (view->dim[d].extent > 1 && view->dim[d].stride)
            add_term(to, llabs(view->dim[d].stride) * element_bytes(view->type), view->dim[d].extent - 1);
}

/// Whether the terms from `first` on, and the bytes within elements, can make `target`. `reach` is the most that they
/// can make. Says yes once the budget is spent.
static bool can_make(const sum *all, int first, int64_t target, int64_t reach, int *budget) {
    if (first == all->count || --*budget < 0) return true;
    const struct term term = all->terms[first];
    const int64_t rest = reach - term.stride * term.most;
    const int64_t least = target > rest ? (target - rest + term.stride - 1) / term.stride : 0;
    for (int64_t n = least; n <= term.most && n * term.stride <= target; ++n)
        if (can_make(all, first + 1, target - n * term.stride, rest, budget)) return true;
    return false;
}

static int64_t gcd(int64_t a, int64_t b) {
    return b ? gcd(b, a % b) : a;
}

/// Whether one map from coordinates to addresses serves both views, and gives each point an address of its own.
static bool same_positions(const heddle_buffer *a, const heddle_buffer *b, int64_t distance) {
    const int64_t size = element_bytes(a->type);
    if (size != element_bytes(b->type) || a->dimensions != b->dimensions) return false;
    sum both = {.count = 0};
    __int128 expected = 0;
    for (int d = 0; d < a->dimensions; ++d) {
        const heddle_dimension x = a->dim[d], y = b->dim[d];
        const int64_t x_end = (int64_t)x.min + x.extent, y_end = (int64_t)y.min + y.extent;
        const int64_t most = (x_end > y_end ? x_end : y_end) - (x.min < y.min ? x.min : y.min) - 1;
        if (most == 0) continue;
        if (x.extent > 1 && y.extent > 1 && x.stride != y.stride) return false;
        const int64_t stride = x.extent > 1 ? x.stride : y.stride; // With one element, any stride describes a view.
        if (stride == 0 || stride < -MAX_REACH || stride > MAX_REACH) return false;
        expected += (__int128)stride * ((int64_t)y.min - x.min);
        const int before = both.count;
        add_term(&both, llabs(stride), most);
        if (both.count == before) return false;
    }
    __int128 reach = 0;
    for (int i = both.count; i-- > 0;) {
        if (both.terms[i].stride <= reach) return false;
        reach += (__int128)both.terms[i].stride * both.terms[i].most;
    }
    return expected * size == distance;
}

int heddle_overlap(const heddle_buffer *a, span a_span, const heddle_buffer *b, span b_span, int64_t distance) {
    sum all = {.count = 0};
    add_view(&all, a);
    add_view(&all, b);
    const int64_t target = distance + b_span.high - 1 - a_span.low;
    const int64_t within_elements = element_bytes(a->type) + element_bytes(b->type) - 2;
    const int64_t reach = a_span.high - a_span.low + b_span.high - b_span.low - 2;

    int64_t step = 0;
    for (int i = 0; i < all.count; ++i) step = gcd(all.terms[i].stride, step);
    int budget = SEARCH_BUDGET;
    if ((step && target % step > within_elements) || !can_make(&all, 0, target, reach, &budget))
        return HEDDLE_RT_OVERLAP_NONE;
    return same_positions(a, b, distance) ? HEDDLE_RT_OVERLAP_SAME_POSITIONS : HEDDLE_RT_OVERLAP_OTHER;
}
