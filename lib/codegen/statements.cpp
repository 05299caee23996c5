#include "codegen/statements.h"

#include "arith/build.h"
#include "codegen/bulk_copies.h"
#include "codegen/control.h"
#include "codegen/matrix_units.h"
#include "codegen/memory.h"
#include "codegen/profile.h"
#include "codegen/values.h"
#include "support/diagnostics.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace heddle::codegen {
namespace {

void emit_serial_loop(Context &cx, const ir::For &loop) {
    Builder &b = cx.b;
    // Once the loop is known to run, its first value is the counter's, and its end is one past one.
    const ir::Range counts = ir::intersect(loop.counter->expr->range, {loop.begin->range.min, loop.end->range.max});
    const int bits = b.traits.gpu && counts.fits(ir::int32_type) ? 32 : 64;
    const bool never_wraps = bits == 64 || fits_32_bits(loop.end) || counts.max < INT32_MAX;
    Value *begin = nullptr, *end = nullptr;
    auto iterate = [&](const ir::Stmt &iteration) {
        llvm::BasicBlock *body = b.new_block("loop");
        cx.open(Context::ScopeKind::Loop, body);
        llvm::PHINode *counter = b.CreatePHI(begin->getType(), 2, loop.counter->name);
        const ScopedBinding bound(cx, loop.counter, cx.here(counter));
        emit_statement(cx, iteration);
        flush_stores(cx);
        Value *next = b.CreateAdd(counter, integer_like(counter, 1), "", false, never_wraps);
        llvm::BasicBlock *after = b.new_block("loop.done");
        b.CreateCondBr(b.CreateICmpNE(next, end), body, after);
        counter->addIncoming(next, cx.close());
        counter->addIncoming(begin, b.GetInsertBlock());
        b.CreateBr(body);
        b.SetInsertPoint(after);
    };
    branch(cx, evaluate(cx, ir::lt(loop.begin, loop.end)), [&] {
        begin = evaluate_index(cx, loop.begin, bits);
        end = evaluate_index(cx, loop.end, bits);
        iterate_with_meters(cx, loop, iterate);
    });
}

/// Another thread may not see non-temporal stores until this one has passed a fence.
void fence_streamed_stores(Context &cx) {
    if (cx.b.streamed_stores.empty()) return;
    flush_stores(cx);
    cx.b.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
}

/// A heddle_task that runs `body` with `index` bound to its argument. `frame` gets what it captures.
llvm::Function *emit_task(Context &cx, Frame &frame, const char *name, const ir::Symbol *index, const ir::Stmt &body) {
    Builder &b = cx.b;
    invariant(!b.traits.gpu, "a task is on the host");
    // Only scalars are captured, so a vector's mask goes by its address.
    Value *const outer_mask = cx.mask;
    Binding saved_mask;
    if (outer_mask) {
        saved_mask = cx.here(allocate_on_stack(cx, lanes_of(outer_mask), 1));
        b.CreateAlignedStore(b.resize(outer_mask, 8, false), saved_mask.value, llvm::Align(1));
    }
    auto *type = llvm::FunctionType::get(b.getInt32Ty(), {b.getPtrTy(), b.getInt64Ty(), b.getPtrTy()}, false);
    llvm::Function *task = new_host_function(*cx.host, type, name);
    frame.runtime_context = task->getArg(0);
    frame.closure = task->getArg(2);
    cx.open_frame(frame, task, b.traits);
    if (outer_mask) {
        llvm::Type *bytes = shaped_like(outer_mask, b.getInt8Ty());
        cx.mask = b.CreateIsNotNull(b.CreateAlignedLoad(bytes, cx.reach(saved_mask), llvm::Align(1)));
    }
    const ScopedBinding bound(cx, index, cx.here(task->getArg(1)));
    with_profile_slot(cx, false, [&] {
        emit_statement(cx, body);
        flush_stores(cx);
        fence_streamed_stores(cx);
    });
    b.CreateRet(b.getInt32(0));
    cx.close_frame();
    cx.mask = outer_mask;
    return task;
}

void emit_parallel_loop(Context &cx, const ir::For &loop) {
    Value *begin = evaluate(cx, loop.begin), *end = evaluate(cx, loop.end);
    Frame frame;
    llvm::Function *task = emit_task(cx, frame, "heddle.task", loop.counter, loop.body);
    Value *closure = pass_in_memory(cx, llvm::to_vector(llvm::make_first_range(frame.captures)));
    while_waiting(cx, false, [&] { call_runtime_or_leave(cx, "heddle_rt_parallel_for", {task, begin, end, closure}); });
}

void emit_vector_loop(Context &cx, const ir::For &loop) {
    invariant(is_const(loop.begin, 0) && is_const(loop.end), "a vectorized loop has constant bounds");
    const int64_t extent = loop.end->value;
    if (extent <= 0) return;
    if (extent == 1) {
        const ScopedBinding bound(cx, loop.counter, cx.here(cx.b.getInt64(0)));
        emit_statement(cx, loop.body);
        return flush_stores(cx);
    }
    const Shape outer = cx.shape;
    cx.enter_vector_loop(loop.counter, static_cast<int>(extent));
    const ScopedBinding bound(cx, loop.counter, {.scope = 0, .is_vector = true});
    emit_statement(cx, loop.body);
    cx.shape = outer;
}

void emit(Context &cx, const ir::For &loop) {
    if (loop.kind == ir::LoopKind::Vectorized) return emit_vector_loop(cx, loop);
    flush_stores(cx);
    if (loop.kind == ir::LoopKind::Parallel) return emit_parallel_loop(cx, loop);
    invariant(loop.kind == ir::LoopKind::Serial, "unrolled and GPU loops are gone before code generation");
    emit_serial_loop(cx, loop);
}

/// Skipping the body when no lane is set is what lets the scalar accesses in it go unmasked.
void emit_masked(Context &cx, Value *mask, const ir::Stmt &body) {
    if (!body) return;
    branch(cx, cx.b.any(mask), [&] {
        auto *fixed = llvm::dyn_cast<llvm::Constant>(mask);
        Value *outer = std::exchange(cx.mask, fixed && fixed->isAllOnesValue() ? nullptr : mask);
        emit_statement(cx, body);
        cx.mask = outer;
    });
}

void emit(Context &cx, const ir::If &choice) {
    Builder &b = cx.b;
    Value *condition = evaluate(cx, choice.condition);
    if (lanes_of(condition)) {
        Value *outer = cx.current_mask();
        auto within = [&](Value *mask) { return outer ? b.CreateAnd(outer, mask) : mask; };
        emit_masked(cx, within(condition), choice.then_case);
        if (choice.else_case) emit_masked(cx, within(b.CreateNot(condition)), choice.else_case);
        return;
    }
    auto then_case = [&] { emit_statement(cx, choice.then_case); };
    auto else_case = [&] { emit_statement(cx, choice.else_case); };
    branch(cx, condition, then_case, choice.else_case ? Emit(else_case) : nullptr,
           choice.condition.op() == Op::Likely ? Expect::Then : Expect::Either);
}

void emit(Context &cx, const ir::Let &let) {
    const bool is_index = let.value.type().is_index();
    Binding binding =
        cx.here(is_index ? evaluate_index(cx, let.value, exact_bits(cx, let.value)) : evaluate(cx, let.value));
    if (is_index && binding.is_vector && !let.value->varies_in_time) binding.definition = let.value;
    const ScopedBinding bound(cx, let.symbol, binding);
    emit_statement(cx, let.body);
    auto uses_symbol = [&](const PendingStores &stores) { return stores.base->depends_on(let.symbol); };
    if (llvm::any_of(cx.pending, uses_symbol)) flush_stores(cx);
}

void emit(Context &cx, const ir::Assert &assertion) {
    Builder &b = cx.b;
    invariant(!b.traits.gpu, "an assertion is on the host");
    flush_stores(cx);
    const bool has_lanes = cx.shape.lanes != 0;
    Value *failed = b.CreateNot(evaluate_lanes(cx, assertion.condition));
    if (cx.mask) failed = b.CreateAnd(failed, cx.current_mask());
    leave_if(cx, has_lanes ? b.any(failed) : failed, [&] {
        Value *lane =
            has_lanes ? b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, b.mask_bits(failed), b.getTrue()) : nullptr;
        llvm::SmallVector<Value *> values;
        for (Expr e : assertion.values) {
            Value *value = evaluate(cx, e);
            values.push_back(lanes_of(value) ? b.CreateExtractElement(value, lane) : value);
        }
        llvm::SmallVector<llvm::Constant *> parts;
        for (const std::string &part : assertion.parts) parts.push_back(constant_text(cx, part));
        Value *table =
            constant_data(cx, llvm::ConstantArray::get(llvm::ArrayType::get(b.getPtrTy(), parts.size()), parts));
        return call_runtime(cx, "heddle_rt_assert_failed",
                            {b.getInt32(static_cast<int>(assertion.kind)), table, pass_in_memory(cx, values),
                             b.getInt32(values.size())});
    });
}

