// One function of a Module: all that its files are made from. Immutable.
#pragma once

#include "driver/signature.h"
#include "driver/snapshot.h"

#include <heddle/module.h>

namespace heddle::ir {
struct Module;
}

namespace heddle::driver {

struct ExportedPipeline {
    /// The request's inputs after the first `listed_count` are embedded Buffers. Refuses a schedule that cannot be
    /// lowered. Without `output_names`, the outputs have their Funcs' names.
    ExportedPipeline(const plan::Request &request, size_t listed_count, const std::vector<std::string> &output_names,
                     const Target &target, const std::string &name, LinkageType linkage, SourceLocation where);

    ModuleFunction function;
    std::string target;
    bool takes_user_context;
    size_t input_count;                      ///< Those that a call passes, without the user context.
    std::vector<Runtime::Buffer<>> built_in; ///< Dense copies.
    Snapshot source;
    std::string statements; ///< Of the fastest variant.
    std::shared_ptr<const AutoSchedulerResults> autoscheduled;

    /// `dropped` is as in plan::Request.
    ir::Module lower(uint64_t dropped) const;

    bool is_visible() const { return function.linkage != LinkageType::Internal; }
    bool has_metadata() const { return function.linkage == LinkageType::ExternalPlusMetadata; }
    bool has_argv() const { return has_metadata() || function.linkage == LinkageType::ExternalPlusArgv; }
    /// The names of its entry points.
    std::vector<std::string> symbols() const;
};

} // namespace heddle::driver
