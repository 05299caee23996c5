// Lets a storage over the caller's memory keep that memory's owner alive. For language bindings.
#pragma once

#include <heddle/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_rt_loan {
    /// Called on whichever thread releases the storage last, after the runtime has finished with the memory.
    void (*end)(struct heddle_rt_loan *loan);
} heddle_rt_loan;

/// Before the storage is shared.
void heddle_rt_set_loan(heddle_storage *storage, heddle_rt_loan *loan);
/// Null if it has none, or is null.
heddle_rt_loan *heddle_rt_loan_of(const heddle_storage *storage);

/// The CUDA device on which the storage was last used, or -1.
int32_t heddle_rt_cuda_ordinal_of(heddle_storage *storage);

#ifdef __cplusplus
}
#endif
