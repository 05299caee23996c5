#include "codegen/control.h"

#include "codegen/memory.h"

#include <llvm/IR/MDBuilder.h>

namespace heddle::codegen {
namespace {

llvm::MDNode *branch_weights(Context &cx, Expect expect) {
    if (expect == Expect::Either) return nullptr;
    llvm::MDBuilder metadata(cx.b.getContext());
    return expect == Expect::Then ? metadata.createBranchWeights(32, 1) : metadata.createBranchWeights(1, 32);
}

/// Emits `body` as a scope from `start` to `after`, and returns its last block.
llvm::BasicBlock *emit_case(Context &cx, llvm::BasicBlock *start, Emit body, llvm::BasicBlock *after) {
    cx.open(Context::ScopeKind::Branch, start);
    body();
    flush_stores(cx);
    cx.b.CreateBr(after);
    return cx.close();
}

/// Jumps to the frame's innermost cleanup, writing those that nothing has needed so far.
void leave(Context &cx, Value *status) {
    Builder &b = cx.b;
    for (Frame::Cleanup &cleanup : llvm::reverse(cx.frame().cleanups)) {
        const bool is_written = cleanup.status != nullptr;
        if (!is_written) cleanup.status = llvm::PHINode::Create(b.getInt32Ty(), 2, "status", b.new_block("leave"));
        cleanup.status->addIncoming(status, b.GetInsertBlock());
        b.CreateBr(cleanup.status->getParent());
        if (is_written) return;
        b.SetInsertPoint(cleanup.status->getParent());
        status = cleanup.status;
        if (cleanup.routine) clean_up(cx, cleanup);
    }
    b.CreateRet(status);
}

} // namespace

void branch(Context &cx, Value *condition, Emit then_case, Emit else_case, Expect expect) {
    Builder &b = cx.b;
    flush_stores(cx);
    if (auto *known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
        then_case = known->isOne() ? then_case : else_case;
        else_case = nullptr;
        condition = nullptr;
        if (!then_case) return;
    }
    llvm::BasicBlock *then_block = b.new_block("then"), *after = b.new_block("after"), *else_block = after;
    llvm::BasicBlock *last = emit_case(cx, then_block, then_case, after);
    if (else_case) {
        else_block = b.new_block("else");
        last = emit_case(cx, else_block, else_case, after);
    }
    condition ? b.CreateCondBr(condition, then_block, else_block, branch_weights(cx, expect)) : b.CreateBr(then_block);
    after->moveAfter(last);
    b.SetInsertPoint(after);
}

Value *value_if(Context &cx, Value *condition, llvm::function_ref<Value *()> body) {
    Builder &b = cx.b;
    flush_stores(cx);
    llvm::BasicBlock *inside = b.new_block("then"), *after = b.new_block("after");
    Value *value = nullptr;
    llvm::BasicBlock *last = emit_case(cx, inside, [&] { value = body(); }, after), *before = b.GetInsertBlock();
    b.CreateCondBr(condition, inside, after);
    b.SetInsertPoint(after);
    llvm::PHINode *result = b.CreatePHI(value->getType(), 2);
    result->addIncoming(value, last);
    result->addIncoming(llvm::Constant::getNullValue(value->getType()), before);
    return result;
}

void clean_up(Context &cx, const Frame::Cleanup &cleanup) {
    Builder &b = cx.b;
    // Volatile, or each way out would carry every earlier buffer's address in a phi.
    Value *memory = cleanup.releasable ? b.CreateLoad(b.getPtrTy(), cleanup.memory, true) : cleanup.memory;
    b.call_external(cleanup.routine, b.getVoidTy(), {cx.frame().runtime_context, memory});
}

void leave_if(Context &cx, Value *condition, llvm::function_ref<Value *()> status) {
    Builder &b = cx.b;
    if (condition == b.getFalse()) return;
    llvm::BasicBlock *failed = b.new_block("failed"), *passed = b.new_block("passed");
    cx.open(Context::ScopeKind::Branch, failed);
    leave(cx, status());
    cx.close();
    b.CreateCondBr(condition, failed, passed, branch_weights(cx, Expect::Else));
    b.SetInsertPoint(passed);
}

Value *call_runtime(Context &cx, const char *routine, llvm::ArrayRef<Value *> arguments) {
    llvm::SmallVector<Value *> all{cx.frame().runtime_context};
    llvm::append_range(all, arguments);
    return cx.b.call_external(routine, cx.b.getInt32Ty(), all);
}

void call_runtime_or_leave(Context &cx, const char *routine, llvm::ArrayRef<Value *> arguments) {
    Value *status = call_runtime(cx, routine, arguments);
    leave_if(cx, cx.b.CreateIsNotNull(status), [&] { return status; });
}

llvm::AllocaInst *allocate_on_stack(Context &cx, uint64_t bytes, uint64_t alignment) {
    llvm::IRBuilder<> prologue(cx.frame().prologue, cx.frame().prologue->begin());
    llvm::AllocaInst *memory = prologue.CreateAlloca(llvm::ArrayType::get(prologue.getInt8Ty(), bytes));
    memory->setAlignment(llvm::Align(alignment));
    return memory;
}

Value *pass_in_memory(Context &cx, llvm::ArrayRef<Value *> values) {
    Builder &b = cx.b;
    llvm::AllocaInst *&scratch = cx.frame().scratch;
    if (!scratch) scratch = allocate_on_stack(cx, 8, 8);
    if (scratch->getAllocatedType()->getArrayNumElements() < 8 * values.size()) {
        scratch->setAllocatedType(llvm::ArrayType::get(b.getInt8Ty(), 8 * values.size()));
    }
    for (auto [slot, value] : llvm::enumerate(values)) {
        if (value) b.CreateStore(value, b.byte_offset(scratch, 8 * static_cast<int64_t>(slot)));
    }
    return scratch;
}

llvm::Constant *constant_data(Context &cx, llvm::Constant *contents) {
    return new llvm::GlobalVariable(*cx.host, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents,
                                    "heddle.data");
}

llvm::Constant *constant_text(Context &cx, llvm::StringRef text) {
    return constant_data(cx, llvm::ConstantDataArray::getString(cx.b.getContext(), text));
}

} // namespace heddle::codegen
