// Many threads call one pipeline, the process forks, and both end with a buffer and the runtime's threads alive.
#include "call.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 16, CALLS = 30 };

static int wrong;
static heddle_dimension kept_shape = {0, 1000, 1};
heddle_buffer kept = {.type = {HEDDLE_TYPE_INT, 32, 1}, .dimensions = 1, .dim = &kept_shape};

static void *call_often(void *unused) {
    for (int i = 0; i < CALLS; i++) {
        heddle_storage_retain(kept.storage);
        __atomic_fetch_add(&wrong, checked_call(NULL, i) != 0, __ATOMIC_RELAXED);
        heddle_storage_release(kept.storage);
    }
    return unused;
}

static void call_at_exit(void) {
    if (checked_call(NULL, 1)) _exit(3);
}

int main(void) {
    if (heddle_buffer_allocate(NULL, &kept) || atexit(call_at_exit)) return 1;
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++) pthread_create(&callers[i], NULL, call_often, NULL);
    for (int i = 0; i < CALLERS; i++) pthread_join(callers[i], NULL);

    const pid_t child = fork();
    if (child == 0) {
        call_often(NULL);
        _exit(wrong);
    }
    int status = -1;
    waitpid(child, &status, 0);
    printf("%d wrong, child %d\n", wrong, status);
}
