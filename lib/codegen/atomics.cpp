#include "arith/build.h"
#include "codegen/control.h"
#include "codegen/memory.h"
#include "codegen/values.h"
#include "codegen/vector_access.h"
#include "ir/walk.h"

#include <llvm/ADT/DenseMap.h>

namespace heddle::codegen {
namespace {

using llvm::AtomicRMWInst;
constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;

/// The update of one lane: a scalar function of the old value and of symbols that stand for all the rest.
struct ScalarUpdate {
    const ir::Buffer *buffer;
    const ir::Symbol *old;
    Expr updated;
    std::vector<std::pair<const ir::Symbol *, Value *>> inputs; ///< With their values in every lane.
};

ScalarUpdate evaluate_inputs(Context &cx, const ir::AtomicUpdate &update) {
    ScalarUpdate result{update.buffer, update.old};
    llvm::DenseMap<Expr, Expr> replaced;
    auto replacement = [&](Expr e) {
        if (is_const(e)) return e;
        Expr &known = replaced[e];
        if (known) return known;
        const ir::Symbol *symbol = cx.arena.new_symbol("input", e.type(), e->range, e->congruence);
        result.inputs.emplace_back(symbol, evaluate(cx, e));
        return known = symbol->expr;
    };
    auto rebuild = [&](Expr e) {
        llvm::SmallVector<Expr, 3> operands;
        for (Expr operand : e->operands) operands.push_back(replacement(operand));
        replaced[e] = operands.empty() ? e : ir::rebuild(e, operands);
    };
    ir::post_order(update.updated, [&](Expr e) { return e->depends_on(update.old); }, rebuild);
    result.updated = replacement(update.updated);
    return result;
}

llvm::SyncScope::ID scope_of(const Builder &b, const ir::Buffer *buffer) {
    if (!b.traits.gpu) return llvm::SyncScope::System;
    return b.getContext().getOrInsertSyncScopeID(buffer->memory == ir::Memory::Shared ? "block" : "device");
}

Value *apply(Context &cx, const ScalarUpdate &update, Value *old) {
    const bool is_bool = update.buffer->type.is_bool();
    const ScopedBinding bound(cx, update.old, cx.here(is_bool ? cx.b.CreateIsNotNull(old) : old));
    Value *updated = evaluate(cx, update.updated);
    return is_bool ? cx.b.resize(updated, 8, false) : updated;
}

void compare_and_swap(Context &cx, const ScalarUpdate &update, Value *pointer) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = update.buffer;
    const int bits = 8 * buffer->type.bytes(), word_bits = b.traits.gpu ? std::max(bits, 32) : bits;
    Value *shift = nullptr;
    if (word_bits != bits) {
        Value *byte = b.CreateAnd(b.CreatePtrToInt(pointer, b.getInt64Ty()), 3);
        pointer = b.CreatePtrAdd(pointer, b.CreateNeg(byte));
        shift = b.CreateShl(b.resize(byte, 32), 3);
    }
    const llvm::Align alignment(word_bits / 8);
    llvm::LoadInst *first = b.CreateAlignedLoad(b.getIntNTy(word_bits), pointer, alignment);
    // A stale value only costs another try, so the scope does not matter here.
    first->setAtomic(relaxed);
    annotate(b, first, buffer);

