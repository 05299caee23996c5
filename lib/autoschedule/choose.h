// The autoscheduler and the tuner in two steps: choosing only reads the pipeline, and committing changes it.
#pragma once

#include "autoschedule/script.h"

#include <heddle/tune.h>

namespace heddle::autoschedule {

struct Chosen {
    Script script;
    AutoSchedulerResults results;
};

Chosen choose(const Pipeline &pipeline, const Target &target, const AutoschedulerParams &params, SourceLocation where);
Chosen tune(const Pipeline &pipeline, const Target &target, const TuningOptions &options, SourceLocation where);

AutoSchedulerResults commit(const Pipeline &pipeline, const Chosen &chosen, SourceLocation where);

} // namespace heddle::autoschedule
