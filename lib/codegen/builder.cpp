#include "codegen/builder.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>

#include <numeric>

namespace heddle::codegen {
namespace {

llvm::FunctionType *signature(llvm::Type *result, llvm::ArrayRef<Value *> arguments) {
    llvm::SmallVector<llvm::Type *> types;
    for (Value *argument : arguments) types.push_back(argument->getType());
    return llvm::FunctionType::get(result, types, false);
}

std::string type_suffix(llvm::Type *type) {
    if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy()) return "";
    const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return "." + (vector ? "v" + std::to_string(vector->getNumElements()) : "") +
           (type->isFPOrFPVectorTy() ? "f" : "i") + std::to_string(type->getScalarSizeInBits());
}

/// `flags` as a mask whose value LLVM cannot see. It is made once, on entry.
Value *hidden_mask(Builder &b, llvm::ArrayRef<uint8_t> flags) {
    llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->getEntryBlock();
    llvm::IRBuilder<> early(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    Value *one = early.getInt32(1);
    llvm::CallInst *copy =
        early.CreateCall(llvm::InlineAsm::get(signature(one->getType(), one), "", "=r,0", false), one);
    copy->setDoesNotAccessMemory();
    copy->setDoesNotThrow();
    Value *ones = early.CreateVectorSplat(flags.size(), early.CreateTrunc(copy, early.getInt8Ty()));
    return early.CreateICmpEQ(llvm::ConstantDataVector::get(b.getContext(), flags), ones);
}

/// The lanes of `vector` that `order` names, and zero where it names the one past the end.
Value *shuffle_with_zeros(Builder &b, Value *vector, llvm::ArrayRef<int> order) {
    const int own = lanes_of(vector);
    const bool appends_whole_parts = llvm::isPowerOf2_32(own) && std::ssize(order) >= own && llvm::is_sorted(order);
    if (bits_of(vector) > 1 || b.traits.gpu || llvm::isa<llvm::Constant>(vector) || appends_whole_parts ||
        !llvm::is_contained(order, own)) {
        return b.CreateShuffleVector(vector, llvm::Constant::getNullValue(vector->getType()), order);
    }
    // The back end turns visible zeros into an `and`. Where some lanes of the mask are known, it may then drop both
    // that and the lanes under it, and so switch on accesses past the end of a buffer.
    llvm::SmallVector<int, 64> sources;
    llvm::SmallVector<uint8_t, 64> kept;
    for (int lane : order) {
        sources.push_back(std::min(lane, own - 1));
        kept.push_back(lane < own);
    }
    return b.CreateAnd(b.CreateShuffleVector(vector, sources), hidden_mask(b, kept));
}

} // namespace

llvm::Constant *integer(llvm::Type *type, int64_t n) {
    return llvm::ConstantInt::get(type, llvm::APInt(64, n, true).sextOrTrunc(type->getScalarSizeInBits()));
}

llvm::Function *new_host_function(llvm::Module &module, llvm::FunctionType *type, const llvm::Twine &name) {
    auto *function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, module);
    function->setDoesNotThrow();
    // A vector is as wide as the schedule says, even on CPUs whose tuning prefers to halve it.
    if (triple_of(module).isX86()) function->addFnAttr("prefer-vector-width", "512");
    return function;
}

llvm::BasicBlock *Builder::new_block(const char *name) {
    return llvm::BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
}

llvm::Type *Builder::register_type(ir::Type type) {
    if (type.is_float() && type.bits == 32) return getFloatTy();
    if (type.is_float() && type.bits == 64) return getDoubleTy();
    return getIntNTy(type.bits);
}

Value *Builder::resize(Value *value, int bits, bool is_signed) {
    // Looking through an extension keeps it plain to see how narrow a vector was computed.
    if (lanes_of(value) && bits != bits_of(value) && llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value)) {
        const bool was_signed = llvm::isa<llvm::SExtInst>(value);
        if (is_signed || !was_signed || bits < bits_of(value)) {
            return resize(llvm::cast<llvm::Instruction>(value)->getOperand(0), bits, was_signed);
        }
    }
    return CreateIntCast(value, shaped_like(value, getIntNTy(bits)), is_signed);
}

Value *Builder::minimum(Value *a, Value *b, bool is_signed) {
    if (llvm::isa<llvm::Constant>(a) && llvm::isa<llvm::Constant>(b)) {
        return CreateSelect(is_signed ? CreateICmpSLT(a, b) : CreateICmpULT(a, b), a, b);
    }
    return CreateBinaryIntrinsic(is_signed ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, a, b);
}

