// halide_buffer_t to heddle_buffer and back.
#include "extern_scope.h"
#include "storage.h"

#include <heddle/halide_abi.h>

static const heddle_device_interface holders[] = {{.name = "halide_buffer_t"}, {.name = "Runtime::Buffer"}};

const heddle_device_interface *heddle_halide_holder(int is_runtime_buffer) {
    return &holders[is_runtime_buffer != 0];
}

/// Only a Runtime::Buffer keeps the rest of a stride in the dimension's flags; C callers often leave them unset.
static bool has_wide_strides(const halide_buffer_t *buffer) {
    return buffer->device_interface == &holders[1];
}

/// Moves what the caller has said in the flags to the storage, where every view sees it.
static int take_flags(heddle_context *context, halide_buffer_t *from, const heddle_buffer *view) {
    const bool host = from->flags & halide_buffer_flag_host_dirty;
    const bool device = (from->flags & halide_buffer_flag_device_dirty) && !(from->flags & HEDDLE_HALIDE_FLAG_REPORTED);
    if (!host && !device) return HEDDLE_OK;
    if (host && device)
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              "A halide_buffer_t is marked dirty on both the host and the device.\nClear one flag.");
    const int status = heddle_buffer_mark_written(context, view, host ? HEDDLE_HOST : HEDDLE_DEVICE);
    if (status) return status;
    from->flags &= ~(halide_buffer_flag_host_dirty | halide_buffer_flag_device_dirty | HEDDLE_HALIDE_FLAG_REPORTED);
    if (device) from->flags |= halide_buffer_flag_device_dirty | HEDDLE_HALIDE_FLAG_REPORTED;
    return HEDDLE_OK;
}

int heddle_buffer_from_halide(heddle_context *context, halide_buffer_t *from, int for_device, heddle_buffer *to) {
    if (!from) return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "A halide_buffer_t is null.");
    if (from->dimensions < 0 || from->dimensions > HEDDLE_MAX_DIMENSIONS || (from->dimensions && !from->dim))
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              "A halide_buffer_t needs from 0 to %d dimensions, and a shape for them; this one has %d.",
                              HEDDLE_MAX_DIMENSIONS, from->dimensions);
    const bool wide = has_wide_strides(from);
    if (from->device && !wide && from->device_interface != &holders[0])
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              "The device field of a halide_buffer_t was set by hand.\n"
                              "Leave it 0, and call halide_cuda_wrap_device_ptr.");

    heddle_storage *storage = (heddle_storage *)from->device; // NOLINT(performance-no-int-to-ptr)
    const bool offset_known = storage && from->host && storage->whole.host;
    *to =
        (heddle_buffer){.host = from->host,
                        .storage = storage,
                        .offset = offset_known ? (int64_t)((uintptr_t)from->host - (uintptr_t)storage->whole.host) : 0,
                        .type = {from->type.code, from->type.bits, from->type.lanes},
                        .dimensions = from->dimensions,
                        .dim = to->dim};
    for (int d = 0; d < from->dimensions; ++d) {
        const halide_dimension_t given = from->dim[d];
        const uint64_t high = wide ? (uint64_t)given.flags << 32 : 0;
        to->dim[d] = (heddle_dimension){given.min, given.extent, (int64_t)((uint64_t)given.stride + high)};
    }

    if (!storage && for_device && from->host) {
        const int status = heddle_buffer_wrap_host(context, to);
        if (status) return status;
        from->device = (uintptr_t)to->storage;
        from->device_interface = &holders[wide];
    }
    return to->storage && from->flags ? take_flags(context, from, to) : HEDDLE_OK;
}

