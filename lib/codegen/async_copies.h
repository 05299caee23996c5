// Turns a store of what was just loaded from global memory, to a staged buffer, into one asynchronous copy.
//
//   before:  %v = load <4 x float>, ptr addrspace(1) %from;  store %v, ptr addrspace(3) %to, !heddle.staged
//   after:   cp.async.cg.shared.global [%to], [%from], 16;
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::codegen {

void start_copies_early(llvm::Module &device);

/// PTX that keeps its place among all accesses. `$0` onwards are `results`, each of which is also read unless it is
/// null (and then an i32); those that are read take as many numbers again, and `inputs` follow.
void call_assembly(llvm::IRBuilderBase &b, const std::string &text, llvm::ArrayRef<llvm::Value *> inputs = {},
                   llvm::MutableArrayRef<llvm::Value *> results = {});

} // namespace heddle::codegen
