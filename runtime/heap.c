// Host memory for intermediates. Freed blocks are kept, so that a steady pipeline neither calls the system's allocator
// nor takes page faults.
//
// Small blocks wait on a shelf that a thread seldom shares, and large ones on a common shelf. Each shelf is bounded,
// and drops its oldest blocks first. A thread that cannot get a shelf's lock soon goes to the system instead, which
// also makes a lock that was held across fork() harmless.
#include "handlers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREAD_SHELVES = 64,
    SHELF_BLOCKS = 128,
    LARGEST_SMALL_BLOCK = 1 << 20,
    THREAD_SHELF_BYTES = 8 << 20,
    MOST_EXCESS = 8,
    LOCK_ATTEMPTS = 4000,
};

/// Past any machine's memory, and far from overflow.
#define MAX_ALLOCATION ((int64_t)1 << 48)

/// Lies just before a block's memory.
typedef struct {
    size_t size; ///< 0 for memory from the process's handler, which is returned with the other two.
    union {
        void *start;
        uint64_t number; ///< Of a cached block, in the order of their making.
    };
    halide_free_t deallocate;
} header;

static header *header_of(void *memory) {
    return (header *)memory - 1;
}

/// Its memory follows HOST_ALIGNMENT bytes that end with a header.
typedef struct {
    void *start;
    size_t size;
} block;

typedef struct {
    _Alignas(128) bool locked;
    int count;
    size_t bytes;
    block blocks[SHELF_BLOCKS]; ///< The oldest first.
} shelf;

static shelf shelves[1 + THREAD_SHELVES];
static shelf *const common_shelf = &shelves[0];

static shelf *shelf_for(size_t size) {
    static unsigned threads_seen;
    static _Thread_local shelf *own;
    if (size > LARGEST_SMALL_BLOCK) return common_shelf;
    if (!own) own = &shelves[1 + __atomic_fetch_add(&threads_seen, 1, __ATOMIC_RELAXED) % THREAD_SHELVES];
    return own;
}

/// For the common shelf, an eighth of the machine's memory, up to 4 GiB.
static size_t capacity_of(const shelf *place) {
    static size_t common_bytes; // Guarded by the common shelf's lock.
    if (place != common_shelf) return THREAD_SHELF_BYTES;
    if (!common_bytes) {
        const size_t share = (size_t)sysconf(_SC_PHYS_PAGES) / 8 * (size_t)sysconf(_SC_PAGESIZE);
        common_bytes = share < (size_t)4 << 30 ? share : (size_t)4 << 30;
    }
    return common_bytes;
}

static bool try_lock(shelf *place) {
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; ++attempt) {
        if (!__atomic_load_n(&place->locked, __ATOMIC_RELAXED) &&
            !__atomic_exchange_n(&place->locked, true, __ATOMIC_ACQUIRE))
            return true;
        pause_briefly();
    }
    return false;
}

static void unlock(shelf *place) {
    __atomic_store_n(&place->locked, false, __ATOMIC_RELEASE);
}

static void *take(shelf *place, int index) {
    const block taken = place->blocks[index];
    place->bytes -= taken.size;
    if (--place->count > index)
        memmove(&place->blocks[index], &place->blocks[index + 1], (size_t)(place->count - index) * sizeof(block));
    return taken.start;
}

/// Rounds up by at most an eighth, so that similar requests share blocks.
static size_t size_class(size_t bytes) {
    const size_t step = (size_t)1 << (60 - __builtin_clzll(bytes | 1024));
    return (bytes + step - 1) & ~(step - 1);
}

void heddle_trim_heap(void) {
    for (shelf *place = shelves; place < shelves + 1 + THREAD_SHELVES; ++place) {
        if (!try_lock(place)) continue;
        while (place->count) free(take(place, place->count - 1));
        unlock(place);
    }
}

void *heddle_system_allocate(size_t bytes) {
    if (bytes > MAX_ALLOCATION) return NULL;
    const size_t size = bytes ? (bytes + HOST_ALIGNMENT - 1) / HOST_ALIGNMENT * HOST_ALIGNMENT : HOST_ALIGNMENT;
    void *memory = aligned_alloc(HOST_ALIGNMENT, size);
    if (memory) return memory;
    heddle_trim_heap();
    return aligned_alloc(HOST_ALIGNMENT, size);
}

