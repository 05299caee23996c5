// The routines behind ir::Invoke, ir::Fork and an extern stage's bounds query.
//
// An invoked routine takes its arguments as 64-bit words, leaves its results in the first of them, and returns a
// status. A float is its encoding, and text a pointer. A *view* is these words: the address of its first element, its
// type's code + 256 * bits, its number of dimensions, and then each dimension's min, extent and stride.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/// In a vector, word w of lane l is words[w * count + l]. Null stands for one active lane.
typedef struct heddle_rt_lanes {
    int64_t count;
    const int64_t *active;
} heddle_rt_lanes;

typedef int heddle_rt_routine(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes);

/// (formats, items...). A format is s for text, p, b, i, u, f for a float32 or less, or e; the last two are doubles.
HEDDLE_API heddle_rt_routine heddle_rt_print;
/// Likewise, but fails with the first active lane's line.
HEDDLE_API heddle_rt_routine heddle_rt_requirement_failed;
/// (heddle_buffer, bytes, what to call it): fails unless its host pointer is so aligned.
HEDDLE_API heddle_rt_routine heddle_rt_check_alignment;

/// (name, tag, event, parent, element, type or 0, value, count, coordinates...) -> id
HEDDLE_API heddle_rt_routine heddle_rt_trace;
/// (name, text, parent, dimensions, mins and extents...): a tag of the text and then the numbers.
HEDDLE_API heddle_rt_routine heddle_rt_trace_shape;
/// (path, view)
HEDDLE_API heddle_rt_routine heddle_rt_write_file;

enum { HEDDLE_RT_EXTERN_HOST, HEDDLE_RT_EXTERN_DEVICE, HEDDLE_RT_EXTERN_QUERY };
/// (stage's name, one of those, count, views...) -> (call, a halide_buffer_t pointer for each view)
HEDDLE_API heddle_rt_routine heddle_rt_begin_extern;
/// (call, what the function returned, its name, how many of the buffers are outputs)
HEDDLE_API heddle_rt_routine heddle_rt_end_extern;
enum { HEDDLE_RT_QUERY_BYTES_PER_WORD = 24 };
/// heddle_rt_begin_extern for a bounds query, which is an expression and so must not run out of memory: the caller
/// gives it `room`, of that many bytes for each word.
HEDDLE_API int heddle_rt_begin_query(heddle_context *context, int64_t *words, void *room);
/// `answer` gets `returned`, and if that is 0, each buffer's mins and extents in pairs.
HEDDLE_API void heddle_rt_end_query(void *call, int32_t returned, int32_t *answer);
HEDDLE_API void *heddle_rt_user_context(heddle_context *context);

/// (has an eviction key, that key, key words, views, key..., views...) -> whether the views were filled from the cache
HEDDLE_API heddle_rt_routine heddle_rt_memo_fetch;
/// The same words. Copies the views into the cache, if there is memory for them.
HEDDLE_API heddle_rt_routine heddle_rt_memo_keep;
/// (view) -> a hash of its shape and elements
HEDDLE_API heddle_rt_routine heddle_rt_memo_hash;

/// (address): takes, or gives back, a lock for the element there. Nothing else may be locked in between.
HEDDLE_API heddle_rt_routine heddle_rt_lock;
HEDDLE_API heddle_rt_routine heddle_rt_unlock;

/// Starts task(context, channel, closure) on another thread. If it or any channel with the same outermost parent
/// fails, every wait on those fails too.
HEDDLE_API int heddle_rt_fork(heddle_context *context, heddle_task task, void *closure, int64_t parent,
                              int32_t counters, int64_t *channel);
/// Each waits for the task to end, and frees the channel.
HEDDLE_API int heddle_rt_join(heddle_context *context, int64_t channel);
HEDDLE_API void heddle_rt_cancel(heddle_context *context, int64_t channel);
/// (channel, counter, value): raises the counter to the value, or waits until it has reached it.
HEDDLE_API heddle_rt_routine heddle_rt_advance;
HEDDLE_API heddle_rt_routine heddle_rt_await;

#ifdef __cplusplus
}
#endif
