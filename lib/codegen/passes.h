// The steps between emission and a back end.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace heddle::codegen {

/// The schedule has already decided on unrolling and vectors, and emission has shared and hoisted what is pure. What
/// is left is to keep memory in registers, and to tidy up.
void run_passes(llvm::Module &module, llvm::TargetMachine &machine);

/// Defines the libdevice functions that `device` declares. Does not look for the library if there are none.
void link_libdevice(llvm::Module &device, bool flush_denormals);

} // namespace heddle::codegen
