#include "codegen/mask_moves.h"

#include "support/diagnostics.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace heddle::codegen {
namespace {

/// LLVM installs no header of x86's opcodes, and their suffixes differ between its versions.
unsigned find_opcode(const llvm::TargetInstrInfo &instructions, const std::string &prefix) {
    unsigned opcode = 0;
    while (opcode < instructions.getNumOpcodes() && !instructions.getName(opcode).starts_with(prefix)) opcode++;
    invariant(opcode < instructions.getNumOpcodes(), "the back end has this instruction");
    return opcode;
}

class ReplaceMaskMoves : public llvm::MachineFunctionPass {
public:
    ReplaceMaskMoves() : MachineFunctionPass(identity) {}

    llvm::StringRef getPassName() const override { return "Replace moves that widen masks"; }

    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        const llvm::TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
        bool changed = false;
        for (llvm::MachineBasicBlock &block : function) {
            for (llvm::MachineInstr &move : block) {
                if (!move.isMoveReg()) continue;
                llvm::StringRef name = instructions.getName(move.getOpcode());
                if (!name.consume_front("KMOV") || !name.drop_front().starts_with("kk")) continue;
                unsigned &replacement = replacements_[move.getOpcode()];
                if (!replacement) replacement = find_opcode(instructions, std::string("KOR") + name.front());
                move.setDesc(instructions.get(replacement));
                const llvm::MachineOperand source = move.getOperand(1);
                move.getOperand(1).setIsKill(false);
                move.addOperand(function, source);
                changed = true;
            }
        }
        return changed;
    }

private:
    static inline char identity = 0;
    llvm::SmallDenseMap<unsigned, unsigned> replacements_;
};

} // namespace

void BackEndPasses::add(llvm::Pass *pass) {
    const bool ends_selection = pass->getPassID() == &llvm::FinalizeISelID;
    PassManager::add(pass);
    if (ends_selection) PassManager::add(new ReplaceMaskMoves);
}

} // namespace heddle::codegen
