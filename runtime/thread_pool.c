// The built-in thread pool.
//
// A parallel loop is a job on its caller's stack. The caller lists it and works on it; idle workers join in, and all
// claim iterations from one atomic counter. A caller never waits for work that nobody has started, so nesting and
// concurrent callers cannot deadlock, and a loop finishes even if no worker could be made. Workers are detached and
// own nothing, so exit needs no cleaning up; a forked child starts again with none.
#include "internal.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_THREADS = 256,
    WORKER_STACK_BYTES = 8 << 20,
    CLAIMS_PER_THREAD = 8,     ///< A claim takes this fraction of a thread's share of what is left.
    SPIN_NANOSECONDS = 100000, ///< A few times what it costs to sleep and be woken.
    PAUSES_PER_CHECK = 64,
    CALLER_ASLEEP = 1 << 30,
};

typedef struct job {
    heddle_context *context;
    heddle_task task;
    void *closure;
    int64_t begin;
    uint64_t count;
    unsigned claim_shift;
    struct job *next;
    const struct job *parent; ///< The job whose iteration started this one.

    _Alignas(64) uint64_t claimed;
    int status;
    _Alignas(64) uint32_t helpers; ///< With CALLER_ASLEEP.
} job;

static struct {
    _Alignas(64) bool locked; ///< Guards `jobs` and `workers`.
    job *jobs;                ///< The newest first.
    int workers;
    _Alignas(64) uint32_t news; ///< Changes whenever a worker should look at the list again.
    _Alignas(64) uint32_t sleepers;
    int threads; ///< 0 until it is first needed.
} pool;

static _Thread_local const job *running_job;

static void lock_pool(void) {
    for (int attempt = 0; __atomic_load_n(&pool.locked, __ATOMIC_RELAXED) ||
                          __atomic_exchange_n(&pool.locked, true, __ATOMIC_ACQUIRE);) {
        pause_briefly();
        if (++attempt % 1024 == 0) sched_yield();
    }
}

static void unlock_pool(void) {
    __atomic_store_n(&pool.locked, false, __ATOMIC_RELEASE);
}

