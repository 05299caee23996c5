// The routines that generated code may call, by name.
#include "pipeline_support.h"

#include <string.h>

#define SYMBOL(name) {#name, (void *)(name)}

static const struct {
    const char *name;
    void *address;
} symbols[] = {
    SYMBOL(heddle_rt_acquire),
    SYMBOL(heddle_rt_allocate_device),
    SYMBOL(heddle_rt_allocate_heap),
    SYMBOL(heddle_rt_allocate_mirrored),
    SYMBOL(heddle_rt_answer_query),
    SYMBOL(heddle_rt_assert_failed),
    SYMBOL(heddle_rt_assumptions_failed),
    SYMBOL(heddle_rt_check_arguments),
    SYMBOL(heddle_rt_check_regions),
    SYMBOL(heddle_rt_free_device),
    SYMBOL(heddle_rt_free_heap),
    SYMBOL(heddle_rt_free_mirrored),
    SYMBOL(heddle_rt_launch),
    SYMBOL(heddle_rt_parallel_for),
    SYMBOL(heddle_rt_release_module),
};

void *heddle_rt_find_symbol(const char *name) {
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; ++i)
        if (strcmp(symbols[i].name, name) == 0) return symbols[i].address;
    return NULL;
}
