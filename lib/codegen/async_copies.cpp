#include "codegen/async_copies.h"

#include "codegen/device_module.h"
#include "support/diagnostics.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace heddle::codegen {
namespace {

const char *constraint_for(const llvm::Type *type) {
    return type->isFloatTy() ? "f" : type->isIntegerTy(32) ? "r" : "l";
}

void start_early(llvm::StoreInst &store) {
    llvm::Value *value = store.getValueOperand();
    while (auto *cast = llvm::dyn_cast<llvm::BitCastInst>(value)) value = cast->getOperand(0);
    auto *load = llvm::dyn_cast<llvm::LoadInst>(value);
    if (!load || !load->hasMetadata(llvm::LLVMContext::MD_invariant_load)) return;
    const uint64_t bytes = value->getType()->getPrimitiveSizeInBits().getFixedValue() / 8;
    if ((bytes != 4 && bytes != 8 && bytes != 16) || std::min(load->getAlign(), store.getAlign()).value() < bytes)
        return;
    llvm::IRBuilder<> b(&store);
    // Only a copy of 16 bytes can pass by the first-level cache.
    call_assembly(b, fmt::format("cp.async.{}.shared.global [$0], [$1], {};", bytes == 16 ? "cg" : "ca", bytes),
                  {b.CreatePtrToInt(store.getPointerOperand(), b.getInt32Ty()), load->getPointerOperand()});
    store.eraseFromParent();
}

} // namespace

void start_copies_early(llvm::Module &device) {
    const unsigned staged = device.getMDKindID(staged_metadata);
    for (llvm::Function &kernel : device)
        for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(kernel)))
            if (instruction.hasMetadata(staged)) start_early(llvm::cast<llvm::StoreInst>(instruction));
}

void call_assembly(llvm::IRBuilderBase &b, const std::string &text, llvm::ArrayRef<llvm::Value *> inputs,
                   llvm::MutableArrayRef<llvm::Value *> results) {
    std::vector<std::string> constraints;
    llvm::SmallVector<llvm::Type *> result_types, argument_types;
    llvm::SmallVector<llvm::Value *> arguments;
    for (const llvm::Value *result : results) {
        result_types.push_back(result ? result->getType() : b.getInt32Ty());
        constraints.push_back(std::string("=") + constraint_for(result_types.back()));
    }
    for (auto [i, result] : llvm::enumerate(results)) {
        if (!result) continue;
        constraints.push_back(std::to_string(i));
        arguments.push_back(result);
    }
    for (llvm::Value *input : inputs) {
        constraints.emplace_back(constraint_for(input->getType()));
        arguments.push_back(input);
    }
    constraints.emplace_back("~{memory}");
    for (const llvm::Value *argument : arguments) argument_types.push_back(argument->getType());
    llvm::Type *returned = results.empty() ? b.getVoidTy() : llvm::StructType::get(b.getContext(), result_types);
    llvm::CallInst *call = b.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(returned, argument_types, false),
                                                             text, join(constraints, ","), true),
                                        arguments);
    call->setConvergent();
    for (auto [i, result] : llvm::enumerate(results)) result = b.CreateExtractValue(call, i);
}

} // namespace heddle::codegen
