#include "emulator/poison_flow.h"

#include "emulator/program.h"

#include <llvm/IR/InstIterator.h>

namespace heddle::emulator {

using namespace llvm;

namespace {

unsigned lanes_of(Type *type) {
    auto *vector = dyn_cast<FixedVectorType>(type);
    return vector ? vector->getNumElements() : 1;
}

bool is_clean(Value *poison) {
    auto *constant = dyn_cast<Constant>(poison);
    return constant && constant->isNullValue();
}

} // namespace

PoisonFlow::PoisonFlow(Function &function, IRBuilder<> &builder) : builder_(builder) {
    std::vector<Value *> pending;
    for (Instruction &instruction : instructions(function)) {
        if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) pending.push_back(&instruction);
    }
    while (!pending.empty()) {
        Value *value = pending.back();
        pending.pop_back();
        if (isa<FreezeInst>(value) || !reachable_.insert(value).second) continue;
        pending.insert(pending.end(), value->user_begin(), value->user_end());
    }
}

Type *PoisonFlow::shape_of(Type *type) const {
    // The one kind of aggregate is a result and a flag, which share the result's poison.
    if (type->isStructTy()) type = type->getStructElementType(0);
    return type->getWithNewType(builder_.getInt32Ty());
}

Value *PoisonFlow::of(Value *value) const {
    Value *poison = poisons_.lookup(value);
    return poison ? poison : Constant::getNullValue(shape_of(value->getType()));
}

void PoisonFlow::replace(Instruction &old, Value *replacement, Value *poison) {
    old.replaceAllUsesWith(replacement);
    set(replacement, poison);
}

Value *PoisonFlow::either(Value *a, Value *b) {
    if (is_clean(a) || a == b) return b;
    if (is_clean(b)) return a;
    return builder_.CreateSelect(builder_.CreateIsNull(a), b, a);
}

/// Each element of the result is poisoned by the elements that lie over it.
Value *PoisonFlow::reshape(Value *poison, Type *shape) {
    if (poison->getType() == shape) return poison;
    if (is_clean(poison)) return Constant::getNullValue(shape);
    const unsigned from = lanes_of(poison->getType());
    const unsigned to = lanes_of(shape);
    Value *result = Constant::getNullValue(shape);
    for (unsigned lane = 0; lane < to; lane++) {
        Value *merged = builder_.getInt32(0);
        for (unsigned source = lane * from / to; source * to < (lane + 1) * from; source++) {
            merged = either(merged,
                            poison->getType()->isVectorTy() ? builder_.CreateExtractElement(poison, source) : poison);
        }
        result = shape->isVectorTy() ? builder_.CreateInsertElement(result, merged, lane) : merged;
    }
    return result;
}

/// For a bit cast. Two or four elements in one keep their poisons apart, each in its own quarters.
Value *PoisonFlow::repack(Value *poison, Type *shape) {
    const unsigned from = lanes_of(poison->getType());
    const unsigned to = lanes_of(shape);
    const unsigned narrow_lanes = std::max(from, to);
    const unsigned ratio = narrow_lanes / std::min(from, to);
    if (ratio * std::min(from, to) != narrow_lanes || (ratio != 2 && ratio != 4)) return reshape(poison, shape);
    Type *pieces = FixedVectorType::get(builder_.getIntNTy(32 / ratio), narrow_lanes);
    if (from > to) return builder_.CreateBitCast(builder_.CreateTrunc(poison, pieces), shape);
    return builder_.CreateMul(builder_.CreateZExt(builder_.CreateBitCast(poison, pieces), shape),
                              ConstantInt::get(shape, ratio == 4 ? every_quarter : 0x00010001));
}

Value *PoisonFlow::of_operands(Instruction &instruction) {
    Type *shape = shape_of(instruction.getType());
    Value *result = Constant::getNullValue(shape);
    for (Value *operand : instruction.operands()) {
        if (Value *poison = poisons_.lookup(operand)) result = either(result, reshape(poison, shape));
    }
    return result;
}

/// A clean operand that settles the result hides the other, so `x < width && f(x) > 0` is clean past the width.
Value *PoisonFlow::of_logic(Instruction &instruction) {
    Value *result = of_operands(instruction);
    for (Value *operand : instruction.operands()) {
        Value *settles = instruction.getOpcode() == Instruction::Or ? operand : builder_.CreateNot(operand);
        Value *hides = builder_.CreateAnd(settles, builder_.CreateIsNull(of(operand)));
        result = builder_.CreateSelect(hides, of(operand), result);
    }
    return result;
}

Value *PoisonFlow::derive(Instruction &instruction) {
    Type *shape = shape_of(instruction.getType());
    auto operand = [&](unsigned i) { return instruction.getOperand(i); };
    switch (instruction.getOpcode()) {
    case Instruction::PHI:
        phis_.push_back(cast<PHINode>(&instruction));
        return builder_.CreatePHI(shape, instruction.getNumOperands());
    case Instruction::Select:
        return either(reshape(of(operand(0)), shape),
                      builder_.CreateSelect(operand(0), of(operand(1)), of(operand(2))));
    case Instruction::ExtractElement:
        return either(of(operand(1)), builder_.CreateExtractElement(of(operand(0)), operand(1)));
    case Instruction::InsertElement:
        return either(reshape(of(operand(2)), shape),
                      builder_.CreateInsertElement(of(operand(0)), of(operand(1)), operand(2)));
    case Instruction::ShuffleVector: {
        SmallVector<int> mask(cast<ShuffleVectorInst>(instruction).getShuffleMask());
        for (int &lane : mask) lane = std::max(lane, 0);
        return builder_.CreateShuffleVector(of(operand(0)), of(operand(1)), mask);
    }
    case Instruction::BitCast: return repack(of(operand(0)), shape);
    case Instruction::And:
    case Instruction::Or:
        return instruction.getType()->isIntOrIntVectorTy(1) ? of_logic(instruction) : of_operands(instruction);
    default: return of_operands(instruction);
    }
}

void PoisonFlow::propagate(Instruction &instruction) {
    if (may_be_poison(&instruction) && !instruction.getType()->isVoidTy()) set(&instruction, derive(instruction));
}

void PoisonFlow::finish() {
    for (PHINode *phi : phis_) {
        auto *poison = cast<PHINode>(of(phi));
        for (unsigned i = 0; i < phi->getNumIncomingValues(); i++) {
            poison->addIncoming(of(phi->getIncomingValue(i)), phi->getIncomingBlock(i));
        }
    }
}

} // namespace heddle::emulator
