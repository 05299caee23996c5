// Making and freeing storage, and keeping its copies coherent.
#include "storage.h"

#include "extern_scope.h"

#include <stdlib.h>

static uint32_t freshness_of(const heddle_storage *storage) {
    return __atomic_load_n(&storage->freshness, __ATOMIC_ACQUIRE);
}

static void set_freshness(heddle_storage *storage, uint32_t freshness) {
    __atomic_store_n(&storage->freshness, freshness, __ATOMIC_RELEASE);
}

/// Makes one mirror, or with null the host, the only current copy.
static void set_only_current(heddle_storage *storage, const mirror *written) {
    for (mirror *copy = &storage->first; copy; copy = copy->next) copy->current = copy == written;
    set_freshness(storage, written ? HEDDLE_DEVICE_NEWER : HEDDLE_HOST_NEWER);
}

static mirror *current_mirror(heddle_storage *storage) {
    mirror *copy = &storage->first;
    while (copy && !copy->current) copy = copy->next;
    return copy;
}

static uint64_t element_count(const heddle_buffer *view) {
    uint64_t count = 1;
    for (int d = 0; d < view->dimensions; ++d) count *= (uint64_t)view->dim[d].extent;
    return count;
}

bool heddle_is_whole(const heddle_buffer *view) {
    const heddle_storage *storage = view->storage;
    span bytes;
    return span_of(view, &bytes) && view->offset + bytes.low == storage->bytes.low &&
           view->offset + bytes.high == storage->bytes.high && element_count(view) == element_count(&storage->whole);
}

static int check_inside(heddle_context *context, const char *name, const heddle_buffer *view, span *bytes) {
    const span all = view->storage->bytes;
    if (span_of(view, bytes) &&
        (bytes->low == bytes->high || (view->offset >= all.low - bytes->low && view->offset <= all.high - bytes->high)))
        return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                          "The shape or host pointer of \"%s\" was changed to reach outside its allocation.\n"
                          "Wrap the other memory in a new buffer.",
                          name);
}

static int make_storage(heddle_context *context, heddle_buffer *buffer, void *host) {
    span bytes;
    const int status = heddle_checked_span(context, buffer, &bytes);
    if (status) return status;
    heddle_storage *storage =
        heddle_cached_allocate(sizeof(heddle_storage) + (size_t)buffer->dimensions * sizeof(heddle_dimension));
    if (!storage) return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "Out of memory making a buffer.");

    *storage = (heddle_storage){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .bytes = bytes};
    for (int d = 0; d < buffer->dimensions; ++d) storage->shape[d] = buffer->dim[d];
    storage->whole = (heddle_buffer){host, storage, 0, buffer->type, buffer->dimensions, storage->shape};
    buffer->storage = storage;
    buffer->offset = 0;
    return HEDDLE_OK;
}

static int ensure_host_memory(heddle_context *context, const char *name, heddle_storage *storage) {
    if (storage->whole.host) return HEDDLE_OK;
    const int64_t lead = (-storage->bytes.low + HOST_ALIGNMENT - 1) / HOST_ALIGNMENT * HOST_ALIGNMENT;
    const int64_t size = lead + storage->bytes.high;
    if (storage->owner) {
        const int status = heddle_rt_allocate_heap(context, name, 1, &size, 1, &storage->host_block);
        if (status) return status;
    } else {
        storage->host_block = storage->allocate_host ? storage->allocate_host((size_t)size + HOST_ALIGNMENT)
                                                     : heddle_system_allocate((size_t)size);
        if (!storage->host_block)
            return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "Out of memory: a buffer needs %lld bytes.",
                                  (long long)size);
    }
    char *block = storage->host_block;
    storage->whole.host = (storage->allocate_host ? aligned_up(block) : block) + lead;
    return HEDDLE_OK;
}

