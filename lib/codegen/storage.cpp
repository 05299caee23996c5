// The statements that give a buffer its address.
#include "arith/build.h"
#include "codegen/addresses.h"
#include "codegen/control.h"
#include "codegen/device_module.h"
#include "codegen/memory.h"
#include "codegen/statements.h"
#include "codegen/values.h"
#include "support/diagnostics.h"

#include <llvm/IR/InlineAsm.h>

namespace heddle::codegen {
namespace {

using Table = llvm::DenseMap<const ir::Buffer *, Binding>;

void emit_with(Context &cx, Table &table, const ir::Buffer *buffer, Value *pointer, const ir::Stmt &body) {
    const Binding outer = std::exchange(table[buffer], cx.here(pointer));
    cx.note_store(buffer);
    emit_statement(cx, body);
    flush_stores(cx);
    table[buffer] = outer;
}

/// Unrolling and partitioning copy an allocation, and only with effort does LLVM give the copies one place. Small
/// buffers are the last to lose their own, since they may become registers.
bool gets_own_alloca(Context &cx, uint64_t bytes) {
    constexpr uint64_t small_bytes = 4 << 10, total_for_large = 256 << 10, total_for_small = 768 << 10;
    uint64_t &total = cx.frame().own_stack_bytes;
    if (!cx.b.traits.gpu && total + bytes > (bytes > small_bytes ? total_for_large : total_for_small)) return false;
    total += bytes;
    return true;
}

/// Lends `bytes` of the frame's pool to what `use` emits.
void with_pooled_stack(Context &cx, uint64_t bytes, llvm::function_ref<void(Value *)> use) {
    constexpr uint64_t alignment = 64;
    Builder &b = cx.b;
    if (!cx.frame().pool) cx.frame().pool = allocate_on_stack(cx, 0, alignment);
    llvm::AllocaInst *pool = cx.frame().pool;
    const uint64_t start = cx.frame().pool_bytes_in_use, end = start + llvm::alignTo(bytes, alignment);
    if (pool->getAllocatedType()->getArrayNumElements() < end)
        pool->setAllocatedType(llvm::ArrayType::get(b.getInt8Ty(), end));
    // LLVM is told that buffers do not alias, so nothing else keeps one borrower's accesses from passing the next's.
    auto fence = [&] {
        auto *type = llvm::FunctionType::get(b.getVoidTy(), pool->getType(), false);
        b.CreateCall(llvm::InlineAsm::get(type, "", "r,~{memory}", true), pool)->setDoesNotThrow();
    };
    fence();
    cx.frame().pool_bytes_in_use = end;
    use(b.byte_offset(pool, static_cast<int64_t>(start)));
    cx.frame().pool_bytes_in_use = start;
    fence();
}

void allocate_stack(Context &cx, const ir::Allocate &allocate) {
    const ir::Buffer *buffer = allocate.buffer;
    uint64_t count = 1;
    for (Expr extent : allocate.extents) {
        invariant(is_const(extent), "a stack allocation has a constant size");
        count = llvm::SaturatingMultiply<uint64_t>(count, extent->value);
    }
    invariant(count <= INT32_MAX, "a stack allocation is small");
    const uint64_t bytes = std::max<uint64_t>(count, 1) * buffer->type.bytes();
    cx.stack_sizes[buffer] = static_cast<int64_t>(count);
    auto emit_body = [&](Value *start) { emit_with(cx, cx.bases, buffer, start, allocate.body); };
    if (!gets_own_alloca(cx, bytes)) return with_pooled_stack(cx, bytes, emit_body);
    const uint64_t natural = std::min<uint64_t>(llvm::bit_floor(bytes), cx.b.traits.vector_bytes);
    llvm::AllocaInst *memory =
        allocate_on_stack(cx, bytes, std::max<uint64_t>(natural, std::min(buffer->alignment, 64)));
    // With its element type, LLVM splits it into registers of that type.
    memory->setAllocatedType(llvm::ArrayType::get(cx.b.memory_type(buffer->type), bytes / buffer->type.bytes()));
    annotate(cx.b, memory, buffer);
    cx.b.CreateLifetimeStart(memory);
    emit_body(memory);
    cx.b.CreateLifetimeEnd(memory);
}

void allocate_shared(Context &cx, const ir::Allocate &allocate) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = allocate.buffer;
    invariant(b.traits.gpu && buffer->shared_offset, "shared memory is in a kernel, at a planned offset");
    llvm::GlobalVariable *all = cx.device->getGlobalVariable(shared_memory_name);
    if (!all) {
        all = new llvm::GlobalVariable(*cx.device, llvm::ArrayType::get(b.getInt8Ty(), 0), false,
                                       llvm::GlobalValue::ExternalLinkage, nullptr, shared_memory_name, nullptr,
                                       llvm::GlobalValue::NotThreadLocal, shared_address_space);
    }
    all->setAlignment(std::max(all->getAlign().valueOrOne(), llvm::Align(std::max(buffer->alignment, 16))));
    // As an instruction even when constant, so that each buffer's accesses have a root of their own.
    Value *offset = b.resize(evaluate_index(cx, buffer->shared_offset, 32), 64);
    Value *start = b.Insert(llvm::GetElementPtrInst::Create(b.getInt8Ty(), all, offset));
    Value *bytes = b.getInt32(buffer->type.bytes());
    for (Expr extent : allocate.extents) bytes = b.CreateMul(bytes, evaluate_index(cx, extent, 32));
    annotate(b, b.call_external(shared_lifetime_name, b.getVoidTy(), {start, bytes}), buffer);
    emit_with(cx, cx.bases, buffer, start, allocate.body);
}

Expr fits_in(const ir::Allocate &allocate, int64_t limit) {
    Expr bytes = allocate.extents[0].arena().index(allocate.buffer->type.bytes());
    for (Expr extent : allocate.extents) bytes = ir::min(bytes * ir::min(extent, limit + 1), limit + 1);
    return ir::le(bytes, limit);
}

void allocate_by_runtime(Context &cx, const ir::Allocate &allocate, const char *allocator, const char *deallocator,
                         Table &table) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = allocate.buffer;
    invariant(!b.traits.gpu, "a kernel allocates only private and shared memory");
    llvm::SmallVector<Value *> slots{nullptr};
    for (Expr extent : allocate.extents) slots.push_back(evaluate(cx, extent));
    Value *result = pass_in_memory(cx, slots);
    auto from_runtime = [&]() -> Value * {
        call_runtime_or_leave(cx, allocator,
                              {constant_text(cx, buffer->name), b.getInt32(buffer->type.bytes()),
                               b.byte_offset(result, 8), b.getInt32(allocate.extents.size()), result});
        return b.CreateLoad(b.getPtrTy(), result, buffer->name);
    };
    Value *fits_stack = buffer->stack_bytes ? evaluate(cx, fits_in(allocate, buffer->stack_bytes)) : nullptr;
    Value *memory = fits_stack
                        ? b.usually(
                              fits_stack, [&] { return llvm::ConstantPointerNull::get(b.getPtrTy()); }, from_runtime)
                        : from_runtime();
    Frame::Cleanup cleanup{deallocator, memory};
    if (allocate.is_released) {
        cleanup = {deallocator, allocate_on_stack(cx, 8, 8), buffer};
        b.CreateStore(memory, cleanup.memory, true);
    }
    cx.frame().cleanups.push_back(cleanup);
    auto emit_body = [&](Value *on_stack) {
        emit_with(cx, table, buffer, on_stack ? b.CreateSelect(fits_stack, on_stack, memory) : memory, allocate.body);
    };
    if (!fits_stack)
        emit_body(nullptr);
    else if (gets_own_alloca(cx, buffer->stack_bytes))
        emit_body(allocate_on_stack(cx, buffer->stack_bytes, buffer->alignment));
    else
        with_pooled_stack(cx, buffer->stack_bytes, emit_body);
    cx.frame().cleanups.pop_back();
    if (!allocate.is_released) clean_up(cx, cleanup);
}

} // namespace