void emit(Context &cx, const ir::Barrier &) {
    invariant(cx.b.traits.gpu, "a barrier is in a kernel");
    flush_stores(cx);
    call_barrier(cx.b);
    cx.forget_loads();
}

void emit(Context &cx, const ir::Await &await) {
    emit_await(cx, await);
}

void emit(Context &cx, const ir::BulkCopy &copy) {
    emit_bulk_copy(cx, copy);
}

void emit(Context &cx, const ir::BulkSignal &signal) {
    emit_bulk_signal(cx, signal);
}

void emit(Context &cx, const ir::MatrixProduct &product) {
    emit_matrix_product(cx, product);
}

void emit(Context &cx, const ir::Fork &fork) {
    Builder &b = cx.b;
    flush_stores(cx);
    Frame frame;
    const int meter = std::exchange(cx.meter, -1);
    llvm::Function *task = emit_task(cx, frame, "heddle.producer", fork.channel, fork.producer);
    cx.meter = meter;

    // The closure is read while this thread goes on, so it cannot be in the frame's scratch space.
    Value *closure = allocate_on_stack(cx, 8 * (frame.captures.size() + 1), 8);
    for (auto [slot, capture] : llvm::enumerate(frame.captures))
        b.CreateStore(capture.first, b.byte_offset(closure, 8 * static_cast<int64_t>(slot)));
    Value *parent = fork.parent ? evaluate(cx, fork.parent) : b.getInt64(0), *result = pass_in_memory(cx, {nullptr});
    call_runtime_or_leave(cx, "heddle_rt_fork", {task, closure, parent, b.getInt32(fork.counters), result});
    Value *channel = b.CreateLoad(b.getInt64Ty(), result);
    cx.frame().cleanups.push_back({"heddle_rt_cancel", channel});
    const ScopedBinding bound(cx, fork.channel, cx.here(channel));
    emit_statement(cx, fork.consumer);
    flush_stores(cx);
    cx.frame().cleanups.pop_back();
    while_waiting(cx, true, [&] { call_runtime_or_leave(cx, "heddle_rt_join", {channel}); });
    cx.forget_loads();
}