/// Or -1. A large block may be several times too large, which lowers a pyramid's peak. Taking the first that was made
/// gives every call the blocks that the first call had, so none needs another.
static int find_block(const shelf *place, size_t size) {
    int found = -1;
    uint64_t first = UINT64_MAX;
    for (int i = place->count; i-- > 0;) {
        const block each = place->blocks[i];
        if (each.size < size || each.size > size * (place == common_shelf ? MOST_EXCESS : 1)) continue;
        if (place != common_shelf) return i;
        const uint64_t number = header_of((char *)each.start + HOST_ALIGNMENT)->number;
        if (number < first) {
            first = number;
            found = i;
        }
    }
    return found;
}

void *heddle_cached_allocate(size_t bytes) {
    static uint64_t blocks_made;
    if (bytes > MAX_ALLOCATION) return NULL;
    const size_t size = size_class(bytes ? bytes : 1);
    shelf *place = shelf_for(size);
    char *start = NULL;
    if (try_lock(place)) {
        const int found = find_block(place, size);
        if (found >= 0) start = take(place, found);
        unlock(place);
    }
    if (!start) {
        if (!(start = heddle_system_allocate(HOST_ALIGNMENT + size))) return NULL;
        header_of(start + HOST_ALIGNMENT)->size = size;
        header_of(start + HOST_ALIGNMENT)->number = __atomic_fetch_add(&blocks_made, 1, __ATOMIC_RELAXED);
    }
    return start + HOST_ALIGNMENT;
}

void heddle_cached_free(void *memory) {
    if (!memory) return;
    block freed = {(char *)memory - HOST_ALIGNMENT, header_of(memory)->size};
    shelf *place = shelf_for(freed.size);
    if (try_lock(place)) {
        const size_t capacity = capacity_of(place);
        if (freed.size <= capacity) {
            while (place->count == SHELF_BLOCKS || place->bytes + freed.size > capacity) free(take(place, 0));
            place->blocks[place->count++] = freed;
            place->bytes += freed.size;
            freed.start = NULL;
        }
        unlock(place);
    }
    if (freed.start) free(freed.start);
}

int heddle_size_of(heddle_context *context, const char *name, int32_t element_bytes, const int64_t *extents,
                   int32_t extent_count, int64_t *bytes) {
    bool overflowed = false;
    *bytes = element_bytes;
    for (int i = 0; i < extent_count; ++i) {
        if (extents[i] <= 0) {
            *bytes = 0;
            return HEDDLE_OK;
        }
        overflowed |= __builtin_mul_overflow(*bytes, extents[i], bytes);
    }
    if (!overflowed && *bytes <= MAX_ALLOCATION) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE,
                          "Cannot allocate \"%s\": it is too large, at more than 2^48 bytes.\n"
                          "Clamp the coordinates at which it is called, or compute it in smaller pieces.",
                          name);
}

/// Handlers written for Halide align to less than generated code expects, and may be changed while a block is in use.
static void *allocate_for_process(void *user_context, size_t bytes) {
    const halide_malloc_t allocate = INSTALLED(allocate);
    const halide_free_t deallocate = INSTALLED(deallocate);
    if (!allocate && !deallocate) return heddle_cached_allocate(bytes);
    char *start =
        (allocate ? allocate : heddle_halide_default_malloc)(user_context, sizeof(header) + HOST_ALIGNMENT + bytes);
    if (!start) return NULL;
    char *memory = aligned_up(start + sizeof(header));
    *header_of(memory) = (header){.start = start, .deallocate = deallocate ? deallocate : heddle_halide_default_free};
    return memory;
}

int heddle_rt_allocate_heap(heddle_context *context, const char *name, int32_t element_bytes, const int64_t *extents,
                            int32_t extent_count, void **memory) {
    *memory = NULL;
    int64_t bytes = 0;
    const int status = heddle_size_of(context, name, element_bytes, extents, extent_count, &bytes);
    if (status) return status;
    const size_t size = bytes ? (size_t)bytes : 1;
    *memory =
        context && context->allocate ? context->allocate(context, size) : allocate_for_process(user_of(context), size);
    if (*memory) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE,
                          "Out of memory: \"%s\" needs %lld bytes.\nCompute it in smaller pieces, with compute_at.",
                          name, (long long)bytes);
}

void heddle_rt_free_heap(heddle_context *context, void *memory) {
    if (!memory) return;
    if (context && context->allocate) {
        if (context->deallocate) context->deallocate(context, memory);
    } else if (header_of(memory)->size) {
        heddle_cached_free(memory);
    } else {
        header_of(memory)->deallocate(user_of(context), header_of(memory)->start);
    }
}
