#include <heddle/autoscheduler.h>

#include "support/diagnostics.h"

#include <dlfcn.h>

namespace heddle {

void load_plugin(const std::string &library, SourceLocation where) {
    // Halide's autoschedulers are built against Halide, and their names select Heddle's own.
    if (library.empty() || library.find("autoschedule_") != std::string::npos) return;
    if (dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL)) return;
    refuse(ErrorKind::File, where, fmt::format("Cannot load the plug-in: {}", dlerror()),
           "Give the path of a shared library that was built against Heddle.");
}

} // namespace heddle
