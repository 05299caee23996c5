// One lowered module as machine code in this process, with its kernels. Immutable; any thread may call it.
#pragma once

#include "driver/externs.h"
#include "driver/machine.h"
#include "runtime/pipeline_support.h"

#include <memory>

namespace heddle::ir {
struct Module;
}

namespace heddle::driver {

struct EmulatedKernels;

/// What the code takes for granted of the host memory that it allocates: 128 bytes, or the 16 that malloc gives.
enum class HeapAlignment : uint8_t { Full, Malloc };

class Executable {
public:
    /// What the same runtime needs to link it in another process.
    struct Code {
        std::string object;
        std::vector<std::string> externs; ///< The user's functions that it calls.
        bool has_kernels = false;
    };

    /// Looks for the externs among the symbols that the process exports.
    explicit Executable(Code code);
    /// `externs` must outlive it.
    Executable(const ir::Module &module, const Machine &machine, const Externs &externs = {},
               HeapAlignment heap = HeapAlignment::Full);
    /// Also unloads the kernels from every device that ran them.
    ~Executable();
    Executable(const Executable &) = delete;
    Executable &operator=(const Executable &) = delete;

    int operator()(heddle_context *context, void **arguments) const { return entry_(context, arguments); }
    /// As heddle_rt_load_module.
    int load(heddle_context *context) const {
        return device_module_ ? heddle_rt_load_module(context, device_module_) : HEDDLE_OK;
    }
    const Code &code() const { return code_; }

private:
    void link(const LinkedObject::Symbols &externs);

    Code code_;
    std::unique_ptr<EmulatedKernels> emulated_;
    std::unique_ptr<LinkedObject> linked_;
    heddle_rt_entry entry_ = nullptr;
    heddle_rt_module *device_module_ = nullptr;
};

struct Listing {
    std::string host;
    std::string ptx; ///< Empty if there is no kernel.
};

/// The assembly that `module` compiles to, for reading. Kernels are PTX also when the machine emulates them.
Listing compile_to_text(const ir::Module &module, const Machine &machine);

} // namespace heddle::driver