    llvm::BasicBlock *loop = b.new_block("swap"), *attempt = b.new_block("swap.try"), *done = b.new_block("swap.done");
    cx.open(Context::ScopeKind::Loop, loop);
    llvm::PHINode *word = b.CreatePHI(first->getType(), 2);
    Value *old = shift ? b.resize(b.CreateLShr(word, shift), bits) : word;
    Value *updated =
        b.CreateBitCast(apply(cx, update, b.CreateBitCast(old, b.memory_type(buffer->type))), old->getType());
    // Frozen, as the emulator would report a branch on unwritten values, which an intermediate may legally hold.
    b.CreateCondBr(b.CreateFreeze(b.CreateICmpEQ(old, updated)), done, attempt);
    b.SetInsertPoint(attempt);
    if (shift) updated = b.CreateXor(word, b.CreateShl(b.resize(b.CreateXor(old, updated), 32, false), shift));
    Value *outcome = annotate(
        b, b.CreateAtomicCmpXchg(pointer, word, updated, alignment, relaxed, relaxed, scope_of(b, buffer)), buffer);
    word->addIncoming(b.CreateExtractValue(outcome, 0), attempt);
    b.CreateCondBr(b.CreateFreeze(b.CreateExtractValue(outcome, 1)), done, loop);
    cx.close();
    word->addIncoming(first, b.GetInsertBlock());
    b.CreateBr(loop);
    b.SetInsertPoint(done);
}

std::optional<AtomicRMWInst::BinOp> native_operation(const Builder &b, Expr updated) {
    const ir::Type type = updated.type();
    if (type.is_bool() || (b.traits.gpu && type.bits < 32)) return std::nullopt;
    if (type.is_float())
        return b.traits.gpu && updated.op() == Op::Add ? std::optional(AtomicRMWInst::FAdd) : std::nullopt;
    switch (updated.op()) {
    case Op::Add:
    case Op::Sub: return AtomicRMWInst::Add;
    case Op::And: return AtomicRMWInst::And;
    case Op::Or: return AtomicRMWInst::Or;
    case Op::Xor: return AtomicRMWInst::Xor;
    case Op::Min: return type.is_signed() ? AtomicRMWInst::Min : AtomicRMWInst::UMin;
    case Op::Max: return type.is_signed() ? AtomicRMWInst::Max : AtomicRMWInst::UMax;
    default: return std::nullopt;
    }
}

/// The x of `old op x`, or null.
Expr other_operand(const ScalarUpdate &update) {
    const Expr e = update.updated, old = update.old->expr;
    if (e->operands.size() != 2) return {};
    if (e[0] == old && !e[1]->depends_on(update.old)) return e[1];
    return e[1] == old && !e[0]->depends_on(update.old) && e.op() != Op::Sub ? e[0] : Expr();
}

void update_element(Context &cx, const ScalarUpdate &update, Value *pointer) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = update.buffer;
    const Address address{pointer, llvm::Align(buffer->type.bytes())};
    if (b.traits.gpu && buffer->memory == ir::Memory::Stack) {
        return store_if(b, buffer, address, apply(cx, update, load_if(b, buffer, address, 0)));
    }
    const Expr other = other_operand(update);
    const auto operation = other ? native_operation(b, update.updated) : std::nullopt;
    if (!operation) return compare_and_swap(cx, update, pointer);

    Value *operand = evaluate(cx, other);
    if (update.updated.op() == Op::Sub) operand = b.CreateNeg(operand);
    auto native = [&] {
        annotate(b, b.CreateAtomicRMW(*operation, pointer, operand, address.alignment, relaxed, scope_of(b, buffer)),
                 buffer);
    };
    const bool flushes = buffer->type == ir::float32_type && buffer->memory != ir::Memory::Shared;
    if (!flushes || (b.traits.fast_math && !update.updated->strict)) return native();
    // The instruction flushes denormals. Beside an addend this large they vanish anyway, and the sum cannot be one.
    Value *size = b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, operand);
    branch(cx, b.CreateFreeze(b.CreateFCmpUGE(size, llvm::ConstantFP::get(size->getType(), 0x1p-100))), native,
           [&] { compare_and_swap(cx, update, pointer); });
}

} // namespace

void emit_atomic_update(Context &cx, const ir::AtomicUpdate &update) {
    Builder &b = cx.b;
    const ScalarUpdate scalar = evaluate_inputs(cx, update);
    const Scattered addresses = cx.is_vector(update.offset)
                                    ? scattered_addresses(cx, update.buffer, update.offset)
                                    : Scattered{address_of(cx, update.buffer, update.offset).pointer, nullptr};
    Value *mask = cx.current_mask();
    const Shape shape = std::exchange(cx.shape, {});
    Value *outer_mask = std::exchange(cx.mask, nullptr);
    for (int lane = 0; lane < std::max(shape.lanes, 1); lane++) {
        branch(cx, mask ? b.lane(mask, lane) : b.getTrue(), [&] {
            for (auto [symbol, value] : scalar.inputs) cx.binding(symbol) = cx.here(b.lane(value, lane));
            Value *pointer = addresses.pointer;
            if (addresses.offsets) {
                pointer = b.element_offset(pointer, b.lane(addresses.offsets, lane), update.buffer->type.bytes());
            }
            update_element(cx, scalar, pointer);
        });
    }
    cx.shape = shape;
    cx.mask = outer_mask;
    cx.note_store(update.buffer);
}

} // namespace heddle::codegen
