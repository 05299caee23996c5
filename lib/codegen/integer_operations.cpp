#include "codegen/operations.h"
#include "support/diagnostics.h"

namespace heddle::codegen {
namespace {

bool never_negative(Expr e) {
    return !e.type().is_signed() || e->range.min >= 0;
}

bool never_zero(Expr e) {
    return e->range.min > 0 || (e.type().is_signed() && e->range.max < 0) || (is_const(e) && e->value != 0);
}

Value *sign_mask(Builder &b, Value *value) {
    return b.CreateAShr(value, bits_of(value) - 1);
}

Value *negate_where(Builder &b, Value *sign, Value *value) {
    return b.CreateSub(b.CreateXor(value, sign), sign);
}

Value *magnitude(Builder &b, Expr e, Value *value) {
    return never_negative(e) ? value : negate_where(b, sign_mask(b, value), value);
}

Value *unsigned_quotient(Builder &b, Value *x, Value *y) {
    if (b.traits.gpu || !lanes_of(x) || llvm::isa<llvm::Constant>(y) || bits_of(x) > 32) return b.CreateUDiv(x, y);
    // CPUs divide vectors only of floats. One with more digits than the integers never rounds up to the next quotient.
    llvm::Type *real = shaped_like(x, bits_of(x) <= 16 ? b.getFloatTy() : b.getDoubleTy());
    Value *dividend = b.CreateUIToFP(x, real);
    return b.CreateFPToUI(b.CreateFDiv(dividend, b.CreateUIToFP(y, real)), x->getType());
}

/// Div, Mod, DivTrunc and ModTrunc, all by way of one unsigned division.
Value *divide(Builder &b, Expr e, Value *x, Value *y) {
    const bool euclidean = e.op() == Op::Div || e.op() == Op::Mod;
    const bool wants_quotient = e.op() == Op::Div || e.op() == Op::DivTrunc;
    const bool is_signed = e.type().is_signed();
    if (is_const(e[1]) && e[1]->value > 0) {
        const auto divisor = static_cast<uint64_t>(e[1]->value);
        if (llvm::isPowerOf2_64(divisor) && (euclidean || never_negative(e[0]))) {
            if (!wants_quotient) return b.CreateAnd(x, integer_like(x, e[1]->value - 1));
            return is_signed ? b.CreateAShr(x, llvm::Log2_64(divisor)) : b.CreateLShr(x, llvm::Log2_64(divisor));
        }
        if (!euclidean && is_signed) return wants_quotient ? b.CreateSDiv(x, y) : b.CreateSRem(x, y);
    }

    // A range need not hold in a lane that is masked off, and dividing by zero there would still trap.
    const bool guard = !never_zero(e[1]) || (lanes_of(y) && !llvm::isa<llvm::Constant>(y));
    Value *divisor = magnitude(b, e[1], y);
    if (guard) divisor = b.maximum(divisor, integer_like(y, 1), false);

    Value *quotient = nullptr;
    if (never_negative(e[0])) {
        quotient = unsigned_quotient(b, x, divisor);
    } else if (Value *sign = sign_mask(b, x); euclidean) {
        // For negative x, floor(x / d) = ~(~x / d).
        quotient = b.CreateXor(unsigned_quotient(b, b.CreateXor(x, sign), divisor), sign);
    } else {
        quotient = negate_where(b, sign, unsigned_quotient(b, negate_where(b, sign, x), divisor));
    }

    // With 1 standing in for a zero divisor, the remainder is already 0.
    if (!wants_quotient) return b.CreateSub(x, b.CreateMul(quotient, divisor));
    if (!never_negative(e[1])) quotient = negate_where(b, sign_mask(b, y), quotient);
    return never_zero(e[1]) ? quotient : b.CreateSelect(b.CreateIsNull(y), integer_like(y, 0), quotient);
}

Value *shift(Builder &b, Expr e, Value *x, Value *count) {
    const int bits = bits_of(x);
    const ir::Range range = e[1]->range;
    auto one_way = [&](bool left, Value *amount, bool in_range) {
        if (!left && e.type().is_signed()) {
            return b.CreateAShr(x, in_range ? amount : b.minimum(amount, integer_like(x, bits - 1), false));
        }
        // NVPTX turns a select on the count into one shift that sees only its low 32 bits, so it must not find one.
        if (!in_range && bits == 64 && b.traits.gpu) amount = b.minimum(amount, integer_like(x, bits), false);
        Value *shifted = left ? b.CreateShl(x, amount) : b.CreateLShr(x, amount);
        if (in_range) return shifted;
        return b.CreateSelect(b.CreateICmpULT(amount, integer_like(x, bits)), shifted, integer_like(x, 0));
    };
    const bool left = e.op() == Op::Shl;
    if (never_negative(e[1])) return one_way(left, count, range.min >= 0 && range.max < bits);
    Value *backward = one_way(!left, b.CreateNeg(count), range.min > -bits);
    if (range.max < 0) return backward;
    Value *forward = one_way(left, count, range.max < bits);
    return b.CreateSelect(b.CreateIsNeg(count), backward, forward);
}

} // namespace

Value *integer_operation(Builder &b, Expr e, llvm::ArrayRef<Value *> operands) {
    Value *x = operands[0], *y = operands.back();
    const bool is_signed = e[0].type().is_signed();
    switch (e.op()) {
    case Op::Add: return b.CreateAdd(x, y);
    case Op::Sub: return b.CreateSub(x, y);
    case Op::Mul: return b.CreateMul(x, y);
    case Op::Div:
    case Op::Mod:
    case Op::DivTrunc:
    case Op::ModTrunc: return divide(b, e, x, y);
    case Op::Min: return b.minimum(x, y, is_signed);
    case Op::Max: return b.maximum(x, y, is_signed);
    case Op::Neg: return b.CreateNeg(x);
    case Op::Abs: return is_signed ? b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, x, b.getFalse()) : x;
    case Op::AbsDiff: {
        Value *larger = b.maximum(x, y, is_signed);
        return b.CreateSub(larger, b.minimum(x, y, is_signed));
    }
    case Op::Eq: return b.CreateICmpEQ(x, y);
    case Op::Lt: return is_signed ? b.CreateICmpSLT(x, y) : b.CreateICmpULT(x, y);
    case Op::Le: return is_signed ? b.CreateICmpSLE(x, y) : b.CreateICmpULE(x, y);
    case Op::And: return b.CreateAnd(x, y);
    case Op::Or: return b.CreateOr(x, y);
    case Op::Xor: return b.CreateXor(x, y);
    case Op::Not: return b.CreateNot(x);
    case Op::Shl:
    case Op::Shr: return shift(b, e, x, y);
    case Op::Popcount: return b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, x);
    case Op::LeadingZeros: return b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, x, b.getFalse());
    case Op::TrailingZeros: return b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, x, b.getFalse());
    default: internal_error(fmt::format("no code for {} on {}", to_string(e.op()), to_string(e[0].type())));
    }
}

} // namespace heddle::codegen