static int make_host_current(heddle_context *context, const char *name, heddle_storage *storage) {
    int status = ensure_host_memory(context, name, storage);
    if (status || freshness_of(storage) != HEDDLE_DEVICE_NEWER) return status;
    status = heddle_transfer(context, storage, current_mirror(storage), &storage->whole, HEDDLE_HOST);
    if (!status) set_freshness(storage, HEDDLE_IN_SYNC);
    return status;
}

static int acquire_host(heddle_context *context, const char *name, const heddle_buffer *view, bool writes,
                        void **address) {
    heddle_storage *storage = view->storage;
    const int status = make_host_current(context, name, storage);
    if (status) return status;
    if (writes) set_only_current(storage, NULL);
    *address = view->host ? view->host : (char *)storage->whole.host + view->offset;
    return HEDDLE_OK;
}

static int acquire_device(heddle_context *context, const char *name, const heddle_buffer *view, bool writes,
                          void **address) {
    heddle_storage *storage = view->storage;
    span bytes;
    int status = check_inside(context, name, view, &bytes);
    *address = NULL;
    if (status || bytes.low == bytes.high) return status;

    mirror *copy = heddle_find_mirror(context, storage);
    if (!copy || !copy->current) {
        // New host memory may have been filled through a raw pointer, so only a whole output skips its upload.
        const bool unwritten = freshness_of(storage) == HEDDLE_IN_SYNC && !storage->first.device;
        const bool upload = !unwritten || (storage->whole.host && !(writes && heddle_is_whole(view)));
        if (!copy && (status = heddle_add_mirror(context, name, storage, &copy))) return status;
        if (upload) {
            if (unwritten) set_freshness(storage, HEDDLE_HOST_NEWER); // Still true if the transfer fails.
            if ((status = make_host_current(context, name, storage))) return status;
            if ((status = heddle_transfer(context, storage, copy, &storage->whole, HEDDLE_DEVICE))) return status;
        }
        copy->current = true;
        set_freshness(storage, HEDDLE_IN_SYNC);
    }
    if ((status = heddle_order_use(context, copy, writes ? WRITING : READING))) return status;
    if (writes) set_only_current(storage, copy);
    storage->latest = copy;
    *address = (void *)(copy->origin + (uint64_t)view->offset); // NOLINT(performance-no-int-to-ptr)
    return HEDDLE_OK;
}

int heddle_rt_acquire(heddle_context *context, const char *name, const heddle_buffer *buffer, int32_t side,
                      int32_t writes, void **address) {
    heddle_storage *storage = buffer->storage;
    if (side == HEDDLE_HOST && buffer->host &&
        (!storage ||
         (writes ? freshness_of(storage) == HEDDLE_HOST_NEWER : freshness_of(storage) != HEDDLE_DEVICE_NEWER))) {
        *address = buffer->host;
        return HEDDLE_OK;
    }
    if (!storage)
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              buffer->host ? "\"%s\" is plain host memory, which a device cannot use.\n"
                                             "Call heddle_buffer_wrap_host on it first."
                                           : "\"%s\" has no memory.\nAllocate it first.",
                              name);
    context = context_or_default(context);
    pthread_mutex_lock(&storage->lock);
    heddle_acquired_name = name;
    const int status = side == HEDDLE_HOST ? acquire_host(context, name, buffer, writes, address)
                                           : acquire_device(context, name, buffer, writes, address);
    heddle_acquired_name = NULL;
    pthread_mutex_unlock(&storage->lock);
    return status;
}

int heddle_buffer_acquire(heddle_context *context, const heddle_buffer *buffer, int side, int writes, void **address) {
    span bytes;
    void *unused = NULL;
    heddle_context running = heddle_context_on(NULL);
    if (!context) context = &running;
    const int status = heddle_checked_span(context, buffer, &bytes);
    return status ? status : heddle_rt_acquire(context, "buffer", buffer, side, writes, address ? address : &unused);
}