Value *Builder::maximum(Value *a, Value *b, bool is_signed) {
    if (llvm::isa<llvm::Constant>(a) && llvm::isa<llvm::Constant>(b)) {
        return CreateSelect(is_signed ? CreateICmpSGT(a, b) : CreateICmpUGT(a, b), a, b);
    }
    return CreateBinaryIntrinsic(is_signed ? llvm::Intrinsic::smax : llvm::Intrinsic::umax, a, b);
}

Value *Builder::byte_offset(Value *pointer, int64_t bytes) {
    return bytes ? CreatePtrAdd(pointer, getInt64(bytes)) : pointer;
}

Value *Builder::element_offset(Value *pointer, Value *index, int element_bytes) {
    index = resize(index, 64);
    if (!traits.gpu) return CreateGEP(getIntNTy(8 * element_bytes), pointer, index);
    return CreatePtrAdd(pointer, element_bytes == 1 ? index : CreateNSWMul(index, integer_like(index, element_bytes)));
}

llvm::Constant *Builder::ramp(llvm::Type *element, int lanes, int64_t first, int64_t step) {
    llvm::SmallVector<llvm::Constant *, 64> values;
    for (int i = 0; i < lanes; i++) values.push_back(integer(element, first + i * step));
    return llvm::ConstantVector::get(values);
}

Value *Builder::widen(Value *value, int lanes) {
    const int own = lanes_of(value);
    if (own == lanes) return value;
    if (own == 0) return CreateVectorSplat(lanes, value);
    llvm::SmallVector<int, 64> order;
    for (int i = 0; i < lanes; i++) order.push_back(i / (lanes / own));
    return CreateShuffleVector(value, order);
}

Value *Builder::lane(Value *value, int index) {
    return lanes_of(value) ? CreateExtractElement(value, index) : value;
}

Value *Builder::slice(Value *vector, int first, int count) {
    const int own = lanes_of(vector);
    if (first == 0 && count == own) return vector;
    llvm::SmallVector<int, 64> order;
    for (int i = 0; i < count; i++) order.push_back(std::min(first + i, own));
    return shuffle_with_zeros(*this, vector, order);
}

Value *Builder::concatenate(llvm::ArrayRef<Value *> vectors) {
    if (vectors.size() == 1) return vectors[0];
    const size_t half = llvm::bit_ceil(vectors.size()) / 2;
    Value *low = concatenate(vectors.take_front(half));
    Value *high = concatenate(vectors.drop_front(half));
    const int width = std::max(lanes_of(low), lanes_of(high));
    auto pad = [&](Value *vector) {
        if (lanes_of(vector) == width) return vector;
        llvm::SmallVector<int, 64> order(width, llvm::PoisonMaskElem);
        std::iota(order.begin(), order.begin() + lanes_of(vector), 0);
        return CreateShuffleVector(vector, order);
    };
    llvm::SmallVector<int, 64> order(lanes_of(low) + lanes_of(high));
    std::iota(order.begin(), order.begin() + lanes_of(low), 0);
    std::iota(order.begin() + lanes_of(low), order.end(), width);
    low = pad(low);
    return CreateShuffleVector(low, pad(high), order);
}

Value *Builder::assemble(llvm::Type *element, llvm::ArrayRef<Pick> picks) {
    const int lanes = static_cast<int>(picks.size());
    if (llvm::all_of(picks, [&](Pick pick) { return pick.source == picks[0].source; }) && picks[0].source &&
        !lanes_of(picks[0].source)) {
        return widen(picks[0].source, lanes);
    }

    llvm::SmallVector<Value *> vectors;
    llvm::SmallDenseMap<Value *, int> starts;
    int total = 0;
    for (Pick pick : picks) {
        if (!pick.source || !lanes_of(pick.source) || !starts.try_emplace(pick.source, total).second) continue;
        vectors.push_back(pick.source);
        total += lanes_of(pick.source);
    }

    Value *result = llvm::Constant::getNullValue(vector_of(element, lanes));
    if (!vectors.empty()) {
        llvm::SmallVector<int, 64> order;
        for (Pick pick : picks) order.push_back(starts.contains(pick.source) ? starts[pick.source] + pick.lane : total);
        result = concatenate(vectors);
        if (lanes != total || !llvm::equal(order, llvm::seq(lanes))) result = shuffle_with_zeros(*this, result, order);
    }
    for (int i = 0; i < lanes; i++) {
        if (picks[i].source && !lanes_of(picks[i].source)) result = CreateInsertElement(result, picks[i].source, i);
    }
    return result;
}

