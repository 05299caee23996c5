#include "codegen/wide_distances.h"

#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Target/TargetMachine.h>

namespace heddle::codegen {
namespace {

using namespace llvm::PatternMatch;

struct Distance {
    llvm::Value *a = nullptr, *b = nullptr;
    bool is_negated = false;
};

std::optional<Distance> as_distance(llvm::Instruction &instruction) {
    llvm::Value *a = nullptr, *b = nullptr;
    const auto first = m_Value(a), second = m_Value(b);
    const auto same_first = m_Deferred(a), same_second = m_Deferred(b);
    if (match(&instruction, m_Sub(m_UMax(first, second), m_c_UMin(same_first, same_second)))) return Distance{a, b};
    if (match(&instruction, m_Sub(m_UMin(first, second), m_c_UMax(same_first, same_second))))
        return Distance{a, b, true};
    if (match(&instruction, m_Intrinsic<llvm::Intrinsic::abs>(m_Sub(m_ZExt(first), m_ZExt(second)))))
        return a->getType() == b->getType() ? std::optional(Distance{a, b}) : std::nullopt;
    if (!match(&instruction, m_Select(m_Value(), m_Sub(first, second), m_Sub(same_second, same_first)))) return {};

    const auto *test = llvm::dyn_cast<llvm::ICmpInst>(instruction.getOperand(0));
    if (!test || !test->isUnsigned()) return {};
    const bool is_less = llvm::ICmpInst::isLT(test->getPredicate()) || llvm::ICmpInst::isLE(test->getPredicate());
    if (test->getOperand(0) == a && test->getOperand(1) == b) return Distance{a, b, is_less};
    if (test->getOperand(0) == b && test->getOperand(1) == a) return Distance{a, b, !is_less};
    return {};
}

} // namespace

void respell_wide_distances(llvm::Function &function, const llvm::TargetMachine &machine) {
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        const std::optional<Distance> distance = as_distance(instruction);
        if (!distance) continue;
        llvm::Type *type = distance->a->getType();
        // Vectors of 32 bits have an unsigned maximum everywhere but in SSE2, and narrower types are safe anyway.
        const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
        const bool has_maximum =
            vector && vector->getNumElements() > 1 &&
            (!machine.getTargetTriple().isX86() || machine.getSubtargetImpl(function)->checkFeatures("+sse4.1"));
        if (type->getScalarSizeInBits() < (has_maximum ? 64 : 32)) continue;

        llvm::IRBuilder<> b(&instruction);
        llvm::Value *mask = b.CreateSExt(b.CreateICmpULT(distance->a, distance->b), type);
        llvm::Value *flipped = b.CreateXor(b.CreateSub(distance->a, distance->b), mask);
        llvm::Value *result = distance->is_negated ? b.CreateSub(mask, flipped) : b.CreateSub(flipped, mask);
        instruction.replaceAllUsesWith(b.CreateZExt(result, instruction.getType()));
        instruction.eraseFromParent();
    }
}

} // namespace heddle::codegen