int heddle_buffer_allocate(heddle_context *context, heddle_buffer *buffer) {
    return heddle_buffer_allocate_with(context, buffer, NULL, NULL);
}

int heddle_buffer_allocate_with(heddle_context *context, heddle_buffer *buffer, void *(*allocate)(size_t),
                                void (*deallocate)(void *)) {
    int status = make_storage(context, buffer, NULL);
    if (status) return status;
    buffer->storage->allocate_host = allocate;
    buffer->storage->free_host = deallocate;
    status = ensure_host_memory(context, "buffer", buffer->storage);
    buffer->host = buffer->storage->whole.host;
    if (status) {
        heddle_storage_release(buffer->storage);
        buffer->storage = NULL;
    }
    return status;
}

int heddle_buffer_wrap_host(heddle_context *context, heddle_buffer *buffer) {
    if (!buffer || !buffer->host) return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT, "Cannot wrap a null pointer.");
    const int status = make_storage(context, buffer, buffer->host);
    if (!status) set_freshness(buffer->storage, HEDDLE_HOST_NEWER);
    return status;
}

int heddle_buffer_wrap_device(heddle_context *context, heddle_buffer *buffer, uint64_t address) {
    span bytes;
    int status = heddle_checked_span(context, buffer, &bytes);
    if (status) return status;
    if ((!address && bytes.low != bytes.high) || address % (uint64_t)element_bytes(buffer->type))
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              "Cannot wrap the device address 0x%llx: it is null, or not aligned to a %s.",
                              (unsigned long long)address, heddle_type_name(buffer->type).text);
    if (buffer->storage && !heddle_is_whole(buffer))
        return heddle_rt_fail(context, HEDDLE_ERROR_ARGUMENT,
                              "Cannot give device memory to a crop of a buffer.\nWrap first, and then crop.");
    if (!buffer->storage && (status = make_storage(context, buffer, buffer->host))) return status;

    context = context_or_default(context);
    heddle_storage *storage = buffer->storage;
    pthread_mutex_lock(&storage->lock);
    heddle_free_mirrors(storage);
    storage->wrapped = address - (uint64_t)buffer->offset;
    storage->first =
        (mirror){.device = device_of(context), .ordinal = context->device_ordinal, .origin = storage->wrapped};
    storage->latest = &storage->first;
    set_only_current(storage, storage->latest);
    pthread_mutex_unlock(&storage->lock);
    return HEDDLE_OK;
}

void heddle_storage_retain(heddle_storage *storage) {
    if (storage) __atomic_fetch_add(&storage->references, 1, __ATOMIC_RELAXED);
}

void heddle_storage_release(heddle_storage *storage) {
    if (!storage || __atomic_sub_fetch(&storage->references, 1, __ATOMIC_ACQ_REL)) return;
    heddle_free_mirrors(storage);
    if (storage->owner)
        heddle_rt_free_heap(storage->owner, storage->host_block);
    else if (storage->host_block)
        (storage->free_host ? storage->free_host : free)(storage->host_block);
    if (storage->loan) storage->loan->end(storage->loan);
    pthread_mutex_destroy(&storage->lock);
    heddle_cached_free(storage);
}

int heddle_buffer_mark_written(heddle_context *context, const heddle_buffer *buffer, int side) {
    span bytes;
    int status = heddle_checked_span(context, buffer, &bytes);
    if (status || !buffer->storage) return status;
    heddle_storage *storage = buffer->storage;
    context = context_or_default(context);
    pthread_mutex_lock(&storage->lock);
    mirror *written = side == HEDDLE_HOST ? NULL : storage->latest;
    if (side == HEDDLE_HOST ? storage->whole.host != NULL : written != NULL) {
        if ((written ? written->current : freshness_of(storage) != HEDDLE_DEVICE_NEWER) || heddle_is_whole(buffer)) {
            set_only_current(storage, written);
        } else if (!(status = check_inside(context, "buffer", buffer, &bytes))) {
            // The rest of the allocation is current elsewhere, so this part goes to join it.
            if (!written) {
                status = heddle_transfer(context, storage, current_mirror(storage), buffer, HEDDLE_DEVICE);
            } else if (!(status = make_host_current(context, "buffer", storage))) {
                status = heddle_transfer(context, storage, written, buffer, HEDDLE_HOST);
                set_only_current(storage, NULL);
            }
        }
    }
    pthread_mutex_unlock(&storage->lock);
    return status;
}

