#include "cuda_handlers.h"

#include "extern_scope.h"
#include "handlers.h"

#include <heddle/cuda_context.h>

#define SETTER(name)                                                                                                   \
    static halide_cuda_##name##_t name;                                                                                \
    halide_cuda_##name##_t heddle_halide_set_cuda_##name(halide_cuda_##name##_t handler) {                             \
        return __atomic_exchange_n(&name, handler, __ATOMIC_ACQ_REL);                                                  \
    }
SETTER(acquire_context)
SETTER(release_context)
SETTER(get_stream)

static int check(heddle_context *context, int result, const char *handler) {
    if (!result) return HEDDLE_OK;
    return heddle_rt_fail(context, HEDDLE_ERROR_DEVICE, "The handler set by halide_set_cuda_%s returned %d.", handler,
                          result);
}

int heddle_acquire_cuda(heddle_context *context) {
    const halide_cuda_acquire_context_t acquire = __atomic_load_n(&acquire_context, __ATOMIC_ACQUIRE);
    const halide_cuda_get_stream_t stream = __atomic_load_n(&get_stream, __ATOMIC_ACQUIRE);
    void *cuda = NULL;
    int status = acquire ? check(context, acquire(context->user, &cuda, true), "acquire_context") : HEDDLE_OK;
    if (status) return status;
    if (acquire)
        status = heddle_cuda_adopt_context(context, cuda, &context->device_ordinal);
    else if (stream)
        status = heddle_cuda_context_of(context, &cuda);
    if (!status && stream) status = check(context, stream(context->user, cuda, &context->stream), "get_stream");
    return status ? heddle_release_cuda(context, status) : HEDDLE_OK;
}

int heddle_release_cuda(heddle_context *context, int status) {
    const halide_cuda_release_context_t release = __atomic_load_n(&release_context, __ATOMIC_ACQUIRE);
    const int result = release ? release(context->user) : 0;
    return status ? status : check(context, result, "release_context");
}

int heddle_halide_wrap_cuda(void *user_context, halide_buffer_t *buffer, uint64_t address) {
    if (heddle_is_in_extern()) return heddle_halide_wrap_device(buffer, heddle_cuda_interface(), address);
    heddle_context context = {.size = sizeof context, .user = user_context};
    int status = heddle_acquire_cuda(&context);
    if (status) return status;
    heddle_context *outer = heddle_rt_enter_extern(&context);
    status = heddle_halide_wrap_device(buffer, heddle_cuda_interface(), address);
    heddle_rt_leave_extern(outer);
    return heddle_release_cuda(&context, status);
}
