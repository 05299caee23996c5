// How a cached compilation learns that it is stale. Every change to a definition, schedule, LoopLevel or constraint
// stamps the thing changed with a new, larger revision. Revisions never reach compiled output.
#pragma once

#include "lang/function.h"

namespace heddle::lang {

uint64_t next_revision();

/// While this stays the same, nothing in the process has changed. Constant time.
uint64_t latest_revision();

/// While this stays the same, nothing that the outputs depend on has changed. Linear in the pipeline.
uint64_t pipeline_revision(const std::vector<const Function *> &outputs);

/// Every Parameter that the outputs' definitions, schedules and constraints mention, in a fixed order. Embedded
/// Buffers and output buffers (the outputs' own among them) are included.
std::vector<std::shared_ptr<Parameter>> pipeline_parameters(const std::vector<const Function *> &outputs);

} // namespace heddle::lang
