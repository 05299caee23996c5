// A private copy of a pipeline's definitions, schedules and constraints. Variants are lowered on first need, maybe
// long after the user has changed or dropped the Funcs, so they are lowered from this.
#pragma once

#include "plan/request.h"

#include <mutex>

namespace heddle::driver {

/// Guards `compiled` and `frozen` in every lang::Function, which one thread may set while another copies it.
inline std::mutex function_mutex;

class Snapshot {
public:
    explicit Snapshot(const plan::Request &original);
    ~Snapshot();
    Snapshot(const Snapshot &) = delete;
    Snapshot &operator=(const Snapshot &) = delete;

    /// Shares no Func and no Parameter with the original. Valid while the snapshot lives.
    const plan::Request &request() const { return request_; }

private:
    plan::Request request_;
    std::vector<std::shared_ptr<lang::Function>> functions_;
    std::vector<std::shared_ptr<lang::Parameter>> parameters_;
};

} // namespace heddle::driver
