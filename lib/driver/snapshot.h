// A private copy of a pipeline's definitions, schedules and constraints. Variants are lowered on first need, maybe
// long after the user has changed or dropped the Funcs, so they are lowered from this.
#pragma once

#include "plan/request.h"

#include <mutex>

namespace heddle::driver {

/// Guards `compiled` and `frozen` in every lang::Function, which one thread may set while another copies it.
inline std::mutex function_mutex;

/// An input or output of which each call passes only a piece. Its min, extent and stride then mean those of the whole,
/// which starts at 0 and is dense, so that boundary conditions and resampling do not depend on how it is cut.
struct WholeBuffer {
    struct Dimension {
        int32_t extent;
        bool is_cut; ///< If so, its constraints are checked against the whole, and do not bind a piece.
    };

    std::shared_ptr<lang::Parameter> buffer;
    std::vector<Dimension> dimensions;
};

using WholeBuffers = std::vector<WholeBuffer>;

class Snapshot {
public:
    explicit Snapshot(const plan::Request &original, const WholeBuffers &wholes = {});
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
