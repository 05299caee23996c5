#include "extern_scope.h"

#include "internal.h"

#include <stdio.h>

enum { DEPTHS = 64 };

static _Thread_local struct {
    heddle_context *context;
    unsigned depth;
    uint64_t pending;          ///< A bit for each depth, so that a nested pipeline's failure is not the outer one's.
    uint8_t deferrals[DEPTHS]; ///< Set aside, so that a nested pipeline's own handler hears of its failure.
    char message[MESSAGE_BYTES];
} scope;

static uint64_t bit_of(unsigned depth) {
    return (uint64_t)1 << (depth % DEPTHS);
}

heddle_context *heddle_rt_enter_extern(heddle_context *context) {
    heddle_context *previous = scope.context;
    scope.context = context;
    scope.pending &= ~bit_of(++scope.depth);
    scope.deferrals[scope.depth % DEPTHS] = (uint8_t)heddle_defer_errors(0);
    heddle_defer_errors(-scope.deferrals[scope.depth % DEPTHS]);
    return previous;
}

void heddle_rt_leave_extern(heddle_context *previous) {
    scope.context = previous;
    heddle_defer_errors(scope.deferrals[scope.depth-- % DEPTHS]);
}

const char *heddle_rt_extern_message(void) {
    // Outside every scope, the answer is that of the one just left.
    return scope.pending & bit_of(scope.depth ? scope.depth : 1) ? scope.message : NULL;
}

heddle_context *heddle_extern_context(void) {
    return scope.context;
}

int heddle_is_in_extern(void) {
    return scope.depth != 0;
}

heddle_context heddle_context_on(const heddle_device_interface *device) {
    const heddle_context *running = context_or_default(scope.context);
    const bool is_holder = device && !device->allocate;
    return (heddle_context){.device_ordinal = running->device_ordinal,
                            .device_interface = device && !is_holder ? device : running->device_interface,
                            .stream = running->stream};
}

int heddle_record_extern_message(const char *text) {
    if (!scope.depth) return 0;
    if (text != scope.message) snprintf(scope.message, sizeof scope.message, "%s", text);
    scope.pending |= bit_of(scope.depth);
    return 1;
}
