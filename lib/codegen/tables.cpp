#include "codegen/tables.h"

#include "codegen/values.h"
#include "codegen/vector_access.h"
#include "ir/arena.h"

#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::codegen {
namespace {

/// More would leave no registers for anything else.
constexpr int64_t most_pairs = 8;

/// Takes each lane from one of two registers, by the low bits of its number.
llvm::Intrinsic::ID pair_permute(const Traits &traits, int bytes) {
    if (!traits.avx512) return {};
    switch (bytes) {
    case 1: return traits.byte_permutes ? llvm::Intrinsic::x86_avx512_vpermi2var_qi_512 : llvm::Intrinsic::ID{};
    case 2: return llvm::Intrinsic::x86_avx512_vpermi2var_hi_512;
    case 4: return llvm::Intrinsic::x86_avx512_vpermi2var_d_512;
    default: return llvm::Intrinsic::x86_avx512_vpermi2var_q_512;
    }
}

/// `numbers` has as many lanes as a register.
Value *choose(Builder &b, llvm::ArrayRef<Value *> registers, Value *numbers) {
    const int bits = bits_of(registers[0]);
    if (registers.size() <= 2) {
        return call_intrinsic(b, pair_permute(b.traits, bits / 8),
                              {registers.front(), b.resize(numbers, bits), registers.back()});
    }
    const size_t half = llvm::bit_ceil(registers.size()) / 2;
    Value *is_later = b.CreateIsNotNull(b.CreateAnd(numbers, half * lanes_of(numbers)));
    Value *earlier = choose(b, registers.take_front(half), numbers);
    return b.CreateSelect(is_later, choose(b, registers.drop_front(half), numbers), earlier);
}

} // namespace

Value *look_up_in_registers(Context &cx, const ir::Buffer *buffer, Expr offset) {
    Builder &b = cx.b;
    const int bytes = buffer->type.bytes(), width = b.traits.vector_bytes / bytes, lanes = cx.shape.lanes;
    const int64_t first = std::max<int64_t>(offset->range.min, 0);
    const int64_t last = std::min(offset->range.max, cx.stack_sizes.lookup(buffer) - 1);
    if (pair_permute(b.traits, bytes) == llvm::Intrinsic::not_intrinsic || last < first) return nullptr;
    if ((last - first) / (2 * width) + 1 > std::min<int64_t>(most_pairs, std::min(lanes, width) / 2)) return nullptr;

    llvm::SmallVector<Value *, 16> registers;
    for (int64_t at = first; at <= last; at += width) {
        const int count = static_cast<int>(std::min<int64_t>(width, last - at + 1));
        Value *loaded = load_if(b, buffer, address_of(cx, buffer, cx.arena.index(at)), count);
        registers.push_back(b.slice(b.CreateBitCast(loaded, vector_of(b.getIntNTy(8 * bytes), count)), 0, width));
    }
    Value *numbers = b.resize(evaluate_index(cx, offset, 32, true), std::max(8 * bytes, 16));
    numbers = b.CreateSub(numbers, integer_like(numbers, first));
    llvm::SmallVector<Value *> parts;
    for (int lane = 0; lane < lanes; lane += width)
        parts.push_back(choose(b, registers, b.slice(numbers, lane, width)));
    return b.CreateBitCast(b.slice(b.concatenate(parts), 0, lanes), vector_of(b.memory_type(buffer->type), lanes));
}

} // namespace heddle::codegen