int heddle_buffer_to_halide(heddle_context *context, const heddle_buffer *from, halide_buffer_t *to) {
    if (from->storage) {
        // A Runtime::Buffer asks its storage instead, and may be an input that other threads are reading.
        if (has_wide_strides(to)) return HEDDLE_OK;
        const uint64_t dirty = halide_buffer_flag_device_dirty | HEDDLE_HALIDE_FLAG_REPORTED;
        const bool newer = __atomic_load_n(&from->storage->freshness, __ATOMIC_ACQUIRE) == HEDDLE_DEVICE_NEWER;
        const uint64_t flags = newer ? to->flags | dirty : to->flags & ~dirty;
        if (flags != to->flags) to->flags = flags;
    }
    for (int d = 0; is_query(from) && d < from->dimensions; ++d) {
        const heddle_dimension answer = from->dim[d];
        const int32_t low = (int32_t)answer.stride;
        if (low != answer.stride && !has_wide_strides(to))
            return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE,
                                  "A bounds query's stride of %lld does not fit a halide_buffer_t.\n"
                                  "Use a Runtime::Buffer or a heddle_buffer.",
                                  (long long)answer.stride);
        const uint32_t high = (uint32_t)(((uint64_t)answer.stride - (uint64_t)low) >> 32);
        to->dim[d] = (halide_dimension_t){answer.min, answer.extent, low, high};
    }
    return HEDDLE_OK;
}

int heddle_halide_copy(halide_buffer_t *buffer, int to_side, const heddle_device_interface *device) {
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer view = {.dim = shape};
    heddle_context context = heddle_context_on(device);
    int status = heddle_buffer_from_halide(&context, buffer, to_side == HEDDLE_DEVICE, &view);
    if (!status && to_side == HEDDLE_HOST && !view.host)
        status = heddle_rt_fail(&context, HEDDLE_ERROR_ARGUMENT, "The halide_buffer_t has no host memory to copy to.");
    if (!status) status = heddle_buffer_acquire(&context, &view, to_side, false, NULL);
    return status ? status : heddle_buffer_to_halide(&context, &view, buffer);
}

int heddle_halide_wrap_device(halide_buffer_t *buffer, const heddle_device_interface *device, uint64_t address) {
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer view = {.dim = shape};
    heddle_context context = heddle_context_on(device);
    const bool host_wins = buffer && buffer->host && (buffer->flags & halide_buffer_flag_host_dirty);
    int status = heddle_buffer_from_halide(&context, buffer, false, &view);
    if (status) return status;
    const bool wide = has_wide_strides(buffer);
    if (wide && is_query(&view)) status = heddle_buffer_allocate(&context, &view); // It always has both sides.
    if (!status) status = heddle_buffer_wrap_device(&context, &view, address);
    if (view.storage) {
        buffer->host = view.host;
        buffer->device = (uintptr_t)view.storage;
        buffer->device_interface = &holders[wide];
    }
    if (status) return status;
    if (host_wins) status = heddle_buffer_mark_written(&context, &view, HEDDLE_HOST);
    buffer->flags &= ~(uint64_t)halide_buffer_flag_host_dirty;
    return status ? status : heddle_buffer_to_halide(&context, &view, buffer);
}

int heddle_halide_device_sync(halide_buffer_t *buffer) {
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer view = {.dim = shape};
    const int status = heddle_buffer_from_halide(NULL, buffer, false, &view);
    return status ? status : heddle_buffer_device_sync(NULL, &view);
}

int heddle_halide_device_free(halide_buffer_t *buffer) {
    if (buffer && buffer->device && buffer->device_interface == &holders[0]) {
        heddle_storage_release((heddle_storage *)buffer->device); // NOLINT(performance-no-int-to-ptr)
        buffer->device = 0;
        buffer->device_interface = NULL;
        buffer->flags &= ~(halide_buffer_flag_device_dirty | HEDDLE_HALIDE_FLAG_REPORTED);
        return HEDDLE_OK;
    }
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer view = {.dim = shape};
    const int status = heddle_buffer_from_halide(NULL, buffer, false, &view);
    return status ? status : heddle_buffer_device_free(NULL, &view);
}
