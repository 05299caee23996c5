// Turns a device module (codegen/device_module.h) into one for the CPU, in which no kernel touches memory itself.
//
//     define ptx_kernel void @f(ptr addrspace(1) %in)        define void @heddle_kernel_0(ptr %registers, ptr
//     %arguments)
//       %v = load float, ptr addrspace(1) %p           =>      %t = call @heddle_hook_load(%registers, site, %p,
//       %p.poison) br i1 %c, ...                                          call @heddle_hook_branch(%registers,
//       %c.poison)
//                                                              br i1 %c, ...
#pragma once

#include "emulator/program.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Module;
}

namespace heddle::emulator {

/// `module` must already have the CPU's data layout. Poison may be stored anywhere but in the buffers named `outputs`.
/// Afterwards the module calls only libm and what emulator/symbols.h finds.
Program instrument(llvm::Module &module, llvm::ArrayRef<std::string> outputs);

} // namespace heddle::emulator
