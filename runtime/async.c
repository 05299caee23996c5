// The threads of async Funcs. A task may block, so it has a thread to itself and not one of the pool's; threads that
// have finished wait a while for another.
#include "view.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { STACK_BYTES = 8 << 20, SPINS_BEFORE_SLEEP = 500, IDLE_SECONDS = 2 };

typedef struct channel {
    struct channel *root; ///< The outermost parent. Only its `lock`, `changed`, `sleepers` and failure are used.
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int sleepers, status;
    char message[MESSAGE_BYTES];

    heddle_context *context;
    heddle_task task;
    void *closure;
    struct channel *next; ///< While it waits for a thread.
    int64_t finished;     ///< Set under the root's lock, so that whoever takes that lock afterwards may free it.
    int32_t count;
    int64_t counters[];
} channel;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t work;
    channel *waiting;
    int idle; ///< Threads that wait for work, less the channels that wait for them.
} threads = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void record_failure(channel *root, int status) {
    pthread_mutex_lock(&root->lock);
    if (!root->status) {
        snprintf(root->message, sizeof root->message, "%s", heddle_last_error());
        __atomic_store_n(&root->status, status, __ATOMIC_RELEASE);
    }
    pthread_cond_broadcast(&root->changed);
    pthread_mutex_unlock(&root->lock);
}

static void raise_counter(channel *root, int64_t *counter, int64_t value) {
    __atomic_store_n(counter, value, __ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&root->sleepers, __ATOMIC_SEQ_CST)) return;
    pthread_mutex_lock(&root->lock);
    pthread_cond_broadcast(&root->changed);
    pthread_mutex_unlock(&root->lock);
}

/// False if a failure ended the wait, which it does only if `may_fail`.
static bool wait_for(channel *root, const int64_t *counter, int64_t value, bool may_fail) {
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP; ++spin) {
        if (__atomic_load_n(counter, __ATOMIC_ACQUIRE) >= value) return true;
        pause_briefly();
    }
    pthread_mutex_lock(&root->lock);
    __atomic_fetch_add(&root->sleepers, 1, __ATOMIC_SEQ_CST);
    bool reached = false;
    while (!(reached = __atomic_load_n(counter, __ATOMIC_SEQ_CST) >= value) && !(may_fail && root->status))
        pthread_cond_wait(&root->changed, &root->lock);
    __atomic_fetch_sub(&root->sleepers, 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&root->lock);
    return reached;
}

static void run_task(channel *own) {
    channel *root = own->root;
    const int status = own->task(own->context, (int64_t)(intptr_t)own, own->closure);
    if (status) record_failure(root, status);
    pthread_mutex_lock(&threads.lock);
    threads.idle++; // Before the join returns, so that the next fork finds this thread.
    pthread_mutex_unlock(&threads.lock);
    pthread_mutex_lock(&root->lock);
    __atomic_store_n(&own->finished, 1, __ATOMIC_SEQ_CST);
    pthread_cond_broadcast(&root->changed);
    pthread_mutex_unlock(&root->lock);
}

static void *run_thread(void *first) {
    heddle_defer_errors(1); // The thread that joins tells the handler.
    for (channel *next = first; next;) {
        run_task(next);
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += IDLE_SECONDS;
        pthread_mutex_lock(&threads.lock);
        while (!threads.waiting && pthread_cond_timedwait(&threads.work, &threads.lock, &deadline) != ETIMEDOUT) {
        }
        next = threads.waiting;
        if (next)
            threads.waiting = next->next;
        else
            threads.idle--;
        pthread_mutex_unlock(&threads.lock);
    }
    return NULL;
}

static void forget_threads(void) {
    pthread_mutex_init(&threads.lock, NULL);
    pthread_cond_init(&threads.work, NULL);
    threads.waiting = NULL;
    threads.idle = 0;
}

static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

static bool start(channel *own) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    pthread_mutex_lock(&threads.lock);
    const bool has_thread = threads.idle > 0;
    if (has_thread) {
        threads.idle--;
        own->next = threads.waiting;
        threads.waiting = own;
        pthread_cond_signal(&threads.work);
    }
    pthread_mutex_unlock(&threads.lock);
    if (has_thread) return true;

    // The program's signals are for its own threads; those that a fault raises cannot be put off.
    sigset_t blocked, previous;
    sigfillset(&blocked);
    const int kept[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; ++i) sigdelset(&blocked, kept[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const bool started = pthread_create(&thread, &attributes, run_thread, own) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

int heddle_rt_fork(heddle_context *context, heddle_task task, void *closure, int64_t parent, int32_t counters,
                   int64_t *result) {
    const size_t bytes = sizeof(channel) + (size_t)counters * sizeof(int64_t);
    channel *own = heddle_cached_allocate(bytes);
    if (own) {
        memset(own, 0, bytes);
        own->root = parent ? ((channel *)word_pointer(parent))->root : own;
        own->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        own->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        own->context = context;
        own->task = task;
        own->closure = closure;
        own->count = counters;
        *result = (int64_t)(intptr_t)own;
        if (start(own)) return HEDDLE_OK;
    }
    heddle_cached_free(own);
    return heddle_rt_fail(
        context, HEDDLE_ERROR_RESOURCE,
        "No thread could be started for an async Func.\n  Remove async(), or raise the limit on threads.");
}

static void wait_for_task(channel *own) {
    wait_for(own->root, &own->finished, 1, false);
    pthread_mutex_lock(&own->root->lock);
    pthread_mutex_unlock(&own->root->lock);
}

int heddle_rt_join(heddle_context *context, int64_t handle) {
    channel *own = word_pointer(handle), *root = own->root;
    for (int32_t reader = 1; reader < own->count; ++reader) raise_counter(root, &own->counters[reader], INT64_MAX);
    wait_for_task(own);
    int status = __atomic_load_n(&root->status, __ATOMIC_ACQUIRE);
    if (status) status = heddle_rt_fail(context, status, "%s", root->message);
    heddle_cached_free(own);
    return status;
}

void heddle_rt_cancel(heddle_context *context, int64_t handle) {
    (void)context;
    channel *own = word_pointer(handle);
    record_failure(own->root, HEDDLE_ERROR_ARGUMENT);
    wait_for_task(own);
    heddle_cached_free(own);
}

int heddle_rt_advance(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)context, (void)lanes;
    channel *own = word_pointer(words[0]);
    raise_counter(own->root, &own->counters[words[1]], words[2]);
    return HEDDLE_OK;
}

int heddle_rt_await(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)lanes;
    channel *own = word_pointer(words[0]), *root = own->root;
    if (wait_for(root, &own->counters[words[1]], words[2], true)) return HEDDLE_OK;
    return heddle_rt_fail(context, root->status, "%s", root->message);
}
