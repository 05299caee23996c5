// Where printed lines and traced events go.
#include "internal.h"

#include <heddle/trace.h>

#include <stdio.h>

#define HANDLER(context, field)                                                                                        \
    ((context) && (context)->size > offsetof(heddle_context, field) ? (context)->field : NULL)

void heddle_print(heddle_context *context, const char *text) {
    if (HANDLER(context, print))
        context->print(context, text);
    else
        fputs(text, stderr);
}

int32_t heddle_trace(heddle_context *context, const halide_trace_event_t *event) {
    return HANDLER(context, trace) ? context->trace(context, event) : 0;
}
