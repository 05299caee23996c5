// A Module's insides, and its files before they are written.
#pragma once

#include "driver/c_interface.h"
#include "driver/object_files.h"
#include "driver/write_files.h"

namespace heddle::driver {

using Filenames = std::map<OutputFileType, std::string>;

struct ModuleParts {
    /// `output_names` are for the metadata; without them, the Funcs' own serve.
    static Module make(const Pipeline &pipeline, plan::Request &request, const std::vector<Argument> &arguments,
                       const std::vector<std::string> &output_names, const std::string &function_name,
                       const Target &target, LinkageType linkage, SourceLocation where);
    static const ExportedPipelines &pipelines(const Module &module) { return module.pipelines_; }
};

/// With `choices`, the Module's one function runs the first of those that can run, and has no code of its own.
std::vector<File> module_files(const Module &module, const Filenames &filenames, SourceLocation where,
                               const std::vector<TargetChoice> &choices = {});
std::vector<File> runtime_files(const Filenames &filenames, const Target &target, SourceLocation where);

} // namespace heddle::driver
