#include "ahead_of_time.h"

#include "cuda_handlers.h"
#include "internal.h"

#include <heddle/halide_abi.h>

typedef struct {
    halide_buffer_t *source; ///< Null unless the caller passed this buffer.
    heddle_buffer view;
    heddle_dimension shape[HEDDLE_MAX_DIMENSIONS];
} argument;

static int view_built_in(heddle_context *context, heddle_buffer *shared, bool for_device, heddle_buffer *view) {
    *view = (heddle_buffer){.host = shared->host,
                            .storage = __atomic_load_n(&shared->storage, __ATOMIC_ACQUIRE),
                            .type = shared->type,
                            .dimensions = shared->dimensions,
                            .dim = shared->dim};
    if (view->storage || !for_device) return HEDDLE_OK;
    const int status = heddle_buffer_wrap_host(context, view);
    if (status) return status;
    heddle_storage *other = NULL;
    if (!__atomic_compare_exchange_n(&shared->storage, &other, view->storage, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE)) {
        heddle_storage_release(view->storage);
        view->storage = other;
    }
    return HEDDLE_OK;
}

static int run(const heddle_rt_pipeline *pipeline, heddle_context *context, void **args) {
    const int inputs = pipeline->input_count, first_output = inputs + pipeline->built_in_count;
    const int count = first_output + pipeline->output_count;
    argument converted[count];
    void *values[count];
    for (int i = 0; i < count; ++i) {
        argument *own_view = &converted[i];
        own_view->source = NULL;
        values[i] = &own_view->view;
        int status = HEDDLE_OK;
        if (i >= inputs && i < first_output) {
            status = view_built_in(context, &pipeline->built_in[i - inputs], pipeline->uses_device, &own_view->view);
        } else {
            void *given = args ? args[i < inputs ? i : i - pipeline->built_in_count] : NULL;
            // A null is left for the pipeline to refuse by name.
            if (!given || (i < inputs && !pipeline->input_is_buffer[i])) {
                values[i] = given;
                continue;
            }
            own_view->source = given;
            own_view->view.dim = own_view->shape;
            status = heddle_buffer_from_halide(context, given, pipeline->uses_device, &own_view->view);
        }
        if (status) return status;
    }

    int status = pipeline->fast(context, values);
    if (status == HEDDLE_RT_ASSUMPTIONS_FAILED) status = pipeline->general(context, values);
    for (int i = 0; i < count && !status; ++i)
        if (converted[i].source) status = heddle_buffer_to_halide(context, &converted[i].view, converted[i].source);
    return status;
}

int heddle_rt_call(const heddle_rt_pipeline *pipeline, heddle_context *context, void *user, void **args) {
    if (!pipeline) return HEDDLE_ERROR_TARGET;
    heddle_context own = {.size = sizeof own, .user = user};
    if (!context) context = &own;
    if (pipeline->version != HEDDLE_RT_VERSION)
        return heddle_rt_fail(context, HEDDLE_ERROR_TARGET,
                              "A pipeline needs version %d of Heddle's runtime, and the program has version %d.\n"
                              "Compile all of its pipelines with one release of Heddle.",
                              pipeline->version, HEDDLE_RT_VERSION);
    if (context != &own || !pipeline->uses_device) return run(pipeline, context, args);
    const int status = heddle_acquire_cuda(&own);
    return status ? status : heddle_release_cuda(&own, run(pipeline, &own, args));
}

int heddle_rt_call_with_user(const heddle_rt_pipeline *pipeline, void **args) {
    if (args && args[0]) return heddle_rt_call(pipeline, NULL, *(void **)args[0], args + 1);
    return heddle_rt_fail(NULL, HEDDLE_ERROR_ARGUMENT,
                          "The first argument is null.\nPass the address of the pointer that is the user context.");
}
