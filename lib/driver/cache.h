// The code that realize() has compiled for one pipeline, by target. It owns no Func, so a Func can own it.
#pragma once

#include "driver/compiled_pipeline.h"

namespace heddle::driver {

/// Compiled code, with the user's own parameters, whose values it takes on each call.
struct Realizer {
    Target target;
    Parameters inputs, outputs;
    CompiledPipeline compiled;
};

class Cache {
public:
    /// Compiles unless nothing has changed since it last did so for `target`. A target with unknowns means the one
    /// last asked for, or else the environment's.
    std::shared_ptr<const Realizer> get(const Pipeline &pipeline, const Target &target, int device_ordinal,
                                        SourceLocation where);
    void clear();

private:
    void drop_if_stale(const Pipeline &pipeline);

    std::mutex mutex_;
    uint64_t checked_at_ = 0, revision_ = 0;
    std::vector<std::shared_ptr<const Realizer>> entries_; ///< The last is the one last asked for.
};

/// Compiled code takes no account of later definitions, so the outputs refuse them.
void freeze_outputs(const plan::Request &request);

} // namespace heddle::driver
