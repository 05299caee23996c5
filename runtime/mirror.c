// An allocation's copy on one device: its memory, the order of its uses, and transfers to and from it.
#include "storage.h"

#include <stdlib.h>

enum {
    DEVICE_ALIGNMENT = 256,
    BYTES_WORTH_A_TRANSFER = 64 << 10, ///< Moving this much takes about as long as starting a transfer.
    PER_THREAD_STREAM = 2,             ///< CUDA's one handle for a different stream on each thread.
};

_Thread_local const char *heddle_acquired_name;

static bool is_on(const heddle_context *context, const mirror *copy) {
    return copy->device == device_of(context) && copy->ordinal == context->device_ordinal;
}

static heddle_context context_for(const heddle_context *context, const mirror *copy) {
    return (heddle_context){.device_ordinal = copy->ordinal,
                            .user = context->user,
                            .device_interface = copy->device,
                            .stream = is_on(context, copy) ? context->stream : NULL,
                            .on_error = context->on_error};
}

static const void *stream_identity(const heddle_context *context) {
    static _Thread_local char this_thread;
    return (uintptr_t)context->stream == PER_THREAD_STREAM ? &this_thread : context->stream;
}

static bool busy_elsewhere(const heddle_context *context, const mirror *copy) {
    return copy->pending != IDLE && (copy->several_streams || copy->stream != stream_identity(context));
}

mirror *heddle_find_mirror(const heddle_context *context, heddle_storage *storage) {
    mirror *copy = &storage->first;
    while (copy && !is_on(context, copy)) copy = copy->next;
    return copy;
}

int heddle_add_mirror(heddle_context *context, const char *name, heddle_storage *storage, mirror **result) {
    mirror *copy = storage->first.device ? malloc(sizeof(mirror)) : &storage->first;
    if (!copy) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "Out of memory tracking \"%s\".", name);

    // Offset 0 is aligned even under negative strides, so a view's alignment is known before the mirror exists.
    const uint64_t lead = ((uint64_t)-storage->bytes.low + DEVICE_ALIGNMENT - 1) / DEVICE_ALIGNMENT * DEVICE_ALIGNMENT;
    const heddle_device_interface *device = device_of(context);
    uint64_t block = 0;
    const int status = device->allocate(context, name, lead + (uint64_t)storage->bytes.high, &block);
    if (status) {
        if (copy != &storage->first) free(copy);
        return status;
    }
    *copy = (mirror){.device = device, .ordinal = context->device_ordinal, .block = block, .origin = block + lead};
    if (copy != &storage->first) {
        copy->next = storage->first.next;
        storage->first.next = copy;
    }
    *result = copy;
    return heddle_order_use(context, copy, WRITING); // The allocation itself is ordered on the stream.
}

void heddle_free_mirrors(heddle_storage *storage) {
    for (mirror *copy = &storage->first, *next = NULL; copy; copy = next) {
        if (copy->block) {
            heddle_context context = context_for(context_or_default(storage->owner), copy);
            heddle_defer_errors(1); // Freeing cannot fail.
            if (copy->left_default_stream && !storage->owner) copy->device->synchronize(&context, true);
            copy->device->deallocate(&context, copy->block);
            heddle_defer_errors(-1);
        }
        next = copy->next;
        if (copy != &storage->first) free(copy);
    }
    storage->first = (mirror){0};
    storage->latest = NULL;
    storage->wrapped = 0;
}

int heddle_order_use(heddle_context *context, mirror *copy, device_use use) {
    if (copy->block && busy_elsewhere(context, copy)) {
        if (use == WRITING || copy->pending == WRITING) {
            const int status = copy->device->synchronize(context, true);
            if (status) return status;
            copy->pending = IDLE;
        }
        // Even after a wait: another thread's reader may have acquired the buffer and not yet launched.
        copy->several_streams = use == READING;
    }
    if (use > copy->pending) copy->pending = use;
    copy->stream = stream_identity(context);
    copy->left_default_stream |= context->stream != NULL;
    return HEDDLE_OK;
}

int heddle_wait_for(heddle_context *context, mirror *copy) {
    heddle_context on_device = context_for(context, copy);
    // The caller's own kernels may be using the caller's own memory, on any stream.
    const int status = copy->device->synchronize(&on_device, !copy->block || busy_elsewhere(&on_device, copy));
    if (!status) copy->pending = IDLE;
    return status;
}

static int transfer_bytes(heddle_context *context, const mirror *copy, int to, char *host, int64_t offset,
                          int64_t bytes) {
    const uint64_t address = copy->origin + (uint64_t)offset;
    return to == HEDDLE_HOST ? copy->device->copy_to_host(context, host, address, (uint64_t)bytes)
                             : copy->device->copy_to_device(context, address, host, (uint64_t)bytes);
}

/// For many short runs: the whole span crosses at once, through memory from which the runs are picked.
static int transfer_staged(heddle_context *context, heddle_storage *storage, const mirror *copy,
                           const heddle_buffer *view, const copy_plan *plan, span bytes, int to) {
    const int64_t size = bytes.high - bytes.low, start = view->offset + bytes.low;
    char *staging = heddle_cached_allocate((size_t)size), *host = (char *)storage->whole.host + view->offset;
    if (!staging) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "Out of memory copying a strided buffer.");

    const bool gaps_are_unused = copy->block && view == &storage->whole;
    int status = HEDDLE_OK;
    if (to == HEDDLE_HOST || !gaps_are_unused)
        status = transfer_bytes(context, copy, HEDDLE_HOST, staging, start, size);
    if (!status && to == HEDDLE_HOST) heddle_run_copy(plan, staging - bytes.low, host);
    if (!status && to == HEDDLE_DEVICE) {
        heddle_run_copy(plan, host, staging - bytes.low);
        status = transfer_bytes(context, copy, HEDDLE_DEVICE, staging, start, size);
    }
    heddle_cached_free(staging);
    return status;
}

int heddle_transfer(heddle_context *context, heddle_storage *storage, mirror *copy, const heddle_buffer *view, int to) {
    span bytes = {0};
    span_of(view, &bytes);
    if (bytes.low == bytes.high) return HEDDLE_OK;

    heddle_context on_device = context_for(context, copy);
    int status = !copy->block && to == HEDDLE_HOST ? heddle_wait_for(context, copy) : HEDDLE_OK;
    if (status || (status = heddle_order_use(&on_device, copy, to == HEDDLE_HOST ? READING : WRITING))) return status;

    copy_plan plan;
    heddle_plan_copy(view, view, &plan);
    const device_stopwatch *stopwatch = heddle_stopwatch;
    if (stopwatch)
        stopwatch->start(&on_device, to == HEDDLE_HOST ? COPY_TO_HOST : COPY_TO_DEVICE,
                         heddle_acquired_name ? heddle_acquired_name : "a buffer", plan.run_count * plan.run);
    const bool is_staged = plan.run_count > 2 + (bytes.high - bytes.low) / BYTES_WORTH_A_TRANSFER;
    if (is_staged) status = transfer_staged(&on_device, storage, copy, view, &plan, bytes, to);
    for (int64_t i = 0; i < plan.run_count && !status && !is_staged; ++i) {
        const int64_t offset = view->offset + heddle_run_offset(&plan, i);
        status = transfer_bytes(&on_device, copy, to, (char *)storage->whole.host + offset, offset, plan.run);
    }
    if (stopwatch) stopwatch->stop(&on_device);
    return status;
}
