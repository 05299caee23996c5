// Adds the code that computes each value's poison beside the value: an i32 (program.h), or for a vector one per
// element.
//
//     %c = select i1 %p, float %a, float %b    =>    also  %c.poison = %p.poison ?: (%p ? %a.poison : %b.poison)
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

namespace heddle::emulator {

class PoisonFlow {
public:
    /// Finds the values of `function` that memory can reach; the rest cost nothing.
    PoisonFlow(llvm::Function &function, llvm::IRBuilder<> &builder);

    llvm::Value *of(llvm::Value *value) const;
    void set(llvm::Value *value, llvm::Value *poison) { poisons_[value] = poison; }
    bool may_be_poison(llvm::Value *value) const { return reachable_.contains(value); }

    /// Puts `replacement`, whose poison is `poison`, wherever `old` was used.
    void replace(llvm::Instruction &old, llvm::Value *replacement, llvm::Value *poison);

    /// Either of two poisons of one shape, clean only where both are.
    llvm::Value *either(llvm::Value *a, llvm::Value *b);

    /// For an instruction that touches no memory, after its operands. Inserts at the builder's position.
    void propagate(llvm::Instruction &instruction);

    /// Completes the phis, once every instruction has been seen.
    void finish();

    /// The type of the poison of a value of `type`.
    llvm::Type *shape_of(llvm::Type *type) const;

private:
    llvm::Value *reshape(llvm::Value *poison, llvm::Type *shape);
    llvm::Value *repack(llvm::Value *poison, llvm::Type *shape);
    llvm::Value *of_operands(llvm::Instruction &instruction);
    llvm::Value *of_logic(llvm::Instruction &instruction);
    llvm::Value *derive(llvm::Instruction &instruction);

    llvm::IRBuilder<> &builder_;
    llvm::DenseSet<llvm::Value *> reachable_;
    llvm::DenseMap<llvm::Value *, llvm::Value *> poisons_;
    std::vector<llvm::PHINode *> phis_;
};

} // namespace heddle::emulator
