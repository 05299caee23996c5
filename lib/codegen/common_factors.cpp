#include "codegen/common_factors.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::codegen {
namespace {

bool is_vector_sum(const llvm::Instruction &instruction) {
    return instruction.getOpcode() == llvm::Instruction::Add && instruction.getType()->isVectorTy();
}

/// Whether its only use is as a term of a sum in its own block.
bool is_private_term(const llvm::Instruction &instruction) {
    if (!instruction.hasOneUse()) return false;
    const llvm::Instruction *user = instruction.user_back();
    return is_vector_sum(*user) && user->getParent() == instruction.getParent();
}

/// Moves each product of the sum into the last one with the same factor, and leaves zero in its place.
void factor(llvm::Instruction &sum) {
    using namespace llvm::PatternMatch;
    llvm::SmallVector<llvm::Instruction *> additions, pending{&sum};
    llvm::MapVector<llvm::Constant *, llvm::SmallVector<llvm::Instruction *, 4>> products;
    while (!pending.empty()) {
        additions.push_back(pending.pop_back_val());
        for (llvm::Value *operand : additions.back()->operands()) {
            auto *term = llvm::dyn_cast<llvm::Instruction>(operand);
            if (!term || !is_private_term(*term)) continue;
            llvm::Constant *by = nullptr;
            if (is_vector_sum(*term)) pending.push_back(term);
            if (match(term, m_Mul(m_Value(), m_ImmConstant(by)))) products[by].push_back(term);
        }
    }
    if (llvm::all_of(products, [](const auto &group) { return group.second.size() == 1; })) return;

    // The partial sums change, and may now wrap.
    for (llvm::Instruction *addition : additions) addition->dropPoisonGeneratingFlags();
    for (auto &[by, group] : products) {
        llvm::sort(group, [](const llvm::Instruction *a, const llvm::Instruction *b) { return a->comesBefore(b); });
    }
    for (auto &[by, group] : products) {
        for (size_t i = 1; i < group.size(); i++) {
            llvm::Instruction *earlier = group[i - 1], *later = group[i];
            later->setOperand(0, llvm::IRBuilder<>(later).CreateAdd(earlier->getOperand(0), later->getOperand(0)));
            later->dropPoisonGeneratingFlags();
            earlier->replaceAllUsesWith(llvm::Constant::getNullValue(sum.getType()));
            earlier->eraseFromParent();
        }
    }
}

} // namespace

void take_out_common_factors(llvm::Function &function) {
    llvm::SmallVector<llvm::Instruction *> sums;
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
        if (is_vector_sum(instruction) && !is_private_term(instruction)) sums.push_back(&instruction);
    }
    for (llvm::Instruction *sum : sums) factor(*sum);
}

} // namespace heddle::codegen
