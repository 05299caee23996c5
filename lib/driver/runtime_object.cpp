#include "driver/runtime_object.h"

#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

// The static library heddle_runtime_static, from cmake/Embed.cmake.
extern "C" const unsigned char runtime_archive[];
extern "C" const size_t runtime_archive_size;

namespace heddle::driver {

namespace {

const std::string &merged_runtime() {
    static const std::string &object = *new std::string(merge_objects(
        read_archive({reinterpret_cast<const char *>(runtime_archive), runtime_archive_size}), /*weak=*/true));
    return object;
}

} // namespace

ObjectFile runtime_object(const Target &target, SourceLocation where) {
    const Target host = get_host_target();
    if (target.arch != host.arch || target.bits != host.bits || target.os != host.os) {
        refuse(ErrorKind::Target, where,
               fmt::format("This build of Heddle has no runtime for \"{}\".", target.to_string()),
               "Add no_runtime to the target, and link Heddle's runtime as built by that machine's C compiler.");
    }
    return {"heddle_runtime.o", merged_runtime()};
}

bool runtime_uses_symbol(const std::string &name) {
    return llvm::is_contained(global_symbols(merged_runtime()), name);
}

} // namespace heddle::driver
