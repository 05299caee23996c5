// Compiles, checks and times a pipeline's candidate schedules, on one set of data of the estimated sizes.
#pragma once

#include "autoschedule/scheduler.h"
#include "driver/cache.h"

namespace heddle::autoschedule {

class TestBench {
public:
    using Code = std::shared_ptr<const driver::Realizer>;
    struct Prepared {
        Code code;
        Code strict; ///< Null until a check has needed strict floats.
    };

    /// What `reference` computes is taken to be right.
    TestBench(const Pipeline &pipeline, const Scheduler &scheduler, const Target &target, Script reference,
              SourceLocation where);

    /// Compiles it, and loads its kernels. Any number of threads may do this, beside one that does the rest.
    Prepared prepare(const Script &script) const;
    /// Throws if the script's code fails, or gives another output.
    void check(const Script &script, const Prepared &prepared);
    /// Of one call, from a batch that is long enough to time.
    double microseconds(const Code &code);

private:
    using Outputs = std::vector<Runtime::Buffer<>>;

    Code compile(const Script &script, bool is_strict) const;
    void bind_inputs(const Code &code);
    void run(const Code &code, int calls);
    const Outputs &outputs_of(const Code &code);
    Outputs result_of(const Code &code);

    Pipeline pipeline_;
    const Scheduler &scheduler_;
    Target target_;
    Script reference_;
    SourceLocation where_;
    driver::Snapshot data_; ///< Its parameters hold the inputs, so the user's are not changed.
    Outputs outputs_, expected_, strictly_expected_;
    std::atomic<bool> needs_strict_ = false;
};

} // namespace heddle::autoschedule