Value *Builder::mask_bits(Value *mask) {
    const int lanes = static_cast<int>(llvm::bit_ceil(static_cast<unsigned>(std::max(lanes_of(mask), 8))));
    return CreateBitCast(slice(mask, 0, lanes), getIntNTy(lanes));
}

Value *Builder::any(Value *mask) {
    if (!traits.gpu && !llvm::isa<llvm::Constant>(mask)) return CreateIsNotNull(mask_bits(mask));
    Value *result = lane(mask, 0);
    for (int i = 1; i < lanes_of(mask); i++) result = CreateOr(result, lane(mask, i));
    return result;
}

Value *Builder::guarded(Value *condition, llvm::function_ref<Value *()> body) {
    llvm::BasicBlock *before = GetInsertBlock(), *inside = new_block("guarded"), *after = new_block("unguarded");
    CreateCondBr(condition, inside, after);
    SetInsertPoint(inside);
    Value *value = body();
    inside = GetInsertBlock();
    CreateBr(after);
    SetInsertPoint(after);
    if (!value) return nullptr;
    llvm::PHINode *result = CreatePHI(value->getType(), 2);
    result->addIncoming(value, inside);
    result->addIncoming(llvm::Constant::getNullValue(value->getType()), before);
    return result;
}

Value *Builder::usually(Value *condition, llvm::function_ref<Value *()> likely, llvm::function_ref<Value *()> rare) {
    llvm::BasicBlock *usual = new_block("usual"), *unusual = new_block("unusual"), *after = new_block("joined");
    CreateCondBr(condition, usual, unusual, llvm::MDBuilder(getContext()).createBranchWeights(32, 1));
    llvm::PHINode *result = nullptr;
    for (auto [start, body] : {std::pair(usual, likely), std::pair(unusual, rare)}) {
        SetInsertPoint(start);
        Value *value = body();
        if (!result) result = llvm::PHINode::Create(value->getType(), 2, "", after);
        result->addIncoming(value, CreateBr(after)->getParent());
    }
    SetInsertPoint(after);
    return result;
}

void Builder::for_each_set_bit(Value *bits, llvm::function_ref<void(Value *)> body) {
    bits = resize(bits, std::max(bits_of(bits), 32), false);
    llvm::BasicBlock *before = GetInsertBlock(), *loop = new_block("lanes"), *after = new_block("lanes.done");
    CreateCondBr(CreateIsNotNull(bits), loop, after);
    SetInsertPoint(loop);
    llvm::PHINode *left = CreatePHI(bits->getType(), 2);
    body(resize(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, getTrue()), 64, false));
    Value *rest = CreateAnd(left, CreateAdd(left, integer_like(left, -1)));
    left->addIncoming(bits, before);
    left->addIncoming(rest, GetInsertBlock());
    CreateCondBr(CreateIsNotNull(rest), loop, after);
    SetInsertPoint(after);
}

Value *Builder::call_shared(const std::string &name, llvm::Type *result, llvm::ArrayRef<Value *> arguments,
                            llvm::MemoryEffects effects,
                            llvm::function_ref<Value *(Builder &, llvm::ArrayRef<Value *>)> define) {
    std::string symbol = "heddle." + name + type_suffix(result);
    for (Value *argument : arguments) symbol += type_suffix(argument->getType());
    llvm::Function *function = module().getFunction(symbol);
    if (!function) {
        function = new_host_function(module(), signature(result, arguments), symbol);
        function->setMemoryEffects(effects);
        function->setWillReturn();
        Builder inner(getContext(), traits);
        inner.SetInsertPoint(llvm::BasicBlock::Create(getContext(), "entry", function));
        llvm::SmallVector<Value *> parameters;
        for (llvm::Argument &parameter : function->args()) {
            if (parameter.getType()->isPointerTy()) {
                parameter.addAttr(not_captured(getContext()));
            }
            parameters.push_back(&parameter);
        }
        Value *returned = define(inner, parameters);
        returned ? inner.CreateRet(returned) : inner.CreateRetVoid();
    }
    return CreateCall(function, arguments);
}

llvm::CallInst *Builder::call_external(llvm::StringRef name, llvm::Type *result, llvm::ArrayRef<Value *> arguments) {
    llvm::CallInst *call = CreateCall(module().getOrInsertFunction(name, signature(result, arguments)), arguments);
    call->setDoesNotThrow();
    return call;
}

} // namespace heddle::codegen
