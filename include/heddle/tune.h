// Finds a schedule by timing candidates on this machine. docs/autoscheduler.md is the reference.
#pragma once

#include <heddle/pipeline.h>

namespace heddle {

/// What the tuner reports after each candidate.
struct TuningProgress {
    int candidate = 0;       ///< From 1.
    double seconds = 0;      ///< Since the start.
    double microseconds = 0; ///< This candidate's time, or 0 if it failed.
    double best_microseconds = 0;
    std::string failure; ///< Why it was dropped, or empty.
};

struct TuningOptions {
    double seconds = 60;
    /// Where the best schedule is kept, by pipeline and device. One that is there already is the first candidate.
    std::string results_file;
    /// Returns whether to go on. Without it, progress goes to standard error.
    std::function<bool(const TuningProgress &)> progress;
};

/// Like Pipeline::apply_autoscheduler, but applies the fastest candidate that gave the right output. An interrupt ends
/// the search early.
HEDDLE_EXPORT AutoSchedulerResults tune_schedule(const Pipeline &pipeline, const Target &target,
                                                 const TuningOptions &options = {},
                                                 SourceLocation where = SourceLocation::here());

} // namespace heddle
