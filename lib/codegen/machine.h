// LLVM's back ends. Each is initialised on first use.
#pragma once

#include "codegen/options.h"
#include "codegen/traits.h"

#include <memory>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace heddle::codegen {

/// These give `module` its triple and data layout.
Traits prepare_host_module(llvm::Module &module, const Options &options);
Traits prepare_device_module(llvm::Module &module, const Options &options);

} // namespace heddle::codegen
