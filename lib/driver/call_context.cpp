#include "driver/call_context.h"

#include <algorithm>
#include <limits>

namespace heddle::driver {

namespace {

void print_line(heddle_context *context, const char *text) {
    CallContext &call = CallContext::of(context);
    call.keep_failure(0, [&] {
        call.handlers().custom_print(call.user_context(), text);
        return 0;
    });
}

int32_t trace_event(heddle_context *context, const halide_trace_event_t *event) {
    CallContext &call = CallContext::of(context);
    return call.keep_failure(0, [&] { return call.handlers().custom_trace(call.user_context(), event); });
}

void *allocate_memory(heddle_context *context, size_t bytes) {
    CallContext &call = CallContext::of(context);
    const JITHandlers &handlers = call.handlers();
    return call.keep_failure<void *>(nullptr, [&]() -> void * {
        // Alone, custom_malloc may still show that nothing is allocated, or make allocation fail.
        void *memory = handlers.custom_malloc ? handlers.custom_malloc(call.user_context(), bytes) : nullptr;
        if (!handlers.custom_malloc || (memory && !handlers.custom_free)) {
            throw RuntimeError(ErrorKind::Argument, "Only one of custom_malloc and custom_free is set.\nSet both.");
        }
        if (reinterpret_cast<uintptr_t>(memory) % 16 == 0) return memory;
        handlers.custom_free(call.user_context(), memory);
        throw RuntimeError(ErrorKind::Argument,
                           "custom_malloc gave memory that is not aligned to 16 bytes.\nAlign it as malloc does.");
    });
}

void free_memory(heddle_context *context, void *memory) {
    CallContext &call = CallContext::of(context);
    call.keep_failure(0, [&] {
        call.handlers().custom_free(call.user_context(), memory);
        return 0;
    });
}

/// A stretch of a parallel loop whose indices, less `offset`, fit an int. It is the closure that handlers see.
struct Loop {
    CallContext &call;
    heddle_task task;
    void *closure;
    int64_t offset;

    static int run_iteration(JITUserContext * /*context*/, int index, uint8_t *self) {
        const Loop &loop = *reinterpret_cast<Loop *>(self);
        return loop.task(&loop.call, loop.offset + index, loop.closure);
    }

    static int run_through_handler(heddle_context *context, int64_t index, void *self) {
        CallContext &call = CallContext::of(context);
        return call.keep_failure<int>(HEDDLE_ERROR_RESOURCE, [&] {
            return call.handlers().custom_do_task(call.user_context(), run_iteration, static_cast<int>(index),
                                                  static_cast<uint8_t *>(self));
        });
    }

    int run(int min, int extent) {
        const auto handler = call.handlers().custom_do_par_for;
        if (!handler) return heddle_default_parallel_for(&call, run_through_handler, min, min + extent, this);
        return call.keep_failure<int>(HEDDLE_ERROR_RESOURCE, [&] {
            return handler(call.user_context(), run_iteration, min, extent, reinterpret_cast<uint8_t *>(this));
        });
    }
};

int run_loop(heddle_context *context, heddle_task task, int64_t begin, int64_t end, void *closure) {
    constexpr int64_t largest = std::numeric_limits<int>::max();
    int status = HEDDLE_OK;
    for (int64_t first = begin; first < end && status == HEDDLE_OK; first += largest) {
        const int64_t extent = std::min(end - first, largest);
        const int64_t offset = first >= -largest && first + extent <= largest ? 0 : first;
        status = Loop{CallContext::of(context), task, closure, offset}.run(static_cast<int>(first - offset),
                                                                           static_cast<int>(extent));
    }
    return status;
}

template <auto... Handlers>
void override_with(JITHandlers &merged, const JITHandlers &given) {
    ((merged.*Handlers = given.*Handlers ? given.*Handlers : merged.*Handlers), ...);
}

} // namespace

CallContext::CallContext(const JITUserContext *given, const JITHandlers &defaults)
    : heddle_context{.size = sizeof(heddle_context)}, own_{.handlers = defaults} {
    JITHandlers &merged = own_.handlers;
    user = given ? const_cast<JITUserContext *>(given) : &own_;
    if (given) {
        device_ordinal = given->device_ordinal;
        stream = given->stream;
        using H = JITHandlers;
        override_with<&H::custom_print, &H::custom_malloc, &H::custom_free, &H::custom_do_task, &H::custom_do_par_for,
                      &H::custom_error, &H::custom_trace, &H::custom_cuda_acquire_context,
                      &H::custom_cuda_release_context, &H::custom_cuda_get_stream>(merged, given->handlers);
    }
    // custom_error is told later, by report_errors(). This keeps the process's handler from being told too.
    if (merged.custom_error) on_error = [](heddle_context *, int, const char *) {};
    if (merged.custom_print) print = print_line;
    if (merged.custom_trace) trace = trace_event;
    if (merged.custom_do_task || merged.custom_do_par_for) parallel_for = run_loop;
    if (merged.custom_malloc || merged.custom_free) {
        allocate = allocate_memory;
        deallocate = free_memory;
    }
}

void CallContext::use_device(const heddle_device_interface *device) {
    device_interface = device;
    const JITHandlers &merged = handlers();
    if (device &&
        (merged.custom_cuda_acquire_context || merged.custom_cuda_release_context || merged.custom_cuda_get_stream)) {
        throw RuntimeError(ErrorKind::Argument,
                           "Kernels run in their device's primary context, so custom_cuda_acquire_context, "
                           "custom_cuda_release_context and custom_cuda_get_stream cannot be used.\nSet "
                           "device_ordinal and stream in the JITUserContext instead.");
    }
}

} // namespace heddle::driver
