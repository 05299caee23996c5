// The steps between emission and a back end.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
namespace legacy {
class PassManager;
}
} // namespace llvm

namespace heddle::codegen {

/// The schedule has already decided on unrolling and vectors, and emission has shared and hoisted what is pure. What
/// is left is to keep memory in registers, and to tidy up.
void run_passes(llvm::Module &module, llvm::TargetMachine &machine);

/// Defines the libdevice functions that `device` declares. Does not look for the library if there are none.
void link_libdevice(llvm::Module &device, bool flush_denormals);

/// Some passes recurse along a chain of instructions, so a large module gets a stack to match.
void run_with_room(llvm::legacy::PassManager &passes, llvm::Module &module);

/// The CPU back ends take time quadratic in the length of a block. Run this just before them.
void cut_long_blocks(llvm::Module &module);

} // namespace heddle::codegen