void heddle_buffer_mark_clean(const heddle_buffer *buffer, int side) {
    if (!buffer || !buffer->storage || !heddle_is_whole(buffer)) return;
    heddle_storage *storage = buffer->storage;
    pthread_mutex_lock(&storage->lock);
    const uint32_t dirty = side == HEDDLE_HOST ? HEDDLE_HOST_NEWER : HEDDLE_DEVICE_NEWER;
    if (freshness_of(storage) == dirty && storage->latest && storage->whole.host) {
        storage->latest->current = true;
        set_freshness(storage, HEDDLE_IN_SYNC);
    }
    pthread_mutex_unlock(&storage->lock);
}

int heddle_buffer_device_sync(heddle_context *context, const heddle_buffer *buffer) {
    if (!buffer || !buffer->storage) return HEDDLE_OK;
    heddle_storage *storage = buffer->storage;
    heddle_context running = heddle_context_on(NULL);
    int status = HEDDLE_OK;
    pthread_mutex_lock(&storage->lock);
    for (mirror *copy = &storage->first; copy && copy->device && !status; copy = copy->next)
        status = heddle_wait_for(context ? context : &running, copy);
    pthread_mutex_unlock(&storage->lock);
    return status;
}

int heddle_buffer_device_free(heddle_context *context, const heddle_buffer *buffer) {
    if (!buffer || !buffer->storage) return HEDDLE_OK;
    heddle_storage *storage = buffer->storage;
    heddle_context running = heddle_context_on(NULL);
    int status = HEDDLE_OK;
    pthread_mutex_lock(&storage->lock);
    if (storage->first.device && !(status = make_host_current(context ? context : &running, "buffer", storage))) {
        heddle_free_mirrors(storage);
        set_freshness(storage, HEDDLE_HOST_NEWER);
    }
    pthread_mutex_unlock(&storage->lock);
    return status;
}

const heddle_device_interface *heddle_buffer_device_interface(const heddle_buffer *buffer) {
    if (!buffer || !buffer->storage) return NULL;
    pthread_mutex_lock(&buffer->storage->lock);
    const heddle_device_interface *device = buffer->storage->latest ? buffer->storage->latest->device : NULL;
    pthread_mutex_unlock(&buffer->storage->lock);
    return device;
}

int heddle_rt_allocate_mirrored(heddle_context *context, const char *name, int32_t element_bytes,
                                const int64_t *extents, int32_t extent_count, heddle_buffer **buffer) {
    *buffer = NULL;
    int64_t size = 0;
    int status = heddle_size_of(context, name, element_bytes, extents, extent_count, &size);
    if (status) return status;

    // Plain bytes, in as few equal rows as let the extents fit 32 bits.
    const int64_t rows = size / INT32_MAX + 1, row = (size + rows - 1) / rows;
    heddle_dimension shape[] = {{0, (int32_t)row, 1}, {0, (int32_t)rows, row}};
    heddle_buffer bytes = {.type = {HEDDLE_TYPE_UINT, 8, 1}, .dimensions = 2, .dim = shape};
    if ((status = make_storage(context, &bytes, NULL))) return status;
    bytes.storage->owner = context_or_default(context);
    *buffer = &bytes.storage->whole;
    return HEDDLE_OK;
}

void heddle_rt_free_mirrored(heddle_context *context, heddle_buffer *buffer) {
    (void)context; // The storage remembers it.
    if (buffer) heddle_storage_release(buffer->storage);
}
