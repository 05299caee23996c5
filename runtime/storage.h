// One allocation: its host copy, a mirror on each device that has used it, and which of them are current.
//
// HOST_NEWER: only the host copy is current. DEVICE_NEWER: only one mirror is. IN_SYNC: the host copy and some mirrors
// are, or there is no mirror and nothing has been written. Every copy has the strides of the view that the storage was
// made for, so one offset locates a crop in all of them. A mirror stays until the storage goes, which lets threads
// read one input on several devices at once.
#pragma once

#include "layout.h"
#include "loan.h"

#include <pthread.h>

typedef enum { IDLE, READING, WRITING } device_use;

typedef struct mirror {
    struct mirror *next;
    const heddle_device_interface *device; ///< Null in an unused `heddle_storage::first`.
    int32_t ordinal;
    bool current;
    uint64_t block;  ///< To be freed; 0 if the memory is the caller's.
    uint64_t origin; ///< The address of offset 0.

    // Work that may be unfinished. A stream is only compared, never used, since its owner may have destroyed it.
    device_use pending;
    const void *stream;
    bool several_streams;
    bool left_default_stream;
} mirror;

struct heddle_storage {
    uint32_t freshness; ///< Read without the lock.
    uint32_t references;
    pthread_mutex_t lock;

    heddle_buffer whole; ///< Its `host` is null until the host copy exists.
    span bytes;
    void *host_block;               ///< To be freed; null if the memory is the caller's.
    void *(*allocate_host)(size_t); ///< With the next, from heddle_buffer_allocate_with. Either may be null.
    void (*free_host)(void *);
    heddle_context *owner; ///< For a pipeline's intermediate, the call whose allocator and stream it uses.
    heddle_rt_loan *loan;  ///< May be null.

    uint64_t wrapped; ///< The caller's device address, which is then `first.origin`; or 0.
    mirror first;
    mirror *latest; ///< The one last acquired, or null.

    heddle_dimension shape[];
};

/// Whether the view, which has storage, is all of it.
bool heddle_is_whole(const heddle_buffer *view);

/// Null if there is none on the context's device.
mirror *heddle_find_mirror(const heddle_context *context, heddle_storage *storage);

/// Allocates a mirror, not yet current, on the context's device.
int heddle_add_mirror(heddle_context *context, const char *name, heddle_storage *storage, mirror **result);

void heddle_free_mirrors(heddle_storage *storage);

/// Notes a use on the context's stream, first waiting for any that conflicts with it on another stream.
int heddle_order_use(heddle_context *context, mirror *copy, device_use use);

/// Waits for all work on the mirror. The context may be for any device.
int heddle_wait_for(heddle_context *context, mirror *copy);

/// Copies the view's elements, and no byte between them, to a heddle_side. The context may be for any device.
int heddle_transfer(heddle_context *context, heddle_storage *storage, mirror *copy, const heddle_buffer *view, int to);
