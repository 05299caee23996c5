// Parallel loops between Halide's form, with its 32-bit indices and user context, and Heddle's.
#include "extern_scope.h"
#include "handlers.h"

#include <stdio.h>

typedef struct {
    heddle_context *context;
    heddle_task task;
    void *closure;
    int64_t base;
} pipeline_loop;

static int run_pipeline_task(void *user_context, int index, uint8_t *closure) {
    (void)user_context;
    const pipeline_loop *loop = (const pipeline_loop *)closure;
    return loop->task(loop->context, loop->base + index, loop->closure);
}

static int installed_par_for(void *user_context, halide_task_t task, int min, int extent, uint8_t *closure) {
    const halide_do_par_for_t handler = INSTALLED(do_par_for);
    return (handler ? handler : heddle_halide_default_do_par_for)(user_context, task, min, extent, closure);
}

int heddle_installed_parallel_for(heddle_context *context, heddle_task task, int64_t begin, int64_t end,
                                  void *closure) {
    int status = HEDDLE_OK;
    while (begin < end && !status) {
        // The handler sees the loop's own indices wherever they fit.
        const int extent = (int)(end - begin < INT32_MAX ? end - begin : INT32_MAX);
        const int min = begin >= INT32_MIN && begin + extent <= INT32_MAX ? (int)begin : 0;
        pipeline_loop loop = {context, task, closure, begin - min};
        status = installed_par_for(user_of(context), run_pipeline_task, min, extent, (uint8_t *)&loop);
        begin += extent;
    }
    return status;
}

typedef struct {
    void *user_context;
    halide_task_t task;
    uint8_t *closure;
    bool in_extern, has_message;
    heddle_context *running;
    char message[MESSAGE_BYTES];
} user_loop;

/// A task of a loop that an extern function starts is inside that function, whichever thread runs it.
static int run_user_task(heddle_context *context, int64_t index, void *closure) {
    (void)context;
    user_loop *loop = closure;
    if (!loop->in_extern) return heddle_halide_do_task(loop->user_context, loop->task, (int)index, loop->closure);

    heddle_context *previous = heddle_rt_enter_extern(loop->running);
    const int status = heddle_halide_do_task(loop->user_context, loop->task, (int)index, loop->closure);
    const char *message = heddle_rt_extern_message();
    if (message && !__atomic_exchange_n(&loop->has_message, true, __ATOMIC_RELAXED))
        snprintf(loop->message, sizeof loop->message, "%s", message);
    heddle_rt_leave_extern(previous);
    return status;
}

static int run_user_loop(int (*parallel_for)(heddle_context *, heddle_task, int64_t, int64_t, void *),
                         void *user_context, halide_task_t task, int min, int extent, uint8_t *closure) {
    if (extent <= 0) return HEDDLE_OK;
    // A nested pipeline's own tasks must not look like the extern function that runs it.
    user_loop loop = {.user_context = user_context,
                      .task = task,
                      .in_extern = heddle_is_in_extern() && task != run_pipeline_task,
                      .running = heddle_extern_context()};
    loop.closure = closure;
    const int status = parallel_for(loop.running, run_user_task, min, (int64_t)min + extent, &loop);
    if (loop.has_message) heddle_record_extern_message(loop.message);
    return status;
}

int heddle_halide_do_par_for(void *user_context, halide_task_t task, int min, int extent, uint8_t *closure) {
    const heddle_context *context = heddle_extern_context();
    return context && context->parallel_for
               ? run_user_loop(context->parallel_for, user_context, task, min, extent, closure)
               : installed_par_for(user_context, task, min, extent, closure);
}

int heddle_halide_default_do_par_for(void *user_context, halide_task_t task, int min, int extent, uint8_t *closure) {
    return run_user_loop(heddle_default_parallel_for, user_context, task, min, extent, closure);
}

int heddle_halide_do_task(void *user_context, halide_task_t task, int index, uint8_t *closure) {
    const halide_do_task_t handler = INSTALLED(do_task);
    return (handler ? handler : heddle_halide_default_do_task)(user_context, task, index, closure);
}

int heddle_halide_default_do_task(void *user_context, halide_task_t task, int index, uint8_t *closure) {
    return task(user_context, index, closure);
}
