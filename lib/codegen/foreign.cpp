// Calls out of generated code: to the user's C functions, and to the routines of runtime/routines.h.
#include "codegen/control.h"
#include "codegen/memory.h"
#include "codegen/statements.h"
#include "codegen/values.h"
#include "ir/arena.h"
#include "runtime/routines.h"
#include "support/diagnostics.h"

#include <deque>

namespace heddle::codegen {
namespace {

/// In 64 bits; a float, by its encoding.
Value *as_word(Builder &b, Value *value, ir::Type type) {
    if (value->getType()->isFPOrFPVectorTy())
        value = b.CreateBitCast(value, shaped_like(value, b.getIntNTy(bits_of(value))));
    return b.resize(value, 64, type.is_signed());
}

/// Follows the C convention, in which a handle is a pointer and the caller extends what is narrower than an int.
Value *call_c(Builder &b, const std::string &name, ir::Type result, llvm::ArrayRef<ir::Type> types,
              llvm::SmallVector<Value *> arguments) {
    llvm::SmallVector<llvm::Type *> parameters;
    for (auto [type, value] : llvm::zip_equal(types, arguments)) {
        if (type == ir::handle_type) value = b.CreateIntToPtr(value, b.getPtrTy());
        parameters.push_back(value->getType());
    }
    llvm::Type *returned = result == ir::handle_type ? b.getPtrTy() : b.register_type(result);
    llvm::FunctionCallee callee =
        b.module().getOrInsertFunction(name, llvm::FunctionType::get(returned, parameters, false));
    llvm::CallInst *call = b.CreateCall(callee, arguments);
    call->addFnAttr(llvm::Attribute::NoBuiltin);
    for (auto [i, type] : llvm::enumerate(types))
        if (type.is_integer() && type.bits < 32)
            call->addParamAttr(i, type.is_signed() ? llvm::Attribute::SExt : llvm::Attribute::ZExt);
    return result == ir::handle_type ? b.CreatePtrToInt(call, b.getInt64Ty()) : call;
}

Value *compute_extern(Context &cx, Expr e) {
    Builder &b = cx.b;
    llvm::SmallVector<Value *> operands;
    llvm::SmallVector<ir::Type> types;
    for (Expr operand : e->operands.drop_front()) {
        operands.push_back(evaluate(cx, operand));
        types.push_back(operand.type());
    }
    const auto kind = static_cast<ir::ExternKind>(e->value);
    if (kind != ir::ExternKind::Pure) {
        flush_stores(cx);
        cx.note_effect();
    }
    // A function that is given the user context may print or report through it.
    const bool has_context = llvm::any_of(e->operands, [](Expr operand) { return operand.op() == Op::UserContext; });
    auto call_for = [&](int lane) {
        llvm::SmallVector<Value *> arguments;
        for (Value *operand : operands) arguments.push_back(b.lane(operand, lane));
        return call_c(b, cx.arena.text_of(e[0]), e.type(), types, arguments);
    };
    Value *outer = has_context && kind != ir::ExternKind::Stage
                       ? b.call_external("heddle_rt_enter_extern", b.getPtrTy(), {cx.frame().runtime_context})
                       : nullptr;
    Value *result = nullptr;
    if (cx.is_vector(e)) {
        Value *mask = cx.current_mask();
        llvm::SmallVector<Pick> lanes;
        for (int lane = 0; lane < cx.shape.lanes; lane++)
            lanes.push_back({mask ? b.guarded(b.lane(mask, lane), [&] { return call_for(lane); }) : call_for(lane)});
        result = b.assemble(lanes[0].source->getType(), lanes);
    } else {
        result = call_for(0);
    }
    if (outer) b.call_external("heddle_rt_leave_extern", b.getVoidTy(), {outer});
    return result;
}

Value *compute_query(Context &cx, Expr e) {
    Builder &b = cx.b;
    constexpr size_t first_word = 3;
    const auto count = static_cast<size_t>(e->value);
    Value *is_asked = evaluate(cx, e[2]);
    llvm::SmallVector<Value *> values;
    for (Expr operand : e->operands.drop_front(first_word)) values.push_back(evaluate(cx, operand));
    // The answer has a status, and fewer than one int32 for each word.
    const uint64_t answer_bytes = 4 * (count + 1);
    Value *words = allocate_on_stack(cx, 8 * count, 8), *answer = allocate_on_stack(cx, answer_bytes, 8);
    Value *room = allocate_on_stack(cx, HEDDLE_RT_QUERY_BYTES_PER_WORD * count, 8);
    b.CreateMemSet(answer, b.getInt8(0), answer_bytes, llvm::Align(8));
    auto word_at = [&](size_t i) { return b.byte_offset(words, 8 * static_cast<int64_t>(i)); };
    b.guarded(is_asked, [&]() -> Value * {
        for (size_t i = 0; i < count; i++) b.CreateStore(values[i], word_at(i));
        Value *status = call_runtime(cx, "heddle_rt_begin_query", {words, room});
        b.CreateStore(status, answer);
        return b.guarded(b.CreateIsNull(status), [&]() -> Value * {
            llvm::SmallVector<Value *> arguments;
            llvm::SmallVector<ir::Type> types;
            size_t next_buffer = 1, next_scalar = count;
            for (const char kind : cx.arena.text_of(e[1])) {
                types.push_back(kind == 'b' ? ir::handle_type : e[first_word + next_scalar].type());
                arguments.push_back(kind == 'b' ? b.CreateLoad(b.getInt64Ty(), word_at(next_buffer++))
                                                : values[next_scalar++]);
            }
            Value *returned = call_c(b, cx.arena.text_of(e[0]), ir::int32_type, types, arguments);
            b.call_external("heddle_rt_end_query", b.getVoidTy(),
                            {b.CreateLoad(b.getPtrTy(), words), returned, answer});
            return nullptr;
        });
    });
    return b.CreatePtrToInt(answer, b.getInt64Ty());
}

Value *address_of_reference(Context &cx, const ir::Reference &reference) {
    Builder &b = cx.b;
    const ir::Buffer *buffer = reference.buffer;
    Value *start =
        b.CreatePtrToInt(cx.reach((reference.offset ? cx.bases : cx.handles).lookup(buffer)), b.getInt64Ty());
    if (!reference.offset) return start;
    return b.CreateAdd(start, b.CreateMul(evaluate(cx, reference.offset), b.getInt64(buffer->type.bytes())));
}

} // namespace

Value *compute_foreign(Context &cx, Expr e) {
    Builder &b = cx.b;
    if (b.traits.gpu)
        refuse(ErrorKind::Schedule, {}, "A GPU kernel uses text, the user context or an extern stage's bounds.",
               "Compute the Func that does on the host.");
    switch (e.op()) {
    case Op::Text: return llvm::ConstantExpr::getPtrToInt(constant_text(cx, cx.arena.text_of(e)), b.getInt64Ty());
    case Op::UserContext:
        return b.call_external("heddle_rt_user_context", b.getInt64Ty(), {cx.frame().runtime_context});
    case Op::Extern: return compute_extern(cx, e);
    case Op::Query: return compute_query(cx, e);
    default:
        Value *answer = b.CreateIntToPtr(evaluate(cx, e[0]), b.getPtrTy());
        return b.CreateLoad(b.getInt32Ty(), b.byte_offset(answer, 4 * e->value));
    }
}

void emit_invoke(Context &cx, const ir::Invoke &invoke) {
    Builder &b = cx.b;
    if (invoke.routine.empty()) return emit_statement(cx, invoke.rest);
    const ir::Reference *reference = invoke.references.data();
    llvm::SmallVector<Value *> values;
    for (Expr word : invoke.words)
        values.push_back(word ? as_word(b, evaluate(cx, word), word.type()) : address_of_reference(cx, *reference++));
    flush_stores(cx);

    Value *lanes = llvm::ConstantPointerNull::get(b.getPtrTy());
    const bool is_vector = llvm::any_of(values, [](const Value *value) { return lanes_of(value) != 0; });
    const int count = is_vector ? cx.shape.lanes : 1;
    Value *words = pass_in_memory(cx, llvm::SmallVector<Value *>((values.size() + 2) * count));
    auto store_row = [&](size_t row, Value *value) {
        Value *place = b.byte_offset(words, 8 * static_cast<int64_t>(row) * count);
        b.CreateAlignedStore(is_vector ? b.widen(value, count) : value, place, llvm::Align(8));
        return place;
    };
    for (auto [row, value] : llvm::enumerate(values)) store_row(row, value);
    if (is_vector) {
        Value *active = store_row(values.size(), cx.mask ? b.resize(cx.current_mask(), 64, false) : b.getInt64(1));
        lanes = b.byte_offset(active, 8 * int64_t{count});
        b.CreateStore(b.getInt64(count), lanes);
        b.CreateStore(active, b.byte_offset(lanes, 8));
    }
    call_runtime_or_leave(cx, invoke.routine.c_str(), {words, lanes});
    if (!invoke.only_observes) cx.forget_loads();

    std::deque<ScopedBinding> bound;
    for (auto [slot, result] : llvm::enumerate(invoke.results)) {
        Value *word = b.CreateLoad(b.getInt64Ty(), b.byte_offset(words, 8 * static_cast<int64_t>(slot)));
        bound.emplace_back(cx, result, cx.here(b.resize(word, result->expr.type().bits)));
    }
    emit_statement(cx, invoke.rest);
    if (!bound.empty()) flush_stores(cx);
}

} // namespace heddle::codegen
