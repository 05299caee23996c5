#include "codegen/values.h"

#include "codegen/idioms.h"
#include "codegen/memory.h"
#include "codegen/operations.h"
#include "support/diagnostics.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace heddle::codegen {
namespace {

Value *symbol_value(Context &cx, const ir::Symbol *symbol) {
    const Binding bound = cx.binding(symbol);
    if (bound.value) return bound.is_vector ? cx.b.widen(bound.value, cx.shape.lanes) : cx.reach(bound);
    const auto loop = llvm::find_if(cx.shape.loops, [&](const auto &entry) { return entry.first == symbol; });
    llvm::SmallVector<llvm::Constant *, 64> counters;
    for (int lane = 0; lane < cx.shape.lanes; lane++) {
        counters.push_back(cx.b.getInt32(cx.shape.counter(loop - cx.shape.loops.begin(), lane)));
    }
    return llvm::ConstantVector::get(counters);
}

Value *compute_conversion(Context &cx, Expr e) {
    if (!e[0].type().is_index()) return conversion(cx.b, e, evaluate(cx, e[0]));
    const bool wraps = e.op() == Op::Cast && e.type().is_integer() && e.type().bits <= 32;
    const int bits = e.op() == Op::Reinterpret ? 64 : wraps ? 32 : exact_bits(cx, e[0]);
    return conversion(cx.b, e, evaluate_index(cx, e[0], bits));
}

/// Null unless `e` adds or subtracts a product that may be fused. Left to LLVM, the choice would depend on the code
/// around it, and two variants of one pipeline would round differently.
Value *fused_multiply_add(Context &cx, Expr e, Form form) {
    Builder &b = cx.b;
    if ((e.op() != Op::Add && e.op() != Op::Sub) || !e.type().is_float() || e.type().bits == 16 || e->strict ||
        !b.traits.fused_multiply_add || b.traits.fast_math)
        return nullptr;
    for (const int side : {0, 1}) {
        const Expr product = e[side];
        if (product.op() != Op::Mul || product->strict) continue;
        Value *x = evaluate(cx, product[0], form), *y = evaluate(cx, product[1], form);
        Value *term = evaluate(cx, e[1 - side], form);
        if (e.op() == Op::Sub) (side == 0 ? term : x) = b.CreateFNeg(side == 0 ? term : x);
        return b.CreateIntrinsic(llvm::Intrinsic::fma, {x->getType()}, {x, y, term});
    }
    return nullptr;
}

Value *compute(Context &cx, Expr e, Form form) {
    Builder &b = cx.b;
    const bool is_vector = cx.is_vector(e);
    if (form.broadcast && !is_vector) return b.widen(evaluate(cx, e, {.low_half = form.low_half}), cx.shape.lanes);
    const bool is_index = e.type().is_index();
    const int index_bits = form.low_half ? 32 : 64;
    if (is_index && e.op() != Op::Symbol && index_bits != exact_bits(cx, e)) {
        if (index_bits == 64) return b.resize(evaluate_index(cx, e, 32), 64);
        if (!is_vector && !b.traits.gpu) return b.resize(evaluate(cx, e), 32);
    }
    form.broadcast = is_vector;
    if (Value *idiom = is_vector ? compute_idiom(cx, e) : nullptr) return idiom;

    auto in_width = [&](Value *value) { return is_index ? b.resize(value, index_bits) : value; };
    switch (e.op()) {
    case Op::Symbol: return in_width(symbol_value(cx, e->symbol));
    case Op::Load: return in_width(compute_load(cx, e));
    case Op::Shuffle: return in_width(compute_shuffle(cx, e));
    case Op::Text:
    case Op::UserContext:
    case Op::Extern:
    case Op::Query:
    case Op::Answer: return compute_foreign(cx, e);
    case Op::Likely: return evaluate(cx, e[0], form);
    case Op::Freeze: return b.CreateFreeze(evaluate(cx, e[0], form));
    case Op::Select: {
        Value *condition = evaluate(cx, e[0]), *then_value = evaluate(cx, e[1], form);
        return b.CreateSelect(condition, then_value, evaluate(cx, e[2], form));
    }
    case Op::Cast:
    case Op::SaturatingCast:
    case Op::Reinterpret:
        if (is_index && e.op() == Op::Cast && e[0].type().is_integer()) {
            return b.resize(evaluate(cx, e[0]), index_bits, e[0].type().is_signed());
        }
        return in_width(compute_conversion(cx, e));
    default: break;
    }

    invariant(!e->operands.empty(), "only the compiler's operations reach code generation");
    if (is_index) return compute_index(cx, e, index_bits);
    if (e[0].type().is_index() && e.type().is_bool()) return compute_index_comparison(cx, e);
    if (Value *fused = fused_multiply_add(cx, e, form)) return fused;
    llvm::SmallVector<Value *, 3> operands;
    for (Expr operand : e->operands) operands.push_back(evaluate(cx, operand, form));
    return e[0].type().is_float() ? float_operation(b, e, operands) : integer_operation(b, e, operands);
}

/// A warp exchanges 32-bit words, so a value is cut into as few as hold it.
Value *exchange(Builder &b, Value *value, Value *lane, int group_size) {
    auto exchange_word = [&](Value *word) {
        return call_intrinsic(b, llvm::Intrinsic::nvvm_shfl_sync_idx_i32,
                              {b.getInt32(~0U), word, lane, b.getInt32(((32 - group_size) << 8) | 31)});
    };
    const int lanes = lanes_of(value), bits = bits_of(value);
    if (bits == 1) return b.resize(exchange(b, b.resize(value, 8, false), lane, group_size), 1);
    if (!lanes && bits < 32) return b.resize(exchange_word(b.resize(value, 32, false)), bits);
    if (!lanes && bits == 32) {
        return b.CreateBitCast(exchange_word(b.CreateBitCast(value, b.getInt32Ty())), value->getType());
    }

    const int words = (std::max(lanes, 1) * bits + 31) / 32;
    Value *padded = lanes ? b.slice(value, 0, words * 32 / bits) : value;
    Value *packed = b.CreateBitCast(padded, vector_of(b.getInt32Ty(), words));
    llvm::SmallVector<Pick> received;
    for (int i = 0; i < words; i++) received.push_back({exchange_word(b.lane(packed, i))});
    Value *result = b.CreateBitCast(b.assemble(b.getInt32Ty(), received), padded->getType());
    return lanes ? b.slice(result, 0, lanes) : result;
}

} // namespace

