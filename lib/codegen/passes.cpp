// Uses the pass manager that the back ends use, which starts quicker than a PassBuilder and links only these passes.
#include "codegen/passes.h"

#include "codegen/common_factors.h"
#include "codegen/deep_stack.h"
#include "codegen/llvm_versions.h"
#include "codegen/narrow_sums.h"
#include "codegen/strided_loads.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar.h>

#include <numeric>

namespace heddle::codegen {
namespace {

bool computes_on_half_vectors(const llvm::Module &module) {
    return llvm::any_of(module, [](const llvm::Function &function) {
        return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
            const llvm::Type *type = instruction.getType();
            return instruction.isBinaryOp() && type->isVectorTy() && type->getScalarType()->is16bitFPTy();
        });
    });
}

bool wants_inlining(const llvm::Module &module) {
    return llvm::any_of(module,
                        [](const llvm::Function &f) { return f.hasFnAttribute(llvm::Attribute::AlwaysInline); });
}

/// x86's back end pads a vector of odd length with undefined parts, and with AVX-512 crashes if those are frozen. So
/// each such freeze, most of which InstCombine makes, is done on a vector that is padded with zeros instead.
void pad_frozen_vectors(llvm::Function &function) {
    for (llvm::Instruction &freeze : llvm::make_early_inc_range(llvm::instructions(function))) {
        auto *type = llvm::dyn_cast<llvm::FixedVectorType>(freeze.getType());
        if (!llvm::isa<llvm::FreezeInst>(freeze) || !type || llvm::isPowerOf2_32(type->getNumElements())) continue;
        const int lanes = static_cast<int>(type->getNumElements());
        llvm::SmallVector<int, 64> order(llvm::PowerOf2Ceil(lanes), lanes);
        std::iota(order.begin(), order.begin() + lanes, 0);
        llvm::IRBuilder<> b(&freeze);
        llvm::Value *padded = b.CreateShuffleVector(freeze.getOperand(0), llvm::Constant::getNullValue(type), order);
        freeze.replaceAllUsesWith(
            b.CreateShuffleVector(b.CreateFreeze(padded), llvm::ArrayRef(order).take_front(lanes)));
        freeze.eraseFromParent();
    }
}

} // namespace

void run_with_room(llvm::legacy::PassManager &passes, llvm::Module &module) {
    constexpr size_t few = 4096, usual_bytes = 8 << 20, bytes_per_instruction = 2048;
    const size_t count = module.getInstructionCount();
    if (count > few) return run_on_new_stack(usual_bytes + count * bytes_per_instruction, [&] { passes.run(module); });
    passes.run(module);
}

void cut_long_blocks(llvm::Module &module) {
    constexpr size_t longest = 8192, piece = 512;
    for (llvm::Function &function : module) {
        for (llvm::BasicBlock &block : llvm::make_early_inc_range(function)) {
            if (block.size() <= longest) continue;
            // From the end, so that each instruction moves once. Allocas must stay in the first block.
            size_t count = 0;
            for (auto at = std::prev(block.end()); at != block.begin(); --at) {
                if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(*at)) break;
                if (++count % piece != 0) continue;
                // A block whose address is taken is not joined to the one before again.
                llvm::BlockAddress::get(block.splitBasicBlock(at));
                at = std::prev(block.end());
            }
        }
    }
}

void run_passes(llvm::Module &module, llvm::TargetMachine &machine) {
    llvm::for_each(module, expand_strided_loads);
    // A GPU multiplies and adds in one instruction, so it would gain nothing.
    if (!triple_of(module).isNVPTX()) llvm::for_each(module, take_out_common_factors);
    llvm::legacy::PassManager passes;
    passes.add(new llvm::TargetLibraryInfoWrapperPass(triple_of(module)));
    passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
    passes.add(llvm::createTypeBasedAAWrapperPass());

    if (wants_inlining(module)) passes.add(llvm::createAlwaysInlinerLegacyPass());
    passes.add(llvm::createCFGSimplificationPass());
    passes.add(llvm::createSROAPass(/*PreserveCFG=*/false));
    if (triple_of(module).isNVPTX()) {
        // Pairs of halves are the only vectors that a GPU computes on.
        passes.add(create_scalarizer(computes_on_half_vectors(module) ? 32 : 0));
    }
    passes.add(llvm::createEarlyCSEPass(/*UseMemorySSA=*/true));
    // Hoists invariant loads, and keeps an accumulator in a register for the length of its loop.
    passes.add(llvm::createLICMPass());
    passes.add(llvm::createEarlyCSEPass(/*UseMemorySSA=*/true));
    passes.add(llvm::createInstructionCombiningPass());
    passes.add(create_dead_store_elimination());
    passes.add(llvm::createCFGSimplificationPass());
    run_with_room(passes, module);
    if (triple_of(module).isX86()) llvm::for_each(module, pad_frozen_vectors);
    if (triple_of(module).isNVPTX()) llvm::for_each(module, widen_narrow_sums);
}

} // namespace heddle::codegen
