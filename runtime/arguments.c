// The checks at a pipeline's entry, and bounds queries.
#include "storage.h"

#include <string.h>

/// What the overlap test needs of one argument. The span is empty for scalars and queries.
typedef struct {
    span bytes;
    uint64_t host, device; ///< Of the element at the mins, or 0. `device` only for the caller's own memory.
} placement;

static int explain_shape(heddle_context *context, const heddle_rt_signature *signature, int index,
                         const heddle_buffer *buffer) {
    for (int d = 0; d < buffer->dimensions; ++d) {
        const heddle_dimension dimension = buffer->dim[d];
        if (dimension.extent < 0)
            return heddle_fail_argument(context, HEDDLE_ERROR_ARGUMENT, signature, index,
                                        "has the negative extent %d in dimension %d.", dimension.extent, d);
        if ((int64_t)dimension.min + dimension.extent - 1 > INT32_MAX)
            return heddle_fail_argument(context, HEDDLE_ERROR_ARGUMENT, signature, index,
                                        "has min %d and extent %d in dimension %d, so its coordinates overflow int32.\n"
                                        "Give it a smaller min.",
                                        dimension.min, dimension.extent, d);
    }
    return heddle_fail_argument(context, HEDDLE_ERROR_ARGUMENT, signature, index,
                                "has strides so large that it would span more than 2^59 bytes.");
}

static int check_buffer(heddle_context *context, const heddle_rt_signature *signature, int index,
                        const heddle_buffer *buffer, placement *place) {
    const heddle_rt_argument *argument = &signature->arguments[index];
    if (!same_type(buffer->type, argument->type))
        return heddle_fail_argument(context, HEDDLE_ERROR_ARGUMENT, signature, index,
                                    "must have type %s, but has type %s.\nConvert it, or change the pipeline's type.",
                                    heddle_type_name(argument->type).text, heddle_type_name(buffer->type).text);
    if (buffer->dimensions != argument->dimensions)
        return heddle_fail_argument(context, HEDDLE_ERROR_ARGUMENT, signature, index,
                                    "must have %d dimensions, but has %d.\nSlice or embed it, or pass another.",
                                    argument->dimensions, buffer->dimensions);
    if (buffer->dimensions > HEDDLE_MAX_DIMENSIONS || (buffer->dimensions && !buffer->dim))
        return heddle_fail_argument(context, HEDDLE_ERROR_ARGUMENT, signature, index,
                                    "has a null shape, or more than %d dimensions.", HEDDLE_MAX_DIMENSIONS);

    bool valid = true;
    for (int d = 0; d < buffer->dimensions; ++d)
        valid &= buffer->dim[d].extent >= 0 && (int64_t)buffer->dim[d].min + buffer->dim[d].extent - 1 <= INT32_MAX;
    if (!valid || (!is_query(buffer) && !span_of(buffer, &place->bytes)))
        return explain_shape(context, signature, index, buffer);

    place->host = (uintptr_t)buffer->host;
    if (place->host & (uint64_t)(element_bytes(buffer->type) - 1))
        return heddle_fail_argument(
            context, HEDDLE_ERROR_ARGUMENT, signature, index,
            "has the host pointer %p, which is not aligned to a %s.\nCopy it to aligned memory.", buffer->host,
            heddle_type_name(buffer->type).text);
    if (buffer->storage && buffer->storage->wrapped)
        place->device = buffer->storage->wrapped + (uint64_t)buffer->offset;
    return HEDDLE_OK;
}

static int32_t device_misalignment(const heddle_context *context, const heddle_buffer *buffer, const placement *place) {
    const bool in_callers_memory = place->device && buffer->storage->first.device == device_of(context) &&
                                   buffer->storage->first.ordinal == context->device_ordinal;
    if (in_callers_memory) return (int32_t)(place->device % 16);
    return buffer->storage ? (int32_t)((uint64_t)buffer->offset % 16) : 0;
}

static inline int overlap_at(const heddle_buffer *a, span a_span, const heddle_buffer *b, span b_span,
                             int64_t distance) {
    if (distance >= a_span.high - b_span.low || distance <= a_span.low - b_span.high) return HEDDLE_RT_OVERLAP_NONE;
    return heddle_overlap(a, a_span, b, b_span, distance);
}

static int overlap_of(const heddle_buffer *a, const placement *at_a, const heddle_buffer *b, const placement *at_b) {
    if (a->storage && a->storage == b->storage)
        return overlap_at(a, at_a->bytes, b, at_b->bytes, b->offset - a->offset);
    int on_host = HEDDLE_RT_OVERLAP_NONE, on_device = HEDDLE_RT_OVERLAP_NONE;
    if (at_a->host && at_b->host)
        on_host = overlap_at(a, at_a->bytes, b, at_b->bytes, (int64_t)(at_b->host - at_a->host));
    if (at_a->device && at_b->device)
        on_device = overlap_at(a, at_a->bytes, b, at_b->bytes, (int64_t)(at_b->device - at_a->device));
    return on_host > on_device ? on_host : on_device;
}

