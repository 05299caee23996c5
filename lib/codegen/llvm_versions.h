// What LLVM 19 and LLVM 22 spell differently.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace llvm {
class Pass;
}

namespace heddle::codegen {

inline llvm::Triple triple_of(const llvm::Module &module) {
    return llvm::Triple(module.getTargetTriple());
}

/// As LLVM's own functions take it.
#if LLVM_VERSION_MAJOR >= 22
inline llvm::Triple as_argument(const llvm::Triple &triple) {
    return triple;
}
#else
inline std::string as_argument(const llvm::Triple &triple) {
    return triple.str();
}
#endif

/// Sets the triple and the data layout. The back end must be registered.
void set_target(llvm::Module &module, const llvm::Triple &triple);

/// For an intrinsic that has only one signature.
inline llvm::CallInst *call_intrinsic(llvm::IRBuilderBase &b, llvm::Intrinsic::ID id,
                                      llvm::ArrayRef<llvm::Value *> arguments) {
    return b.CreateIntrinsic(id, llvm::ArrayRef<llvm::Type *>(), arguments);
}
void call_barrier(llvm::IRBuilderBase &b);

llvm::Attribute not_captured(llvm::LLVMContext &context);
/// `kind` is reqntid or maxntid.
void declare_threads(llvm::Function &kernel, const std::string &kind, llvm::ArrayRef<int64_t> counts);

/// Makes a kernel's pointer stand for bytes that are passed by value, and are read where they are.
void declare_constant_bytes(llvm::Argument &parameter, uint64_t bytes, uint64_t alignment);

/// Vectors of `least_bits` stay whole.
llvm::Pass *create_scalarizer(unsigned least_bits);
llvm::Pass *create_dead_store_elimination();

} // namespace heddle::codegen
