#include "codegen/narrow_sums.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>

namespace heddle::codegen {
namespace {

using llvm::Instruction;

bool is_narrow_sum(const llvm::Value *value) {
    const auto *step = llvm::dyn_cast<llvm::BinaryOperator>(value);
    return step && step->getType()->isIntegerTy(16) &&
           (llvm::is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, step->getOpcode()) ||
            (step->getOpcode() == Instruction::Shl && llvm::isa<llvm::ConstantInt>(step->getOperand(1))));
}

} // namespace

void widen_narrow_sums(llvm::Function &kernel) {
    if (kernel.isDeclaration()) return;
    std::vector<Instruction *> steps;
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal<llvm::Function *>(&kernel))
        for (Instruction &step : *block)
            if (is_narrow_sum(&step) &&
                (llvm::any_of(step.users(), is_narrow_sum) || llvm::any_of(step.operand_values(), is_narrow_sum)))
                steps.push_back(&step);
    // Each value that enters a chain costs an instruction, and so may each that leaves it.
    llvm::DenseSet<const llvm::Value *> ends;
    for (const Instruction *step : steps) {
        if (!llvm::all_of(step->users(), is_narrow_sum)) ends.insert(step);
        for (const llvm::Value *operand : step->operand_values())
            if (!is_narrow_sum(operand) && !llvm::isa<llvm::Constant>(operand)) ends.insert(operand);
    }
    if (steps.size() < 2 * size_t{ends.size()}) return;
    for (Instruction *step : steps) {
        llvm::IRBuilder<> b(step);
        auto wide = [&](unsigned i) {
            const auto *cut = llvm::dyn_cast<llvm::TruncInst>(step->getOperand(i));
            return cut && cut->getSrcTy()->isIntegerTy(32) ? cut->getOperand(0)
                                                           : b.CreateZExt(step->getOperand(i), b.getInt32Ty());
        };
        llvm::Value *left = wide(0), *right = wide(1);
        const auto operation = static_cast<Instruction::BinaryOps>(step->getOpcode());
        step->replaceAllUsesWith(b.CreateTrunc(b.CreateBinOp(operation, left, right), step->getType()));
        step->eraseFromParent();
    }
}

} // namespace heddle::codegen
