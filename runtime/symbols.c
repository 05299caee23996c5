// The routines that generated code may call, by name.
#include "extern_scope.h"
#include "pipeline_support.h"
#include "profile.h"
#include "routines.h"

#include <string.h>

#define SYMBOL(name) {#name, (void *)(name)}

static const struct {
    const char *name;
    void *address;
} symbols[] = {
    SYMBOL(heddle_rt_acquire),
    SYMBOL(heddle_rt_advance),
    SYMBOL(heddle_rt_allocate_device),
    SYMBOL(heddle_rt_allocate_heap),
    SYMBOL(heddle_rt_allocate_mirrored),
    SYMBOL(heddle_rt_answer_query),
    SYMBOL(heddle_rt_assert_failed),
    SYMBOL(heddle_rt_assumptions_failed),
    SYMBOL(heddle_rt_await),
    SYMBOL(heddle_rt_begin_extern),
    SYMBOL(heddle_rt_begin_query),
    SYMBOL(heddle_rt_cancel),
    SYMBOL(heddle_rt_check_alignment),
    SYMBOL(heddle_rt_check_arguments),
    SYMBOL(heddle_rt_check_regions),
    SYMBOL(heddle_rt_end_extern),
    SYMBOL(heddle_rt_end_query),
    SYMBOL(heddle_rt_enter_extern),
    SYMBOL(heddle_rt_fork),
    SYMBOL(heddle_rt_free_device),
    SYMBOL(heddle_rt_free_heap),
    SYMBOL(heddle_rt_free_mirrored),
    SYMBOL(heddle_rt_join),
    SYMBOL(heddle_rt_launch),
    SYMBOL(heddle_rt_leave_extern),
    SYMBOL(heddle_rt_lock),
    SYMBOL(heddle_rt_make_tile_map),
    SYMBOL(heddle_rt_memo_fetch),
    SYMBOL(heddle_rt_memo_hash),
    SYMBOL(heddle_rt_memo_keep),
    SYMBOL(heddle_rt_parallel_for),
    SYMBOL(heddle_rt_print),
    SYMBOL(heddle_rt_profile_enter),
    SYMBOL(heddle_rt_profile_leave),
    SYMBOL(heddle_rt_profile_time),
    SYMBOL(heddle_rt_load_module),
    SYMBOL(heddle_rt_release_module),
    SYMBOL(heddle_rt_requirement_failed),
    SYMBOL(heddle_rt_trace),
    SYMBOL(heddle_rt_trace_shape),
    SYMBOL(heddle_rt_unlock),
    SYMBOL(heddle_rt_user_context),
    SYMBOL(heddle_rt_write_file),
};

void *heddle_rt_find_symbol(const char *name) {
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; ++i)
        if (strcmp(symbols[i].name, name) == 0) return symbols[i].address;
    return NULL;
}
