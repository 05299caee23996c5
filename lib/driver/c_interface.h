// A Module's functions as C source sees them. Of the user's text, only identifiers reach the header.
#pragma once

#include "driver/exported_pipeline.h"

#include <llvm/ADT/StringRef.h>

namespace heddle::driver {

using ExportedPipelines = std::vector<std::shared_ptr<const ExportedPipeline>>;

/// A function in another object, and the target that it was compiled for.
struct TargetChoice {
    std::string function;
    Target target;
};

/// `given`, which must be an identifier in C and C++; or if it is empty, one made from the Func's name.
std::string choose_function_name(const std::string &given, const std::string &func_name, SourceLocation where);

/// In C or C++.
bool is_reserved_word(llvm::StringRef name);

std::string c_header(const ExportedPipelines &pipelines);
/// C++ that hands each function that has metadata to halide_register_argv_and_metadata(), before main().
std::string registration_source(const ExportedPipelines &pipelines);
/// A C++ header with a function that applies what an autoscheduler chose.
std::string schedule_header(const ExportedPipelines &pipelines);

} // namespace heddle::driver
