#include "codegen/vector_access.h"

#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::codegen {
namespace {

using Parameters = llvm::ArrayRef<Value *>;

const llvm::MemoryEffects reads_memory = llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref);
const llvm::MemoryEffects writes_memory = llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Mod);

llvm::Align element_alignment(const ir::Buffer *buffer) {
    return llvm::Align(buffer->type.bytes());
}

bool has_masked_moves(const Builder &b, const ir::Buffer *buffer) {
    return b.traits.avx512 || (b.traits.avx2 && buffer->type.bytes() >= 4);
}

int padded_lanes(const Value *vector) {
    return static_cast<int>(llvm::bit_ceil(static_cast<unsigned>(lanes_of(vector))));
}

/// A copy of `vector` whose lanes can be addressed.
Value *spill(Builder &b, Value *vector) {
    llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->getEntryBlock();
    Value *array = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(vector->getType());
    b.CreateStore(vector, array);
    return array;
}

void copy_element(Builder &b, llvm::Type *element, Value *to, Value *to_index, Value *from, Value *from_index) {
    Value *value = b.CreateLoad(element, b.CreateGEP(element, from, from_index));
    b.CreateStore(value, b.CreateGEP(element, to, to_index));
}

/// Ends the routine with what `body` gives, if `condition` holds.
void return_if(Builder &b, Value *condition, llvm::function_ref<Value *()> body) {
    llvm::BasicBlock *early = b.new_block("whole"), *rest = b.new_block("partial");
    b.CreateCondBr(condition, early, rest);
    b.SetInsertPoint(early);
    Value *result = body();
    result ? b.CreateRet(result) : b.CreateRetVoid();
    b.SetInsertPoint(rest);
}

Value *is_full(Builder &b, Value *bits, int lanes) {
    return b.CreateICmpEQ(bits, b.getInt(llvm::APInt::getLowBitsSet(bits_of(bits), lanes)));
}

/// AVX2 masks only whole 32-bit words. So it loads those whose lanes are all on, and the few lanes left go one by one.
Value *load_by_words(Builder &b, const ir::Buffer *buffer, Value *pointer, Value *bits, int lanes) {
    llvm::Type *element = b.getIntNTy(8 * buffer->type.bytes()), *type = vector_of(element, lanes);
    llvm::Type *words = vector_of(b.getInt32Ty(), lanes * buffer->type.bytes() / 4);
    Value *mask = b.CreateBitCast(b.resize(bits, lanes), vector_of(b.getInt1Ty(), lanes));
    Value *whole =
        b.CreateICmpEQ(b.CreateBitCast(b.CreateSExt(mask, type), words), llvm::Constant::getAllOnesValue(words));
    Value *loaded = b.CreateMaskedLoad(words, pointer, llvm::Align(1), whole, llvm::Constant::getNullValue(words));
    Value *result = spill(b, b.CreateBitCast(loaded, type));
    Value *missed = b.CreateIsNull(b.CreateBitCast(b.CreateSExt(whole, words), type));
    b.for_each_set_bit(b.CreateAnd(bits, b.mask_bits(missed)), [&](Value *lane) {
        Value *value = b.widen(b.CreateLoad(element, b.CreateGEP(element, pointer, lane)), lanes);
        Value *number = b.widen(b.resize(lane, 8 * buffer->type.bytes()), lanes);
        Value *here = b.CreateICmpEQ(b.ramp(element, lanes, 0, 1), number);
        b.CreateStore(b.CreateSelect(here, value, b.CreateLoad(type, result)), result);
    });
    return b.CreateLoad(vector_of(b.memory_type(buffer->type), lanes), result);
}

/// The offset of the lane whose number is given.
auto lane_offsets(Builder &b, Value *offsets) {
    return [&b, element = offsets->getType()->getScalarType(), array = spill(b, offsets)](Value *lane) {
        return b.CreateLoad(element, b.CreateGEP(element, array, lane));
    };
}