void emit_release(Context &cx, const ir::Release &release) {
    flush_stores(cx);
    const auto cleanup = std::ranges::find(cx.frame().cleanups, release.buffer, &Frame::Cleanup::releasable);
    invariant(cleanup != cx.frame().cleanups.end(), "a buffer is released by the function that allocated it");
    clean_up(cx, *cleanup);
    cx.b.CreateStore(llvm::ConstantPointerNull::get(cx.b.getPtrTy()), cleanup->memory, true);
}

void emit_allocate(Context &cx, const ir::Allocate &allocate) {
    flush_stores(cx);
    switch (allocate.buffer->memory) {
    case ir::Memory::Stack: return allocate_stack(cx, allocate);
    case ir::Memory::Shared: return allocate_shared(cx, allocate);
    case ir::Memory::Heap:
        return allocate_by_runtime(cx, allocate, "heddle_rt_allocate_heap", "heddle_rt_free_heap", cx.bases);
    case ir::Memory::Device:
        return allocate_by_runtime(cx, allocate, "heddle_rt_allocate_device", "heddle_rt_free_device", cx.bases);
    case ir::Memory::Mirrored:
        return allocate_by_runtime(cx, allocate, "heddle_rt_allocate_mirrored", "heddle_rt_free_mirrored", cx.handles);
    case ir::Memory::Argument: internal_error("an argument is allocated");
    }
}

void emit_acquire(Context &cx, const ir::Acquire &acquire) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = acquire.buffer;
    invariant(!b.traits.gpu, "a buffer is acquired on the host");
    flush_stores(cx);
    Value *result = pass_in_memory(cx, {nullptr});
    call_runtime_or_leave(cx, "heddle_rt_acquire",
                          {constant_text(cx, buffer->name), cx.reach(cx.handles.lookup(buffer)),
                           b.getInt32(static_cast<int>(acquire.side)), b.getInt32(acquire.writes), result});
    emit_with(cx, cx.bases, buffer, b.CreateLoad(b.getPtrTy(), result, buffer->name), acquire.body);
    // An outer Acquire's address is back in force, and what was derived from the inner one must not outlive it.
    if (Binding &outer = cx.bases[buffer]; outer.value) outer.time = cx.here(outer.value).time;
}

} // namespace heddle::codegen
