// Makes the runtime's requests of the system fail, from each one in turn. It is linked with --wrap for these functions.
#include "call.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

static long requests, granted = -1, live, threads_granted = -1;

static bool may_allocate(void) {
    const long number = __atomic_fetch_add(&requests, 1, __ATOMIC_RELAXED);
    if (granted >= 0 && number >= granted) return false;
    __atomic_fetch_add(&live, 1, __ATOMIC_RELAXED);
    return true;
}

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void __real_free(void *memory);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

void *__wrap_malloc(size_t bytes) {
    return may_allocate() ? __real_malloc(bytes) : NULL;
}
void *__wrap_calloc(size_t count, size_t bytes) {
    return may_allocate() ? __real_calloc(count, bytes) : NULL;
}
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return may_allocate() ? __real_aligned_alloc(alignment, bytes) : NULL;
}
void __wrap_free(void *memory) {
    __atomic_fetch_sub(&live, memory != NULL, __ATOMIC_RELAXED);
    __real_free(memory);
}
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    if (__atomic_load_n(&threads_granted, __ATOMIC_RELAXED) == 0) return 11;
    __atomic_fetch_sub(&threads_granted, 1, __ATOMIC_RELAXED);
    return __real_pthread_create(thread, attributes, run, argument);
}

static void count_error(heddle_context *context, int status, const char *message) {
    *(int *)context->user += status == HEDDLE_ERROR_RESOURCE && *message ? 1 : 100;
}

/// A call either succeeds, or tells its handler once that something ran out.
static bool ends_well(int *status) {
    int errors = 0;
    *status = checked_call(&(heddle_context){.user = &errors, .on_error = count_error}, 3);
    const bool is_well = *status == HEDDLE_ERROR_RESOURCE ? errors == 1 : *status == HEDDLE_OK && errors == 0;
    if (!is_well) printf("%d, told %d: %s\n", *status, errors, heddle_last_error());
    return is_well;
}

static long requests_after_first_call(void) {
    heddle_release_unused_memory(NULL);
    checked_call(NULL, 1);
    requests = 0;
    for (int i = 0; i < 200; i++) checked_call(NULL, i);
    return requests;
}

int main(void) {
    int status = -1, wrong_with_few_threads = 0, wrong = 0, failed = 0;
    for (int i = 0; i < 8; i++) {
        threads_granted = i > 0;
        wrong_with_few_threads += !ends_well(&status);
    }
    threads_granted = -1;

    long leaked = 0, limit = 0;
    do {
        heddle_release_unused_memory(NULL);
        leaked += live;
        requests = 0;
        granted = limit++;
        wrong += !ends_well(&status);
        failed += status != HEDDLE_OK;
    } while (status != HEDDLE_OK && limit < 1000);
    printf("%s failed, %d wrong, %ld leaked\n", failed >= 5 && !status ? "some" : "too few or all", wrong, leaked);
    printf("%d wrong with few threads\n", wrong_with_few_threads);

    granted = -1;
    const long with_threads = requests_after_first_call();
    heddle_set_num_threads(1);
    // A thread that had no part in the first call takes its own block once.
    printf("%ld allocations after the first call\n", with_threads < 4 ? requests_after_first_call() : with_threads);
}