int exact_bits(Context &cx, Expr index) {
    return fits_32_bits(index) && (cx.b.traits.gpu || cx.is_vector(index)) ? 32 : 64;
}

Value *compute_shuffle(Context &cx, Expr e) {
    Builder &b = cx.b;
    invariant(b.traits.gpu, "a shuffle is in a kernel");
    const int group_size = static_cast<int>(e->value);
    Value *value = evaluate(cx, e[0], {.low_half = e.type().is_index() && fits_32_bits(e[0])});
    Value *source = b.CreateAnd(evaluate_index(cx, e[1], 32), group_size - 1);
    if (!lanes_of(source)) return exchange(b, value, source, group_size);
    llvm::SmallVector<Pick> received;
    for (int i = 0; i < lanes_of(source); i++) {
        Value *own = b.lane(value, i);
        received.push_back({exchange(b, own, b.lane(source, i), group_size)});
    }
    return b.assemble(value->getType()->getScalarType(), received);
}

Value *evaluate(Context &cx, Expr e, Form form) {
    form.broadcast &= cx.shape.lanes != 0;
    if (!is_const(e)) return cx.remember(e, form, [&] { return compute(cx, e, form); });
    Value *value = form.low_half ? integer(cx.b.getInt32Ty(), e->value) : constant(cx.b, e);
    return form.broadcast ? cx.b.widen(value, cx.shape.lanes) : value;
}

} // namespace heddle::codegen
