// The halide_buffer_t structures that an extern stage's function is given, for the length of one call.
#include "extern_scope.h"
#include "view.h"

#include <heddle/halide_abi.h>

#include <string.h>

typedef struct {
    const char *stage;
    heddle_context *outer_scope;
    int64_t mode, count;
    halide_buffer_t buffers[]; ///< Their dimensions follow.
} extern_call;

/// An empty region may have no memory, and a buffer with none would pass for a bounds query.
static _Alignas(HOST_ALIGNMENT) uint8_t no_elements;

static void release(extern_call *call) {
    for (int64_t i = 0; i < call->count; ++i)
        if (call->buffers[i].device) heddle_halide_device_free(&call->buffers[i]);
    if (call->mode != HEDDLE_RT_EXTERN_QUERY) heddle_cached_free(call);
}

static int describe(heddle_context *context, const extern_call *call, const view *from, halide_buffer_t *to) {
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer native = {.type = word_type(from->type), .dimensions = (int32_t)from->dimensions, .dim = shape};
    to->type = (halide_type_t){native.type.code, native.type.bits, 1};
    to->dimensions = native.dimensions;
    for (int d = 0; d < native.dimensions; ++d) {
        const view_dimension given = from->dim[d];
        if (given.stride != (int32_t)given.stride)
            return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE,
                                  "A buffer of the extern stage %s has the stride %lld, which a halide_buffer_t cannot "
                                  "hold.\n  Compute it and its inputs in smaller tiles.",
                                  call->stage, (long long)given.stride);
        shape[d] = (heddle_dimension){(int32_t)given.min, (int32_t)given.extent, given.stride};
        to->dim[d] = (halide_dimension_t){shape[d].min, shape[d].extent, (int32_t)given.stride, 0};
    }
    if (call->mode == HEDDLE_RT_EXTERN_QUERY) return HEDDLE_OK;
    if (call->mode == HEDDLE_RT_EXTERN_HOST || heddle_view_bytes(from) == 0) {
        to->host = from->address && call->mode == HEDDLE_RT_EXTERN_HOST ? word_pointer(from->address) : &no_elements;
        return HEDDLE_OK;
    }
    const int status = heddle_buffer_wrap_device(context, &native, (uint64_t)from->address);
    to->device = (uintptr_t)native.storage;
    to->device_interface = native.storage ? heddle_halide_holder(false) : NULL;
    return status;
}

/// Without `room`, the call's record is allocated.
static int begin(heddle_context *context, int64_t *words, void *room) {
    const int64_t count = words[2];
    size_t bytes = sizeof(extern_call) + (size_t)count * sizeof(halide_buffer_t);
    const view *from = (const view *)(words + 3);
    for (int64_t i = 0; i < count; ++i, from = next_view(from))
        bytes += (size_t)from->dimensions * sizeof(halide_dimension_t);
    extern_call *call = room ? room : heddle_cached_allocate(bytes);
    if (!call) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "There is no memory to call an extern stage.");
    memset(call, 0, bytes);
    *call = (extern_call){word_pointer(words[0]), NULL, words[1], count};

    halide_dimension_t *shapes = (halide_dimension_t *)(call->buffers + count);
    from = (const view *)(words + 3);
    for (int64_t i = 0; i < count; shapes += from->dimensions, from = next_view(from), ++i) {
        call->buffers[i].dim = shapes;
        const int status = describe(context, call, from, &call->buffers[i]);
        if (!status) continue;
        release(call);
        return status;
    }
    words[0] = (int64_t)(intptr_t)call;
    for (int64_t i = 0; i < count; ++i) words[1 + i] = (int64_t)(intptr_t)&call->buffers[i];
    call->outer_scope = heddle_rt_enter_extern(context);
    return HEDDLE_OK;
}

int heddle_rt_begin_extern(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)lanes;
    return begin(context, words, NULL);
}

int heddle_rt_begin_query(heddle_context *context, int64_t *words, void *room) {
    _Static_assert(sizeof(extern_call) <= 3 * HEDDLE_RT_QUERY_BYTES_PER_WORD &&
                       sizeof(halide_buffer_t) <= sizeof(view) / 8 * HEDDLE_RT_QUERY_BYTES_PER_WORD &&
                       sizeof(halide_dimension_t) <= sizeof(view_dimension) / 8 * HEDDLE_RT_QUERY_BYTES_PER_WORD,
                   "the room for a query");
    return begin(context, words, room);
}

int heddle_rt_end_extern(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)lanes;
    extern_call *call = word_pointer(words[0]);
    const char *message = heddle_rt_extern_message();
    heddle_rt_leave_extern(call->outer_scope);
    int status = HEDDLE_OK;
    if (words[1] != 0)
        status = heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                                "The extern stage %s failed: %s returned %d.%s%s\n  Pass inputs that it accepts.",
                                call->stage, (const char *)word_pointer(words[2]), (int)words[1], message ? " " : "",
                                message ? message : "");
    // A host stage may have run kernels of its own, and left its results on the device.
    for (int64_t i = call->count - words[3]; !status && call->mode == HEDDLE_RT_EXTERN_HOST && i < call->count; ++i) {
        halide_buffer_t *output = &call->buffers[i];
        if (output->device && (status = heddle_halide_copy(output, HEDDLE_HOST, NULL)))
            status = heddle_rt_fail(context, status, "%s", heddle_last_error());
    }
    release(call);
    return status;
}

void heddle_rt_end_query(void *record, int32_t returned, int32_t *answer) {
    extern_call *call = record;
    heddle_rt_leave_extern(call->outer_scope);
    *answer++ = returned;
    const halide_dimension_t *shape = (const halide_dimension_t *)(call->buffers + call->count);
    for (int64_t i = 0; !returned && i < call->count; ++i) {
        for (int d = 0; d < call->buffers[i].dimensions; ++d, ++shape) {
            *answer++ = shape->min;
            *answer++ = shape->extent;
        }
    }
    release(call);
}

void *heddle_rt_user_context(heddle_context *context) {
    return context ? context->user : NULL;
}
