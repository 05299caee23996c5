#include "storage.h"

void heddle_rt_set_loan(heddle_storage *storage, heddle_rt_loan *loan) {
    storage->loan = loan;
}

heddle_rt_loan *heddle_rt_loan_of(const heddle_storage *storage) {
    return storage ? storage->loan : NULL;
}

int32_t heddle_rt_cuda_ordinal_of(heddle_storage *storage) {
    if (!storage) return -1;
    pthread_mutex_lock(&storage->lock);
    const mirror *latest = storage->latest;
    const int32_t ordinal = latest && latest->device == heddle_cuda_interface() ? latest->ordinal : -1;
    pthread_mutex_unlock(&storage->lock);
    return ordinal;
}
