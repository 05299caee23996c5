// A Module's functions as C source sees them. Of the user's text, only identifiers reach the header.
#pragma once

#include "driver/exported_pipeline.h"

namespace heddle::driver {

using ExportedPipelines = std::vector<std::shared_ptr<const ExportedPipeline>>;

/// `given`, which must be an identifier in C and C++; or if it is empty, one made from the Func's name.
std::string choose_function_name(const std::string &given, const std::string &func_name, SourceLocation where);

std::string c_header(const ExportedPipelines &pipelines);

} // namespace heddle::driver