Address lane_address(Builder &b, const ir::Buffer *buffer, Scattered addresses, int lane) {
    return {b.element_offset(addresses.pointer, b.lane(addresses.offsets, lane), buffer->type.bytes()),
            element_alignment(buffer)};
}

Value *lane_pointers(Builder &b, const ir::Buffer *buffer, Scattered addresses, int lanes) {
    return b.CreateGEP(b.memory_type(buffer->type), addresses.pointer, b.slice(addresses.offsets, 0, lanes));
}

/// The instruction that permutes a whole register of such elements by a vector of lane numbers.
llvm::Intrinsic::ID register_permute(const Traits &traits, int bytes) {
    if (!traits.avx512) return traits.avx2 && bytes == 4 ? llvm::Intrinsic::x86_avx2_permd : llvm::Intrinsic::ID{};
    switch (bytes) {
    case 1: return traits.byte_permutes ? llvm::Intrinsic::x86_avx512_permvar_qi_512 : llvm::Intrinsic::ID{};
    case 2: return llvm::Intrinsic::x86_avx512_permvar_hi_512;
    case 4: return llvm::Intrinsic::x86_avx512_permvar_si_512;
    default: return llvm::Intrinsic::x86_avx512_permvar_di_512;
    }
}

Value *clamp_to_span(Builder &b, Value *offset, Value *span) {
    return b.minimum(b.maximum(offset, integer_like(offset, 0)), span);
}

/// Lane i gets first[clamp(skew + step * i, 0, span)], where the span is less than one register.
Value *load_and_permute(Builder &b, const ir::Buffer *buffer, Value *first, Value *skew, Value *span, int step,
                        int lanes) {
    const int bytes = buffer->type.bytes(), width = b.traits.vector_bytes / bytes;
    llvm::Type *number = b.getIntNTy(8 * bytes);
    // Unless the span is 0, when any skew will do, both are less than the register's lanes.
    Value *last = b.widen(b.resize(span, 8 * bytes), width);
    Value *start = b.widen(b.resize(skew, 8 * bytes), width);
    Value *order = clamp_to_span(b, b.CreateAdd(start, b.slice(b.ramp(number, lanes, 0, step), 0, width)), last);
    Value *mask = b.CreateICmpSLE(b.ramp(number, width, 0, 1), last);
    Value *window = annotate(b, b.CreateMaskedLoad(order->getType(), first, element_alignment(buffer), mask), buffer);
    Value *permuted = call_intrinsic(b, register_permute(b.traits, bytes), {window, order});
    return b.CreateBitCast(b.slice(permuted, 0, lanes), vector_of(b.memory_type(buffer->type), lanes));
}

Value *clamped_load_in_registers(Builder &b, const ir::Buffer *buffer, Value *first, Value *skew, Value *span, int step,
                                 int lanes) {
    const int bytes = buffer->type.bytes();
    const auto per_register = static_cast<int>(llvm::bit_floor((b.traits.vector_bytes / bytes - 1U) / step + 1));
    if (lanes <= per_register) return load_and_permute(b, buffer, first, skew, span, step, lanes);
    llvm::SmallVector<Value *> parts;
    for (int lane = 0; lane < lanes; lane += per_register) {
        const int count = std::min(per_register, lanes - lane);
        Value *start = b.CreateAdd(skew, b.getInt32(step * lane));
        Value *low = clamp_to_span(b, start, span);
        Value *high = clamp_to_span(b, b.CreateAdd(start, b.getInt32(step * (count - 1))), span);
        Value *own_first = b.element_offset(first, low, bytes), *own_skew = b.CreateSub(start, low);
        parts.push_back(load_and_permute(b, buffer, own_first, own_skew, b.CreateSub(high, low), step, count));
    }
    return b.concatenate(parts);
}

} // namespace

