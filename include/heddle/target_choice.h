// How a function that was compiled for several targets chooses among them. Valid C11 and C++17.
//
// `features` is `count` words with a bit for each Target::Feature. Each function returns whether all can be used.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int (*halide_can_use_target_features_t)(int count, const uint64_t *features);

/// Asks the handler. A function asks at its first call, and keeps the answer.
HEDDLE_API int heddle_can_use_target_features(int count, const uint64_t *features);
/// Checks the processor, and for `cuda` the first GPU. A feature that needs nothing of the machine can be used.
HEDDLE_API int heddle_default_can_use_target_features(int count, const uint64_t *features);
/// Returns the previous handler. Null stands for the default.
HEDDLE_API halide_can_use_target_features_t
heddle_set_can_use_target_features(halide_can_use_target_features_t handler);

#ifdef __cplusplus
}
#endif
