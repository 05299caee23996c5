// Statements to machine code, in steps that the driver composes:
//
//     llvm::LLVMContext context;
//     Modules modules = emit(lowered, options, context, "blur");
//     if (modules.device) embed_device_image(*modules.host, compile_to_ptx(*modules.device, options));
//     HostCompiler compiler(options);
//     compiler.optimize(*modules.host);
//     std::string object = compiler.object(*modules.host);
//
// Compilations share nothing, so may run on several threads. A context that discards value names is quicker.
#pragma once

#include "codegen/options.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace heddle::ir {
struct Module;
}

namespace heddle::codegen {

/// Unoptimised. The two are emitted together, as a kernel's parameters are whatever it turns out to need of the host.
struct Modules {
    /// Exports only the entry, `int entry(heddle_context *, void **arguments)`. Calls runtime/pipeline_support.h, libm,
    /// memcpy, memmove and memset, and nothing of the C compiler's support library.
    std::unique_ptr<llvm::Module> host;
    /// Every kernel, as device_module.h describes; null if there is none.
    std::unique_ptr<llvm::Module> device;

    Modules();
    Modules(Modules &&) noexcept;
    ~Modules();
};

/// Adds expressions to the module's arena. `entry_name` must be a C identifier.
Modules emit(const ir::Module &module, const Options &options, llvm::LLVMContext &context,
             const std::string &entry_name);

/// Links what it needs of libdevice into `device`, optimises it and compiles it.
std::string compile_to_ptx(llvm::Module &device, const Options &options);

/// Gives `host` the bytes that the runtime hands to the device's loader; a zero byte is added after them.
void embed_device_image(llvm::Module &host, std::string_view image);

/// The host module's heddle_rt_module, if it has kernels. Its linkage is internal: a JIT exports it to release it.
inline constexpr const char *device_module_symbol = "heddle_device_module";

/// Compiles any module for the CPU that `options` names. The code is position-independent, in the small code model.
class HostCompiler {
public:
    /// How hard the back end tries.
    enum class Effort : uint8_t { Least, Full };

    explicit HostCompiler(const Options &options, Effort effort = Effort::Full);
    ~HostCompiler();

    /// Gives `module` this target's triple and data layout. `emit` has done so for its host module.
    void adopt(llvm::Module &module) const;
    void optimize(llvm::Module &module) const;

    /// Each of these consumes the module: compile a copy to get both.
    std::string object(llvm::Module &module) const;
    std::string assembly(llvm::Module &module) const;

private:
    std::unique_ptr<llvm::TargetMachine> machine_;
};

std::string to_text(const llvm::Module &module);

/// `text` with everything but ASCII letters and digits replaced by '_', shortened, and not starting with a digit.
std::string sanitize_symbol(std::string_view text);

} // namespace heddle::codegen