static void sleep_while_equal(uint32_t *word, uint32_t value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

static void wake(uint32_t *word, int count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void announce(int workers_wanted) {
    __atomic_fetch_add(&pool.news, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&pool.sleepers, __ATOMIC_SEQ_CST)) wake(&pool.news, workers_wanted);
}

static void work_on(job *work) {
    const job *outer = running_job;
    running_job = work;
    const uint64_t count = work->count;
    for (uint64_t seen = __atomic_load_n(&work->claimed, __ATOMIC_RELAXED); seen < count;) {
        const uint64_t size = ((count - seen) >> work->claim_shift) + 1;
        uint64_t i = __atomic_fetch_add(&work->claimed, size, __ATOMIC_RELAXED);
        for (seen = i + size; i < seen && i < count; ++i) {
            const int status = work->task(work->context, (int64_t)((uint64_t)work->begin + i), work->closure);
            if (!status) continue;
            int none = HEDDLE_OK;
            __atomic_compare_exchange_n(&work->status, &none, status, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
            __atomic_store_n(&work->claimed, count, __ATOMIC_RELAXED);
            i = seen = count;
        }
    }
    running_job = outer;
}

static bool is_within(const job *work, const job *ancestor) {
    while (work && work != ancestor) work = work->parent;
    return work == ancestor;
}

/// Works on one listed job, which with `ancestor` must be nested in that one. False if there is none.
static bool help(const job *ancestor) {
    if (!__atomic_load_n(&pool.jobs, __ATOMIC_RELAXED)) return false;
    lock_pool();
    job *work = pool.jobs;
    while (work && (__atomic_load_n(&work->claimed, __ATOMIC_RELAXED) >= work->count || !is_within(work, ancestor)))
        work = work->next;
    if (work) __atomic_fetch_add(&work->helpers, 1, __ATOMIC_RELAXED);
    unlock_pool();
    if (!work) return false;

    work_on(work);
    // The job may be gone by the time of the wake, which only uses its address.
    if (__atomic_sub_fetch(&work->helpers, 1, __ATOMIC_RELEASE) == CALLER_ASLEEP) wake(&work->helpers, 1);
    return true;
}

static void wait_for_news(uint32_t seen) {
    const int64_t deadline = now() + SPIN_NANOSECONDS;
    do {
        for (int i = 0; i < PAUSES_PER_CHECK; ++i) {
            if (__atomic_load_n(&pool.news, __ATOMIC_RELAXED) != seen) return;
            pause_briefly();
        }
        sched_yield(); // With more threads than processors, one that has work may be waiting for this one's.
    } while (now() < deadline);
    __atomic_fetch_add(&pool.sleepers, 1, __ATOMIC_SEQ_CST);
    sleep_while_equal(&pool.news, seen);
    __atomic_fetch_sub(&pool.sleepers, 1, __ATOMIC_RELAXED);
}

/// Moves the number of workers one step, unless it is already on that side of what is wanted.
static bool adjust_workers(int step) {
    const int wanted = heddle_get_num_threads() - 1;
    if ((wanted - __atomic_load_n(&pool.workers, __ATOMIC_RELAXED)) * step <= 0) return false;
    lock_pool();
    const bool needed = (wanted - pool.workers) * step > 0;
    if (needed) __atomic_store_n(&pool.workers, pool.workers + step, __ATOMIC_RELAXED);
    unlock_pool();
    return needed;
}

static void *run_worker(void *unused) {
    for (;;) {
        const uint32_t seen = __atomic_load_n(&pool.news, __ATOMIC_ACQUIRE);
        if (adjust_workers(-1)) return unused;
        if (!help(NULL)) wait_for_news(seen);
    }
}

static void forget_workers(void) {
    pool.locked = false;
    pool.jobs = NULL;
    pool.workers = 0;
    pool.sleepers = 0;
}

static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

static bool start_worker(void) {
    // The program's signals are for its own threads; those that a fault raises cannot be put off.
    sigset_t blocked, previous;
    sigfillset(&blocked);
    const int kept[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; ++i) sigdelset(&blocked, kept[i]);

    pthread_attr_t attributes;
    size_t stack_bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    if (stack_bytes < WORKER_STACK_BYTES) pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);

    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const bool started = pthread_create(&thread, &attributes, run_worker, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void start_workers(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    while (adjust_workers(1)) {
        if (start_worker()) continue;
        lock_pool();
        __atomic_store_n(&pool.workers, pool.workers - 1, __ATOMIC_RELAXED);
        unlock_pool();
        return;
    }
}

/// Meanwhile helps with loops nested in the job, but no others: they could keep this caller for any time.
static void wait_for_helpers(job *work) {
    uint32_t seen = __atomic_load_n(&pool.news, __ATOMIC_ACQUIRE) - 1;
    for (int64_t deadline = 0;;) {
        for (int i = 0; i < PAUSES_PER_CHECK; ++i) {
            if (!__atomic_load_n(&work->helpers, __ATOMIC_ACQUIRE)) return;
            pause_briefly();
        }
        const uint32_t news = __atomic_load_n(&pool.news, __ATOMIC_ACQUIRE);
        if ((news != seen && help(work)) || !deadline) deadline = now() + SPIN_NANOSECONDS;
        seen = news;
        if (now() > deadline) break;
    }
    for (uint32_t helpers = __atomic_or_fetch(&work->helpers, CALLER_ASLEEP, __ATOMIC_ACQUIRE);
         helpers != CALLER_ASLEEP; helpers = __atomic_load_n(&work->helpers, __ATOMIC_ACQUIRE))
        sleep_while_equal(&work->helpers, helpers);
}

int heddle_default_parallel_for(heddle_context *context, heddle_task task, int64_t begin, int64_t end, void *closure) {
    if (end <= begin) return HEDDLE_OK;
    const unsigned threads = (unsigned)heddle_get_num_threads();
    job work = {.context = context,
                .task = task,
                .closure = closure,
                .begin = begin,
                .count = (uint64_t)end - (uint64_t)begin,
                .claim_shift = 32 - (unsigned)__builtin_clz(threads * CLAIMS_PER_THREAD - 1),
                .parent = running_job};
    if (threads == 1 || work.count == 1) {
        work_on(&work);
        return work.status;
    }

    start_workers();
    lock_pool();
    work.next = pool.jobs;
    __atomic_store_n(&pool.jobs, &work, __ATOMIC_RELAXED);
    unlock_pool();
    announce((int)(work.count < threads ? work.count : threads) - 1);

    work_on(&work);

    lock_pool();
    job **link = &pool.jobs;
    while (*link && *link != &work) link = &(*link)->next;
    if (*link) __atomic_store_n(link, work.next, __ATOMIC_RELAXED);
    unlock_pool();
    wait_for_helpers(&work);
    return work.status;
}

/// 0 unless the variable holds a positive number.
static long count_in(const char *variable) {
    const char *text = getenv(variable); // NOLINT(concurrency-mt-unsafe): there is no other way to read it.
    if (!text) return 0;
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    return *end || count < 0 ? 0 : count;
}

static int usable_threads(long requested) {
    if (requested <= 0) requested = count_in("HEDDLE_NUM_THREADS");
    if (!requested) requested = count_in("HL_NUM_THREADS");
    cpu_set_t processors;
    if (!requested)
        requested = sched_getaffinity(getpid(), sizeof processors, &processors) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                                                : CPU_COUNT(&processors);
    if (requested < 1) return 1;
    return requested < MAX_THREADS ? (int)requested : MAX_THREADS;
}

int heddle_get_num_threads(void) {
    int threads = __atomic_load_n(&pool.threads, __ATOMIC_RELAXED);
    if (threads) return threads;
    __atomic_compare_exchange_n(&pool.threads, &threads, usable_threads(0), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return __atomic_load_n(&pool.threads, __ATOMIC_RELAXED);
}

int heddle_set_num_threads(int count) {
    const int previous = heddle_get_num_threads();
    __atomic_store_n(&pool.threads, usable_threads(count), __ATOMIC_RELAXED);
    announce(INT_MAX); // Spare workers leave.
    return previous;
}
