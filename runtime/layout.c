// Strided copies in host memory.
#include "layout.h"

#include <stdlib.h>
#include <string.h>

int heddle_checked_span(heddle_context *context, const heddle_buffer *view, span *result) {
    if (!view) return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "The buffer is null.");
    if (view->dimensions < 0 || view->dimensions > HEDDLE_MAX_DIMENSIONS || (view->dimensions && !view->dim))
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              "A buffer needs from 0 to %d dimensions, and a shape for them; this one has %d.",
                              HEDDLE_MAX_DIMENSIONS, view->dimensions);
    const int64_t size = element_bytes(view->type);
    if (size == 0 || size > 8 || (size & (size - 1)) || view->type.lanes != 1)
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "A buffer cannot hold elements of type %s.",
                              heddle_type_name(view->type).text);
    for (int d = 0; d < view->dimensions; ++d)
        if (view->dim[d].extent < 0)
            return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "A buffer cannot have the negative extent %d.",
                                  view->dim[d].extent);
    if (span_of(view, result)) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "A buffer cannot span more than 2^59 bytes.");
}

void heddle_plan_copy(const heddle_buffer *from, const heddle_buffer *to, copy_plan *plan) {
    const int64_t size = element_bytes(from->type);
    struct copy_loop sorted[HEDDLE_MAX_DIMENSIONS];
    int count = 0;
    plan->from_start = plan->to_start = 0;
    for (int d = 0; d < from->dimensions; ++d) {
        if (from->dim[d].extent == 1 || (from->dim[d].stride == 0 && to->dim[d].stride == 0)) continue;
        struct copy_loop loop = {from->dim[d].extent, from->dim[d].stride * size, to->dim[d].stride * size};
        if (loop.to < 0) { // Write upwards, so that reversed views still have long runs.
            plan->from_start += loop.from * (loop.extent - 1);
            plan->to_start += loop.to * (loop.extent - 1);
            loop.from = -loop.from;
            loop.to = -loop.to;
        }
        int place = count++;
        for (; place > 0 && sorted[place - 1].to > loop.to; --place) sorted[place] = sorted[place - 1];
        sorted[place] = loop;
    }

    int next = 0;
    for (plan->run = size; next < count && sorted[next].from == plan->run && sorted[next].to == plan->run; ++next)
        plan->run *= sorted[next].extent;
    plan->run_count = 1;
    for (plan->loop_count = 0; next < count; ++next) {
        plan->loops[plan->loop_count++] = sorted[next];
        if (__builtin_mul_overflow(plan->run_count, sorted[next].extent, &plan->run_count)) plan->run_count = INT64_MAX;
    }
}

int64_t heddle_run_offset(const copy_plan *plan, int64_t index) {
    int64_t offset = plan->from_start;
    for (int i = 0; i < plan->loop_count; ++i) {
        offset += index % plan->loops[i].extent * plan->loops[i].from;
        index /= plan->loops[i].extent;
    }
    return offset;
}

static inline __attribute__((always_inline)) void copy_runs(struct copy_loop loop, const char *from, char *to,
                                                            size_t run) {
    for (int64_t i = 0; i < loop.extent; ++i) memcpy(to + i * loop.to, from + i * loop.from, run);
}

static void copy_nest(const copy_plan *plan, int level, const char *from, char *to) {
    const struct copy_loop loop = level < 0 ? (struct copy_loop){1, 0, 0} : plan->loops[level];
    if (level > 0) {
        for (int64_t i = 0; i < loop.extent; ++i) copy_nest(plan, level - 1, from + i * loop.from, to + i * loop.to);
        return;
    }
    switch (plan->run) { // A constant size makes each memcpy one move.
    case 1: copy_runs(loop, from, to, 1); break;
    case 2: copy_runs(loop, from, to, 2); break;
    case 4: copy_runs(loop, from, to, 4); break;
    case 8: copy_runs(loop, from, to, 8); break;
    default: copy_runs(loop, from, to, (size_t)plan->run);
    }
}

void heddle_run_copy(const copy_plan *plan, const char *from, char *to) {
    copy_nest(plan, plan->loop_count - 1, from + plan->from_start, to + plan->to_start);
}

/// The part of `view` within the mins and extents of `shape`, which takes its strides.
static heddle_buffer narrowed(const heddle_buffer *view, char *host, heddle_dimension *shape) {
    for (int d = 0; d < view->dimensions; ++d) {
        shape[d].stride = view->dim[d].stride;
        host += ((int64_t)shape[d].min - view->dim[d].min) * shape[d].stride * element_bytes(view->type);
    }
    return (heddle_buffer){.host = host, .type = view->type, .dimensions = view->dimensions, .dim = shape};
}

static int copy_in_host(heddle_context *context, const heddle_buffer *from, const heddle_buffer *to) {
    span source = {0}, target = {0};
    span_of(from, &source);
    span_of(to, &target);
    copy_plan plan;
    heddle_plan_copy(from, to, &plan);
    const int64_t distance = (int64_t)((uintptr_t)to->host - (uintptr_t)from->host);
    const bool spans_meet = distance + target.low < source.high && source.low < distance + target.high;
    const int overlap = spans_meet ? heddle_overlap(from, source, to, target, distance) : HEDDLE_RT_OVERLAP_NONE;
    if (overlap == HEDDLE_RT_OVERLAP_NONE) heddle_run_copy(&plan, from->host, to->host);
    if (overlap != HEDDLE_RT_OVERLAP_OTHER) return HEDDLE_OK;

    char *scratch = heddle_system_allocate((size_t)(source.high - source.low));
    if (!scratch) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "Out of memory copying overlapping buffers.");
    copy_plan aside;
    heddle_plan_copy(from, from, &aside);
    heddle_run_copy(&aside, from->host, scratch - source.low);
    heddle_run_copy(&plan, scratch - source.low, to->host);
    free(scratch);
    return HEDDLE_OK;
}

int heddle_buffer_copy(heddle_context *context, const heddle_buffer *from, const heddle_buffer *to) {
    span unused;
    int status = heddle_checked_span(context, from, &unused);
    if (status || (status = heddle_checked_span(context, to, &unused))) return status;
    if (!same_type(from->type, to->type) || from->dimensions != to->dimensions)
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              "Cannot copy a %d-dimensional buffer of %s to a %d-dimensional buffer of %s.",
                              from->dimensions, heddle_type_name(from->type).text, to->dimensions,
                              heddle_type_name(to->type).text);

    heddle_dimension from_shape[HEDDLE_MAX_DIMENSIONS], to_shape[HEDDLE_MAX_DIMENSIONS];
    for (int d = 0; d < from->dimensions; ++d) {
        const heddle_dimension a = from->dim[d], b = to->dim[d];
        const int32_t min = a.min > b.min ? a.min : b.min;
        const int64_t a_end = (int64_t)a.min + a.extent, b_end = (int64_t)b.min + b.extent;
        const int64_t extent = (a_end < b_end ? a_end : b_end) - min;
        if (extent <= 0) return HEDDLE_OK;
        from_shape[d] = to_shape[d] = (heddle_dimension){min, (int32_t)extent, 0};
    }
    void *from_host = NULL, *to_host = NULL;
    if ((status = heddle_buffer_acquire(context, from, HEDDLE_HOST, false, &from_host))) return status;
    if ((status = heddle_buffer_acquire(context, to, HEDDLE_HOST, true, &to_host))) return status;
    const heddle_buffer source = narrowed(from, from_host, from_shape), target = narrowed(to, to_host, to_shape);
    return copy_in_host(context, &source, &target);
}