int heddle_rt_check_arguments(heddle_context *context, const heddle_rt_signature *signature, void **args,
                              heddle_rt_facts *facts) {
    const int count = signature->argument_count;
    placement places[count + 1];
    int result = HEDDLE_OK;
    for (int i = 0; i < count; ++i) {
        facts[i] = (heddle_rt_facts){0};
        places[i] = (placement){0};
        if (!args || !args[i])
            return heddle_fail_argument(context, HEDDLE_ERROR_ARGUMENT, signature, i, "is null.\nGive it a value.");
        if (signature->arguments[i].kind == HEDDLE_RT_SCALAR) continue;
        const heddle_buffer *buffer = args[i];
        const int status = check_buffer(context, signature, i, buffer, &places[i]);
        if (status) return status;
        if ((facts[i].is_query = is_query(buffer))) result = HEDDLE_RT_BOUNDS_QUERY;
        if (signature->uses_device)
            facts[i].misalignment = device_misalignment(context_or_default(context), buffer, &places[i]);
    }

    for (int output = 0; output < count; ++output) {
        if (signature->arguments[output].kind != HEDDLE_RT_OUTPUT || !places[output].bytes.high) continue;
        for (int i = 0; i < count; ++i) {
            if (i == output || !places[i].bytes.high) continue;
            const int overlap = overlap_of(args[i], &places[i], args[output], &places[output]);
            if (overlap > facts[i].overlap) facts[i].overlap = overlap;
        }
    }
    return result;
}

/// `region` is one buffer's part of `regions`.
static bool is_needed(const int64_t *region, int dimensions) {
    bool needed = region[0] != 0;
    for (int d = 0; d < dimensions; ++d) needed &= region[2 * d + 1] <= region[2 * d + 2];
    return needed;
}

static int region_length(const heddle_rt_argument *argument) {
    return argument->kind == HEDDLE_RT_SCALAR ? 0 : 1 + 2 * argument->dimensions;
}

static const char *requirer(const heddle_rt_argument *argument) {
    return argument->required_by && *argument->required_by ? argument->required_by : "the pipeline";
}

/// The length of the noun, which the explanation and the remedy follow.
static int noun_length(const heddle_rt_argument *argument) {
    return (int)strcspn(requirer(argument), "\n");
}

static int answer(heddle_context *context, const heddle_rt_signature *signature, int index, heddle_buffer *buffer,
                  const int64_t *region) {
    const heddle_rt_argument *argument = &signature->arguments[index];
    const bool needed = is_needed(region, buffer->dimensions);
    int64_t stride = 1;
    for (int d = 0; d < buffer->dimensions; ++d) {
        heddle_dimension *dimension = &buffer->dim[d];
        const int64_t min = region[2 * d + 1], max = region[2 * d + 2];
        if (needed && (min < INT32_MIN || max > INT32_MAX || max - min >= INT32_MAX))
            return heddle_fail_argument(
                context, HEDDLE_ERROR_BOUNDS, signature, index,
                "is too small at any size: in dimension %d, %.*s needs [%lld, %lld], which does "
                "not fit 32-bit coordinates and extents.\nClamp the coordinates.",
                d, noun_length(argument), requirer(argument), (long long)min, (long long)max);
        if (needed)
            *dimension = (heddle_dimension){(int32_t)min, (int32_t)(max - min + 1), 0};
        else if (argument->kind == HEDDLE_RT_INPUT)
            *dimension = (heddle_dimension){0, 0, 0};
        dimension->stride = stride;
        if (__builtin_mul_overflow(stride, dimension->extent ? dimension->extent : 1, &stride))
            return heddle_fail_argument(context, HEDDLE_ERROR_RESOURCE, signature, index,
                                        "would need more than 2^63 elements.\nClamp the coordinates.");
    }
    return HEDDLE_OK;
}

static int constrain(heddle_context *context, const heddle_rt_signature *signature, int index, heddle_buffer *buffer,
                     const int64_t *shape) {
    for (int d = 0; d < buffer->dimensions; ++d, shape += 3) {
        if (shape[0] != (int32_t)shape[0] || shape[1] < 0 || shape[1] > INT32_MAX)
            return heddle_fail_argument(
                context, HEDDLE_ERROR_ARGUMENT, signature, index,
                "cannot meet its constraints: dimension %d would have min %lld and extent %lld.\n"
                "Check the values that they use.",
                d, (long long)shape[0], (long long)shape[1]);
        buffer->dim[d] = (heddle_dimension){(int32_t)shape[0], (int32_t)shape[1], shape[2]};
    }
    return HEDDLE_OK;
}

int heddle_rt_answer_query(heddle_context *context, const heddle_rt_signature *signature, void **args,
                           const int64_t *regions, const int64_t *shapes) {
    int status = HEDDLE_OK;
    for (int i = 0; i < signature->argument_count && !status; regions += region_length(&signature->arguments[i++])) {
        const bool is_constrained = shapes && *shapes;
        if (shapes) ++shapes;
        if (signature->arguments[i].kind != HEDDLE_RT_SCALAR && is_query(args[i])) {
            status = answer(context, signature, i, args[i], regions);
            if (!status && is_constrained) status = constrain(context, signature, i, args[i], shapes);
        }
        if (is_constrained) shapes += 3 * signature->arguments[i].dimensions;
    }
    return status;
}

int heddle_rt_check_regions(heddle_context *context, const heddle_rt_signature *signature, void **args,
                            const int64_t *regions) {
    for (int i = 0; i < signature->argument_count; regions += region_length(&signature->arguments[i++])) {
        const heddle_rt_argument *argument = &signature->arguments[i];
        if (argument->kind == HEDDLE_RT_SCALAR) continue;
        const heddle_buffer *buffer = args[i];
        for (int d = 0; d < argument->dimensions; ++d) {
            const long long min = regions[2 * d + 1], max = regions[2 * d + 2];
            const long long first = buffer->dim[d].min, last = first + buffer->dim[d].extent - 1;
            if ((min >= first && max <= last) || !is_needed(regions, argument->dimensions)) continue;
            return heddle_fail_argument(
                context, HEDDLE_ERROR_BOUNDS, signature, i,
                "is accessed out of bounds: in dimension %d, %.*s needs [%lld, %lld], but it has [%lld, %lld].%s", d,
                noun_length(argument), requirer(argument), min, max, first, last,
                requirer(argument) + noun_length(argument));
        }
    }
    return HEDDLE_OK;
}
