#include "driver/runtime_object.h"

#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

// From cmake/Embed.cmake. The second is empty if there was no cross-compiler.
extern "C" const unsigned char native_runtime[], foreign_runtime[];
extern "C" const size_t native_runtime_size, foreign_runtime_size;

namespace heddle::driver {

namespace {

std::string weakened(const unsigned char *object, size_t size) {
    return merge_objects({{"", {reinterpret_cast<const char *>(object), size}}}, /*weak=*/true);
}

} // namespace

ObjectFile runtime_object(const Target &target, SourceLocation where) {
    const char *name = "heddle_runtime.o";
    if ((target.arch != Target::X86 && target.arch != Target::ARM) || target.bits != 64 || target.os != Target::Linux) {
        refuse(ErrorKind::Target, where, fmt::format("Heddle has no runtime for \"{}\".", target.to_string()),
               "Use host, x86-64-linux or arm-64-linux.");
    }
    if (target.arch == get_host_target().arch) return {name, weakened(native_runtime, native_runtime_size)};
    if (foreign_runtime_size != 0) return {name, weakened(foreign_runtime, foreign_runtime_size)};
    refuse(ErrorKind::Target, where, fmt::format("This build of Heddle has no runtime for \"{}\".", target.to_string()),
           fmt::format("Install {}-linux-gnu-gcc and build Heddle again; or add no_runtime to the target, and link "
                       "runtime/*.c as built by that machine's C compiler.",
                       target.arch == Target::ARM ? "aarch64" : "x86_64"));
}

bool runtime_uses_symbol(const std::string &name) {
    return llvm::is_contained(global_symbols({reinterpret_cast<const char *>(native_runtime), native_runtime_size}),
                              name);
}

} // namespace heddle::driver
