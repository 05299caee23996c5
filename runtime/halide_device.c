// The device calls of Halide's runtime that are more than a conversion.
#include "extern_scope.h"
#include "storage.h"

#include <heddle/halide_abi.h>

static int check_covers(heddle_context *context, const heddle_buffer *from, const heddle_buffer *to) {
    for (int d = 0; from->dimensions == to->dimensions && d < to->dimensions; ++d) {
        const heddle_dimension have = from->dim[d], need = to->dim[d];
        if (need.extent > 0 &&
            (need.min < have.min || (int64_t)need.min + need.extent > (int64_t)have.min + have.extent))
            return heddle_rt_fail(context, HEDDLE_ERROR_BOUNDS,
                                  "halide_buffer_copy needs min %d and extent %d in dimension %d, but the source has "
                                  "min %d and extent %d.\nCrop the destination.",
                                  need.min, need.extent, d, have.min, have.extent);
    }
    return HEDDLE_OK;
}

int heddle_halide_buffer_copy(halide_buffer_t *from, const heddle_device_interface *device, halide_buffer_t *to) {
    heddle_dimension from_shape[HEDDLE_MAX_DIMENSIONS], to_shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer source = {.dim = from_shape}, target = {.dim = to_shape};
    heddle_context context = heddle_context_on(device);
    int status = heddle_buffer_from_halide(&context, from, false, &source);
    if (!status) status = heddle_buffer_from_halide(&context, to, device != NULL, &target);
    if (!status) status = check_covers(&context, &source, &target);
    if (!status) status = heddle_buffer_copy(&context, &source, &target);
    if (!status && device) status = heddle_buffer_acquire(&context, &target, HEDDLE_DEVICE, true, NULL);
    if (!status) status = heddle_buffer_to_halide(&context, &source, from);
    return status ? status : heddle_buffer_to_halide(&context, &target, to);
}

uint64_t heddle_halide_device_address(halide_buffer_t *buffer) {
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer view = {.dim = shape};
    if (heddle_buffer_from_halide(NULL, buffer, false, &view)) return 0;
    const heddle_device_interface *device = heddle_buffer_device_interface(&view);
    heddle_context context = heddle_context_on(device);
    void *address = NULL;
    return device && !heddle_buffer_acquire(&context, &view, HEDDLE_DEVICE, false, &address) ? (uintptr_t)address : 0;
}

int heddle_halide_device_sync_all(const heddle_device_interface *device) {
    heddle_context context = heddle_context_on(device);
    return device_of(&context)->synchronize(&context, true);
}

int heddle_halide_device_ownership(halide_buffer_t *buffer) {
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
    heddle_buffer view = {.dim = shape};
    if (heddle_buffer_from_halide(NULL, buffer, false, &view) || !heddle_buffer_device_interface(&view))
        return HEDDLE_HALIDE_ALLOCATED;
    if (!heddle_is_whole(&view)) return HEDDLE_HALIDE_CROPPED;
    return view.storage->wrapped ? HEDDLE_HALIDE_WRAPPED : HEDDLE_HALIDE_ALLOCATED;
}
