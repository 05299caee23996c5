// What the copies of a Pipeline share. A Func owns one for its own methods, which then has only handlers set.
#pragma once

#include "lang/function.h"

#include <heddle/jit_extern.h>

namespace heddle::driver {

class Cache;

struct PipelineState {
    /// Refuses a Pipeline that has no output.
    static PipelineState &of(const Pipeline &pipeline, SourceLocation where);

    JITHandlers handlers;

    std::vector<lang::Node> requirements;
    std::map<std::string, JITExtern> externs;
    bool traces_pipeline = false;
    uint64_t revision = 0; ///< Of those three. See lang/revision.h.

    std::shared_ptr<const AutoSchedulerResults> autoscheduled;

    /// With one output, and until one of those is set, the Func's own.
    std::shared_ptr<Cache> cache;

    /// A Func with the requirements as its values, for the walks that find parameters and changes.
    lang::Function requirements_as_function() const;
};

enum class CalleeOrder : uint8_t { ByName, AsWritten };

/// The outputs and all that their definitions call, producers first. Wrappers made by in() are not among them.
std::vector<std::shared_ptr<lang::Function>>
written_functions(const std::vector<std::shared_ptr<lang::Function>> &outputs, CalleeOrder order);

/// While this stays the same, nothing that the Pipeline's code depends on has changed.
uint64_t revision_of(const Pipeline &pipeline);

} // namespace heddle::driver