static Value *await_word(Builder &b, const ir::Buffer *buffer, Address address) {
    llvm::BasicBlock *poll = b.new_block("poll"), *done = b.new_block("poll.done");
    b.CreateBr(poll);
    b.SetInsertPoint(poll);
    llvm::LoadInst *word = b.CreateAlignedLoad(b.getInt64Ty(), address.pointer, llvm::Align(8));
    word->setAtomic(llvm::AtomicOrdering::Monotonic, b.getContext().getOrInsertSyncScopeID("device"));
    b.CreateCondBr(b.CreateIsNull(annotate(b, word, buffer)), poll, done);
    b.SetInsertPoint(done);
    return word;
}

Value *load_if(Builder &b, const ir::Buffer *buffer, Address address, int lanes, Value *condition) {
    auto load = [&] {
        if (buffer->is_mailbox) return await_word(b, buffer, address);
        llvm::Type *type = vector_of(b.memory_type(buffer->type), lanes);
        return annotate(b, b.CreateAlignedLoad(type, address.pointer, address.alignment), buffer);
    };
    return condition ? b.guarded(condition, load) : load();
}

void store_if(Builder &b, const ir::Buffer *buffer, Address address, Value *value, Value *condition) {
    auto store = [&]() -> Value * {
        annotate(b, b.CreateAlignedStore(value, address.pointer, address.alignment), buffer);
        return nullptr;
    };
    condition ? b.guarded(condition, store) : store();
}

Value *masked_load(Builder &b, const ir::Buffer *buffer, Value *pointer, Value *mask) {
    const int lanes = lanes_of(mask);
    llvm::Type *element = b.memory_type(buffer->type), *type = vector_of(element, lanes);
    if (has_masked_moves(b, buffer)) {
        mask = b.slice(mask, 0, padded_lanes(mask));
        type = shaped_like(mask, element);
        Value *zero = llvm::Constant::getNullValue(type);
        Value *loaded = b.CreateMaskedLoad(type, pointer, element_alignment(buffer), mask, zero);
        return b.slice(annotate(b, loaded, buffer), 0, lanes);
    }
    const int bytes = lanes * buffer->type.bytes();
    auto define = [&](Builder &in, Parameters given) -> Value * {
        return_if(in, is_full(in, given[1], lanes),
                  [&] { return in.CreateAlignedLoad(type, given[0], element_alignment(buffer)); });
        if (in.traits.avx2 && (bytes == 16 || bytes == 32 || bytes == 64))
            return load_by_words(in, buffer, given[0], given[1], lanes);
        Value *result = spill(in, llvm::Constant::getNullValue(type));
        in.for_each_set_bit(given[1], [&](Value *lane) { copy_element(in, element, result, lane, given[0], lane); });
        return in.CreateLoad(type, result);
    };
    return annotate(b, b.call_shared("masked_load", type, {pointer, b.mask_bits(mask)}, reads_memory, define), buffer);
}

void masked_store(Builder &b, const ir::Buffer *buffer, Value *pointer, Value *value, Value *mask) {
    if (has_masked_moves(b, buffer)) {
        mask = b.slice(mask, 0, padded_lanes(mask));
        value = b.slice(value, 0, lanes_of(mask));
        annotate(b, b.CreateMaskedStore(value, pointer, element_alignment(buffer), mask), buffer);
        return;
    }
    auto define = [&](Builder &in, Parameters given) -> Value * {
        return_if(in, is_full(in, given[2], lanes_of(value)), [&]() -> Value * {
            in.CreateAlignedStore(given[1], given[0], element_alignment(buffer));
            return nullptr;
        });
        Value *values = spill(in, given[1]);
        llvm::Type *element = in.memory_type(buffer->type);
        in.for_each_set_bit(given[2], [&](Value *lane) { copy_element(in, element, given[0], lane, values, lane); });
        return nullptr;
    };
    annotate(b,
             b.call_shared("masked_store", b.getVoidTy(), {pointer, value, b.mask_bits(mask)}, writes_memory, define),
             buffer);
}

