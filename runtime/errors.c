// Error messages, kept per thread.
#include "handlers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

heddle_context heddle_default_context;

static _Thread_local char last_error[MESSAGE_BYTES];
static _Thread_local int deferrals;
static _Thread_local uint64_t failed_assumptions;

typedef struct {
    size_t length;
    char text[MESSAGE_BYTES];
} message;

/// What does not fit is dropped.
__attribute__((format(printf, 2, 0))) static void append_list(message *to, const char *format, va_list values) {
    const size_t room = sizeof to->text - to->length;
    const int added = vsnprintf(to->text + to->length, room, format, values);
    if (added > 0) to->length += (size_t)added < room ? (size_t)added : room - 1;
}

__attribute__((format(printf, 2, 3))) static void append(message *to, const char *format, ...) {
    va_list values;
    va_start(values, format);
    append_list(to, format, values);
    va_end(values);
}

static int report(heddle_context *context, int status, const message *text) {
    memcpy(last_error, text->text, text->length + 1);
    if (deferrals) return status;
    const halide_error_handler_t installed = INSTALLED(error);
    if (context && context->on_error)
        context->on_error(context, status, text->text);
    else if (installed)
        installed(user_of(context), text->text);
    return status;
}

const char *heddle_status_text(int status) {
    switch (status) {
    case HEDDLE_OK: return "success";
    case HEDDLE_ERROR_DEFINITION: return "ill-formed definition";
    case HEDDLE_ERROR_SCHEDULE: return "the schedule cannot be carried out";
    case HEDDLE_ERROR_BOUNDS: return "out of bounds";
    case HEDDLE_ERROR_ARGUMENT: return "bad argument";
    case HEDDLE_ERROR_TARGET: return "unsupported target";
    case HEDDLE_ERROR_DEVICE: return "device error";
    case HEDDLE_ERROR_RESOURCE: return "out of memory, or past a limit";
    case HEDDLE_ERROR_FILE: return "file error";
    case HEDDLE_ERROR_INTERNAL: return "internal error";
    default: return "unknown status";
    }
}

const char *heddle_last_error(void) {
    return last_error;
}

int heddle_defer_errors(int change) {
    return deferrals += change;
}

int heddle_rt_fail(heddle_context *context, int status, const char *format, ...) {
    message text = {0};
    va_list values;
    va_start(values, format);
    append_list(&text, format, values);
    va_end(values);
    return report(context, status, &text);
}

int heddle_fail_argument(heddle_context *context, int status, const heddle_rt_signature *signature, int index,
                         const char *format, ...) {
    static const char *const kinds[] = {"Parameter", "Input buffer", "Output buffer"};
    const heddle_rt_argument *argument = &signature->arguments[index];
    message text = {0};
    if (argument->file && *argument->file) append(&text, "%s:%d: ", argument->file, argument->line);
    append(&text, "%s \"%s\" of \"%s\" ", kinds[argument->kind], argument->name, signature->name);
    va_list values;
    va_start(values, format);
    append_list(&text, format, values);
    va_end(values);
    return report(context, status, &text);
}

int heddle_rt_assert_failed(heddle_context *context, int32_t kind, const char *const *parts, const int64_t *values,
                            int32_t value_count) {
    message text = {0};
    for (int i = 0; i < value_count; ++i) append(&text, "%s%lld", parts[i], (long long)values[i]);
    append(&text, "%s", parts[value_count]);
    return report(context, -1 - kind, &text);
}

int heddle_rt_assumptions_failed(uint64_t bits) {
    failed_assumptions = bits;
    return HEDDLE_RT_ASSUMPTIONS_FAILED;
}

uint64_t heddle_rt_failed_assumptions(void) {
    return failed_assumptions;
}

type_name heddle_type_name(heddle_type type) {
    static const char *const codes[] = {"int", "uint", "float", "handle", "bfloat"};
    const char *code = type.code <= HEDDLE_TYPE_BFLOAT ? codes[type.code] : "unknown";
    type_name name = {"bool"};
    if (type.lanes != 1)
        snprintf(name.text, sizeof name.text, "%s%dx%d", code, type.bits, type.lanes);
    else if (type.code != HEDDLE_TYPE_UINT || type.bits != 1)
        snprintf(name.text, sizeof name.text, "%s%d", code, type.bits);
    return name;
}
