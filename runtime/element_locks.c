// The locks under which an atomic() update replaces a whole Tuple. Elements share them by a hash of their addresses.
#include "view.h"

#include <sched.h>

enum { LOCK_BITS = 10, PAUSES_PER_YIELD = 64 };

static struct {
    _Alignas(64) bool held;
} locks[1 << LOCK_BITS];

static bool *lock_for(int64_t address) {
    return &locks[(uint64_t)address * 0x9e3779b97f4a7c15U >> (64 - LOCK_BITS)].held;
}

// NOLINTBEGIN(readability-non-const-parameter): every routine has one type.
int heddle_rt_lock(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)context, (void)lanes;
    bool *held = lock_for(words[0]);
    for (int attempt = 1; __atomic_exchange_n(held, true, __ATOMIC_ACQUIRE); ++attempt) {
        pause_briefly();
        if (attempt % PAUSES_PER_YIELD == 0) sched_yield();
    }
    return HEDDLE_OK;
}

int heddle_rt_unlock(heddle_context *context, int64_t *words, const heddle_rt_lanes *lanes) {
    (void)context, (void)lanes;
    __atomic_store_n(lock_for(words[0]), false, __ATOMIC_RELEASE);
    return HEDDLE_OK;
}
// NOLINTEND(readability-non-const-parameter)
