// Finds the user's functions that JIT-compiled code calls: among a Pipeline's JIT externs, and then among the symbols
// that the process exports.
#pragma once

#include "driver/linked_object.h"
#include "driver/machine.h"

#include <heddle/jit_extern.h>

namespace llvm {
class Module;
}

namespace heddle::ir {
struct Module;
}

namespace heddle::driver {

class CompiledPipeline;

/// Refuses a name that the process does not export.
void *exported_function(const std::string &name, SourceLocation where);

class Externs {
public:
    Externs() = default;
    /// Compiles those that are pipelines, for the same machine. Later changes to them do not reach it.
    Externs(const Pipeline &pipeline, const Machine &machine, SourceLocation where);

    /// The address of each C function that `module` calls. For a pipeline, its declaration in `host` gets a body
    /// instead. Refuses a function that is missing, or is known to have other types.
    LinkedObject::Symbols bind(const ir::Module &module, llvm::Module &host) const;

    bool empty() const { return functions_.empty() && pipelines_.empty(); }

private:
    std::map<std::string, ExternCFunction> functions_;
    std::map<std::string, std::shared_ptr<const CompiledPipeline>> pipelines_;
};

} // namespace heddle::driver
