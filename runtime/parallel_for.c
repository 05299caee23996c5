// Parallel loops for generated code: on whichever pool, the first failure's message reaches the calling thread.
#include "handlers.h"

#include <stdio.h>

typedef struct {
    heddle_task task;
    void *closure;
    int status;
    char message[MESSAGE_BYTES];
} loop;

static int run_iteration(heddle_context *context, int64_t index, void *closure) {
    loop *state = closure;
    const bool has_handler = (context && context->on_error) || INSTALLED(error);
    if (has_handler) heddle_defer_errors(1);
    const int status = state->task(context, index, state->closure);
    if (has_handler) heddle_defer_errors(-1);

    int none = HEDDLE_OK;
    if (status && __atomic_compare_exchange_n(&state->status, &none, status, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        snprintf(state->message, sizeof state->message, "%s", heddle_last_error());
    return status;
}

int heddle_rt_parallel_for(heddle_context *context, heddle_task task, int64_t begin, int64_t end, void *closure) {
    if (end <= begin) return HEDDLE_OK;
    loop state;
    state.task = task;
    state.closure = closure;
    state.status = HEDDLE_OK;
    const int status = (context && context->parallel_for ? context->parallel_for
                        : INSTALLED(do_par_for) || INSTALLED(do_task)
                            ? heddle_installed_parallel_for
                            : heddle_default_parallel_for)(context, run_iteration, begin, end, &state);
    if (state.status) return heddle_rt_fail(context, state.status, "%s", state.message);
    if (!status) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_RESOURCE, "The handler for parallel loops failed with %d.", status);
}
