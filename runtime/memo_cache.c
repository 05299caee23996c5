// The cache behind memoize: a hash table of copies, which are also listed in order of use.
#include "view.h"

#include <heddle/memo_cache.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { BUCKETS = 4096, DEFAULT_BYTES = 64 << 20 };

typedef struct entry {
    LIST_ENTRY(entry) in_bucket;
    TAILQ_ENTRY(entry) in_order;
    int references; ///< The cache's, and one for each thread that is copying from it.
    bool has_eviction_key;
    uint64_t hash, eviction_key;
    size_t key_words, bytes;
    int64_t key[]; ///< The caller's key and the region's mins and extents. The values follow.
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, entry) buckets[BUCKETS];
static TAILQ_HEAD(, entry) oldest_first = TAILQ_HEAD_INITIALIZER(oldest_first);
static size_t total_bytes, limit_bytes = DEFAULT_BYTES;

typedef struct {
    bool has_eviction_key;
    uint64_t hash, eviction_key;
    const int64_t *key;
    size_t key_words, view_count;
    const view *views;
    int64_t region[2 * HEDDLE_MAX_DIMENSIONS];
    size_t region_words;
} request;

/// Each word changes the state by a bijection, so inputs that differ in one word never collide.
static uint64_t absorb(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    state = (state ^ (state >> 32)) * 0xd6e8feb86659fd93U;
    return state ^ (state >> 32);
}

static void hash_run(void *run, size_t bytes, void *state) {
    uint64_t hash = *(uint64_t *)state;
    for (size_t at = 0; at < bytes; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)run + at, bytes - at < sizeof word ? bytes - at : sizeof word);
        hash = absorb(hash, word);
    }
    *(uint64_t *)state = hash;
}

static void read_request(const int64_t *words, request *to) {
    *to = (request){words[0] != 0,
                    1,
                    (uint64_t)words[1],
                    words + 4,
                    (size_t)words[2],
                    (size_t)words[3],
                    (const view *)(words + 4 + words[2])};
    for (int d = 0; d < to->views->dimensions; ++d) {
        to->region[to->region_words++] = to->views->dim[d].min;
        to->region[to->region_words++] = to->views->dim[d].extent;
    }
    hash_run((void *)to->key, to->key_words * sizeof *to->key, &to->hash);
    hash_run(to->region, to->region_words * sizeof *to->region, &to->hash);
}

// The next three need the lock.

static entry *find(const request *wanted) {
    entry *each = NULL;
    LIST_FOREACH(each, &buckets[wanted->hash % BUCKETS], in_bucket) {
        if (each->hash == wanted->hash && each->key_words == wanted->key_words + wanted->region_words &&
            each->has_eviction_key == wanted->has_eviction_key && each->eviction_key == wanted->eviction_key &&
            memcmp(each->key, wanted->key, wanted->key_words * sizeof *each->key) == 0 &&
            memcmp(each->key + wanted->key_words, wanted->region, wanted->region_words * sizeof *each->key) == 0)
            break;
    }
    return each;
}

static void drop(entry *old) {
    LIST_REMOVE(old, in_bucket);
    TAILQ_REMOVE(&oldest_first, old, in_order);
    total_bytes -= old->bytes;
    if (--old->references == 0) free(old);
}

static void trim(void) {
    entry *oldest = TAILQ_FIRST(&oldest_first);
    for (entry *next = NULL; total_bytes > limit_bytes && (next = TAILQ_NEXT(oldest, in_order)); oldest = next)
        drop(oldest);
}

static void copy_out(void *run, size_t bytes, void *cursor) {
    memcpy(run, *(char **)cursor, bytes);
    *(char **)cursor += bytes;
}

static void copy_in(void *run, size_t bytes, void *cursor) {
    memcpy(*(char **)cursor, run, bytes);
    *(char **)cursor += bytes;
}

static void copy_values(entry *kept, const request *wanted, void (*copy)(void *, size_t, void *)) {
    char *cursor = (char *)(kept->key + kept->key_words);
    const view *each = wanted->views;
    for (size_t i = 0; i < wanted->view_count; ++i, each = next_view(each))
        heddle_view_runs(each, copy, (void *)&cursor);
}

int heddle_rt_memo_fetch(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)context, (void)lanes;
    request wanted;
    read_request(words, &wanted);
    pthread_mutex_lock(&lock);
    entry *found = find(&wanted);
    if (found) {
        found->references++;
        TAILQ_REMOVE(&oldest_first, found, in_order);
        TAILQ_INSERT_TAIL(&oldest_first, found, in_order);
    }
    pthread_mutex_unlock(&lock);
    words[0] = found != NULL;
    if (!found) return HEDDLE_OK;

    copy_values(found, &wanted, copy_out);
    pthread_mutex_lock(&lock);
    if (--found->references == 0) free(found);
    pthread_mutex_unlock(&lock);
    return HEDDLE_OK;
}

int heddle_rt_memo_keep(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)context, (void)lanes;
    request wanted;
    read_request(words, &wanted);
    const size_t key_words = wanted.key_words + wanted.region_words;
    size_t bytes = sizeof(entry) + key_words * sizeof(int64_t);
    const view *each = wanted.views;
    for (size_t i = 0; i < wanted.view_count; ++i, each = next_view(each)) bytes += (size_t)heddle_view_bytes(each);
    entry *made = malloc(bytes);
    if (!made) return HEDDLE_OK;
    *made = (entry){.references = 1,
                    .has_eviction_key = wanted.has_eviction_key,
                    .hash = wanted.hash,
                    .eviction_key = wanted.eviction_key,
                    .key_words = key_words,
                    .bytes = bytes};
    memcpy(made->key, wanted.key, wanted.key_words * sizeof *made->key);
    memcpy(made->key + wanted.key_words, wanted.region, wanted.region_words * sizeof *made->key);
    copy_values(made, &wanted, copy_in);

    pthread_mutex_lock(&lock);
    entry *rival = find(&wanted); // Another thread may have computed the same.
    if (rival) drop(rival);
    LIST_INSERT_HEAD(&buckets[made->hash % BUCKETS], made, in_bucket);
    TAILQ_INSERT_TAIL(&oldest_first, made, in_order);
    total_bytes += bytes;
    trim();
    pthread_mutex_unlock(&lock);
    return HEDDLE_OK;
}

int heddle_rt_memo_hash(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)context, (void)lanes;
    const view *of = (const view *)words;
    uint64_t hash = 1;
    for (int d = 0; d < of->dimensions; ++d)
        hash = absorb(absorb(hash, (uint64_t)of->dim[d].min), (uint64_t)of->dim[d].extent);
    heddle_view_runs(of, hash_run, &hash);
    words[0] = (int64_t)hash;
    return HEDDLE_OK;
}

void heddle_memo_set_size(int64_t bytes) {
    pthread_mutex_lock(&lock);
    limit_bytes = bytes > 0 ? (size_t)bytes : DEFAULT_BYTES;
    trim();
    pthread_mutex_unlock(&lock);
}

static void drop_all(const uint64_t *eviction_key) {
    pthread_mutex_lock(&lock);
    for (entry *each = TAILQ_FIRST(&oldest_first), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, in_order);
        if (!eviction_key || (each->has_eviction_key && each->eviction_key == *eviction_key)) drop(each);
    }
    pthread_mutex_unlock(&lock);
}

void heddle_memo_evict(uint64_t key) {
    drop_all(&key);
}

void heddle_memo_clear(void) {
    drop_all(NULL);
}
