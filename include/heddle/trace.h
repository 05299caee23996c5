// The events that a traced pipeline reports, in Halide's layout. Valid C11 and C++17.
#pragma once

#include <heddle/halide_abi.h>

enum halide_trace_event_code_t {
    halide_trace_load = 0,
    halide_trace_store = 1,
    halide_trace_begin_realization = 2,
    halide_trace_end_realization = 3,
    halide_trace_produce = 4,
    halide_trace_end_produce = 5,
    halide_trace_consume = 6,
    halide_trace_end_consume = 7,
    halide_trace_begin_pipeline = 8,
    halide_trace_end_pipeline = 9,
    halide_trace_tag = 10,
};

typedef struct halide_trace_event_t {
    const char *func;
    void *value; ///< Loads and stores: `type.lanes` values. Otherwise null.
    /// Loads and stores: for each dimension, its coordinate in each lane. Realizations, productions and consumptions:
    /// for each dimension, a min and an extent.
    int32_t *coordinates;
    const char *trace_tag; ///< Empty unless the event is halide_trace_tag.
    halide_type_t type;
    enum halide_trace_event_code_t event;
    int32_t parent_id;   ///< What the handler returned for the event that this one is inside.
    int32_t value_index; ///< The Tuple element.
    int32_t dimensions;  ///< How many `coordinates` there are.
    int32_t lanes;       ///< `type.lanes`, where later versions of Halide have it. heddle_trace fills it in.
} halide_trace_event_t;
