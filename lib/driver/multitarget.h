// One function for several levels of processor: an object for each, and one more that chooses among them.
#pragma once

#include "driver/module_parts.h"

namespace heddle::driver {

/// What compile_multitarget() writes.
std::vector<File> multitarget_files(const std::string &function_name, const Filenames &filenames,
                                    const std::vector<Target> &targets, const std::vector<std::string> &suffixes,
                                    const ModuleFactory &factory, SourceLocation where);

} // namespace heddle::driver