Value *gather(Builder &b, const ir::Buffer *buffer, Scattered from, Value *mask) {
    const int lanes = lanes_of(from.offsets);
    llvm::Type *element = b.memory_type(buffer->type), *type = vector_of(element, lanes);
    if (b.traits.avx2 && buffer->type.bytes() >= 4 && lanes > 4 && (mask || b.traits.quick_gathers)) {
        const int padded = padded_lanes(from.offsets);
        mask = b.slice(mask ? mask : b.widen(b.getTrue(), lanes), 0, padded);
        type = vector_of(element, padded);
        Value *loaded = b.CreateMaskedGather(type, lane_pointers(b, buffer, from, padded), element_alignment(buffer),
                                             mask, llvm::Constant::getNullValue(type));
        return b.slice(annotate(b, loaded, buffer), 0, lanes);
    }
    if (!mask || b.traits.gpu) {
        llvm::SmallVector<Pick, 16> loaded;
        for (int i = 0; i < lanes; i++) {
            const Address address = lane_address(b, buffer, from, i);
            loaded.push_back({load_if(b, buffer, address, 0, mask ? b.lane(mask, i) : nullptr)});
        }
        return b.assemble(element, loaded);
    }
    auto define = [&](Builder &in, Parameters given) {
        Value *result = spill(in, llvm::Constant::getNullValue(type));
        auto offset = lane_offsets(in, given[1]);
        in.for_each_set_bit(given[2],
                            [&](Value *lane) { copy_element(in, element, result, lane, given[0], offset(lane)); });
        return in.CreateLoad(type, result);
    };
    return annotate(
        b, b.call_shared("gather", type, {from.pointer, from.offsets, b.mask_bits(mask)}, reads_memory, define),
        buffer);
}

void scatter(Builder &b, const ir::Buffer *buffer, Scattered to, Value *value, Value *mask) {
    if (!mask || b.traits.gpu) {
        for (int i = 0; i < lanes_of(value); i++) {
            const Address address = lane_address(b, buffer, to, i);
            Value *element = b.lane(value, i);
            store_if(b, buffer, address, element, mask ? b.lane(mask, i) : nullptr);
        }
        return;
    }
    auto define = [&](Builder &in, Parameters given) -> Value * {
        Value *values = spill(in, given[2]);
        auto offset = lane_offsets(in, given[1]);
        llvm::Type *element = in.memory_type(buffer->type);
        in.for_each_set_bit(given[3],
                            [&](Value *lane) { copy_element(in, element, given[0], offset(lane), values, lane); });
        return nullptr;
    };
    const std::array arguments{to.pointer, to.offsets, value, b.mask_bits(mask)};
    annotate(b, b.call_shared("scatter", b.getVoidTy(), arguments, writes_memory, define), buffer);
}

Value *clamped_load(Builder &b, const ir::Buffer *buffer, Value *start, Value *low, Value *high, int step, int lanes) {
    const int bytes = buffer->type.bytes();
    auto define = [&](Builder &in, Parameters given) {
        auto clamped = [&](int lane) { return in.minimum(in.maximum(given[1], in.getInt64(step * lane)), given[2]); };
        Value *lowest = clamped(0), *first = in.element_offset(given[0], lowest, bytes);
        Value *span = in.resize(in.CreateSub(clamped(lanes - 1), lowest), 32),
              *skew = in.resize(in.CreateNeg(lowest), 32);
        Value *result = nullptr;
        if (register_permute(in.traits, bytes) != llvm::Intrinsic::not_intrinsic) {
            result = clamped_load_in_registers(in, buffer, first, skew, span, step, lanes);
        } else {
            Value *offsets = in.CreateAdd(in.widen(skew, lanes), in.ramp(in.getInt32Ty(), lanes, 0, step));
            result = gather(in, buffer, {first, clamp_to_span(in, offsets, in.widen(span, lanes))}, nullptr);
        }
        // One routine serves every buffer, so its own accesses must not claim to be to this one.
        for (llvm::Instruction &access : *in.GetInsertBlock()) access.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
        return result;
    };
    llvm::Type *type = vector_of(b.memory_type(buffer->type), lanes);
    const std::string name = "clamped_load" + std::to_string(step);
    return annotate(b, b.call_shared(name, type, {start, low, high}, reads_memory, define), buffer);
}

} // namespace heddle::codegen
