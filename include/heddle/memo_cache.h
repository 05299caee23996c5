// The process's cache of memoized Funcs' values. Valid C11 and C++17; any thread may call these.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The least recently used values go once the cache holds more than this, though the newest always stay. Zero restores
/// the default of 64 MiB.
HEDDLE_API void heddle_memo_set_size(int64_t bytes);

/// Drops the values that were kept under this EvictionKey.
HEDDLE_API void heddle_memo_evict(uint64_t key);

HEDDLE_API void heddle_memo_clear(void);

#ifdef __cplusplus
}
#endif