void emit(Context &cx, const ir::Prefetch &prefetch) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = prefetch.buffer;
    Value *offsets = evaluate(cx, prefetch.offset);
    for (int lane = 0; lane < std::max(lanes_of(offsets), 1); lane++) {
        // Not through address_of, which may take the offset to lie within the buffer.
        Value *bytes = b.CreateMul(b.lane(offsets, lane), b.getInt64(buffer->type.bytes()));
        Value *address = b.CreatePtrAdd(cx.reach(cx.bases.lookup(buffer)), bytes);
        constexpr int read = 0, keep_in_all_caches = 3, data = 1;
        b.CreateIntrinsic(llvm::Intrinsic::prefetch, {b.getPtrTy()},
                          {address, b.getInt32(read), b.getInt32(keep_in_all_caches), b.getInt32(data)});
    }
}

void emit(Context &cx, const ir::Invoke &invoke) {
    if (invoke.routine == "heddle_rt_await") return while_waiting(cx, true, [&] { emit_invoke(cx, invoke); });
    emit_invoke(cx, invoke);
}

void emit(Context &cx, const ir::Block &block) {
    for (const ir::Stmt &stmt : block.stmts) emit_statement(cx, stmt);
}

void emit(Context &cx, const ir::Produce &produce) {
    Builder &b = cx.b;
    if (!b.streamed_stores.empty() || !produce.streamed_stores.empty()) flush_stores(cx);
    const auto outer_loads = std::exchange(b.streamed_loads, produce.streamed_loads);
    const auto outer_stores = std::exchange(b.streamed_stores, produce.streamed_stores);
    with_meters(cx, produce, [&] { emit_statement(cx, produce.body); });
    fence_streamed_stores(cx);
    b.streamed_loads = outer_loads;
    b.streamed_stores = outer_stores;
}

void emit(Context &cx, const ir::Store &store) {
    emit_store(cx, store);
}

void emit(Context &cx, const ir::AtomicUpdate &update) {
    emit_atomic_update(cx, update);
}

void emit(Context &cx, const ir::Allocate &allocate) {
    emit_allocate(cx, allocate);
}

void emit(Context &cx, const ir::Release &release) {
    emit_release(cx, release);
}

void emit(Context &cx, const ir::Acquire &acquire) {
    emit_acquire(cx, acquire);
}

void emit(Context &cx, const ir::Launch &launch) {
    emit_launch(cx, launch);
}

} // namespace

void emit_statement(Context &cx, const ir::Stmt &stmt) {
    if (stmt) cx.stack.descend([&] { std::visit([&](const auto &form) { emit(cx, form); }, stmt->form); });
}

} // namespace heddle::codegen
