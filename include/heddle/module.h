// Pipelines compiled ahead of time, to files. docs/ahead_of_time.md is the reference.
#pragma once

#include <heddle/autoscheduler.h>
#include <heddle/param.h>
#include <heddle/target.h>

#include <functional>
#include <map>

namespace heddle {

namespace driver {
struct ExportedPipeline;
struct ModuleParts;
} // namespace driver

// NOLINTBEGIN(readability-identifier-naming): Halide's names.
enum class OutputFileType {
    assembly,
    bitcode,
    c_header,
    device_code, ///< The PTX.
    llvm_assembly,
    object,
    registration, ///< C++ that makes the pipeline known to the runner.
    schedule,     ///< A C++ header for the autoscheduler's result.
    static_library,
    stmt,
    stmt_html,

    // These have names so that programs may mention them. Asking for one is an error.
    c_source,
    compiler_log,
    conceptual_stmt,
    conceptual_stmt_html,
    cpp_stub,
    featurization,
    function_info_header,
    hlpipe,
    python_extension,
    pytorch_wrapper,
};
// NOLINTEND(readability-identifier-naming)

/// Which of a function's entry points other objects can call.
enum class LinkageType {
    External,             ///< NAME and NAME_with_context.
    ExternalPlusMetadata, ///< Those, NAME_argv and NAME_metadata.
    ExternalPlusArgv,     ///< Those, and NAME_argv.
    Internal,             ///< None: it serves as an extern stage of the other functions in its Module.
};

/// One pipeline of a Module, as C sees it.
struct ModuleFunction {
    std::string name;
    std::vector<Argument> args; ///< Any user context, the inputs, and then the outputs.
    LinkageType linkage = LinkageType::ExternalPlusMetadata;
};

class Module;

/// One Module with the functions of all, which must be for the same target.
HEDDLE_EXPORT Module link_modules(const std::string &name, const std::vector<Module> &modules,
                                  SourceLocation where = SourceLocation::here());

/// Pipelines that are ready to be written out for one target. Later changes to their Funcs and schedules do not
/// reach it.
class HEDDLE_EXPORT Module {
public:
    /// With no functions.
    Module(std::string name, const Target &target) : name_(std::move(name)), target_(target) {}

    const std::string &name() const { return name_; }
    const Target &target() const { return target_; }
    const std::vector<ModuleFunction> &functions() const { return functions_; }
    ModuleFunction get_function_by_name(const std::string &name, SourceLocation where = SourceLocation::here()) const;
    /// Of its first function that has any; otherwise null.
    const AutoSchedulerResults *get_auto_scheduler_results() const;

    /// If any of the files cannot be made, none is changed.
    void compile(const std::map<OutputFileType, std::string> &files,
                 SourceLocation where = SourceLocation::here()) const;

private:
    friend class Pipeline;
    friend struct driver::ModuleParts;
    friend Module link_modules(const std::string &name, const std::vector<Module> &modules, SourceLocation where);

    std::string name_;
    Target target_;
    std::vector<ModuleFunction> functions_;
    std::vector<std::shared_ptr<const driver::ExportedPipeline>> pipelines_;
};

/// Makes the pipeline under a name, for a target.
using ModuleFactory = std::function<Module(const std::string &function_name, const Target &target)>;

/// One function that runs the code for the first of `targets` that the processor has; the last should be one that all
/// have. A static library holds them all. Any other file is written for each target as well, with its suffix, or else
/// the target's string, before the extension.
HEDDLE_EXPORT void compile_multitarget(const std::string &function_name,
                                       const std::map<OutputFileType, std::string> &files,
                                       const std::vector<Target> &targets, const std::vector<std::string> &suffixes,
                                       const ModuleFactory &factory, SourceLocation where = SourceLocation::here());

/// The runtime alone, for code that was compiled with `no_runtime`, or to assembly or bitcode.
HEDDLE_EXPORT void compile_standalone_runtime(const std::string &object_filename, const Target &target,
                                              SourceLocation where = SourceLocation::here());
/// As an `object`, a `static_library` or both. Returns `files`.
HEDDLE_EXPORT std::map<OutputFileType, std::string>
compile_standalone_runtime(const std::map<OutputFileType, std::string> &files, const Target &target,
                           SourceLocation where = SourceLocation::here());

} // namespace heddle
