#include "codegen/elementary.h"
#include "codegen/operations.h"
#include "support/diagnostics.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::codegen {
namespace {

llvm::FastMathFlags flags_for(const Builder &b, Expr e) {
    llvm::FastMathFlags flags;
    if (e->strict) return flags;
    if (b.traits.fast_math) {
        flags.setFast();
        flags.setAllowReciprocal(false);
    }
    flags.setAllowContract(e.op() != Op::Mod && b.traits.fast_math);
    return flags;
}

const char *library_name(Op op) {
    switch (op) {
    case Op::Exp: return "exp";
    case Op::Log: return "log";
    case Op::Pow: return "pow";
    case Op::Sin: return "sin";
    case Op::Cos: return "cos";
    case Op::Tan: return "tan";
    case Op::Asin: return "asin";
    case Op::Acos: return "acos";
    case Op::Atan: return "atan";
    case Op::Atan2: return "atan2";
    case Op::Sinh: return "sinh";
    case Op::Cosh: return "cosh";
    case Op::Tanh: return "tanh";
    case Op::Asinh: return "asinh";
    case Op::Acosh: return "acosh";
    case Op::Atanh: return "atanh";
    case Op::Erf: return "erf";
    default: internal_error(fmt::format("no code for {} on floats", to_string(op)));
    }
}

Value *lane_by_lane(Builder &b, llvm::ArrayRef<Value *> operands,
                    llvm::function_ref<Value *(llvm::ArrayRef<Value *>)> scalar) {
    if (!lanes_of(operands[0])) return scalar(operands);
    Value *result = llvm::PoisonValue::get(operands[0]->getType());
    for (int i = 0; i < lanes_of(result); i++) {
        llvm::SmallVector<Value *, 2> scalars;
        for (Value *operand : operands) scalars.push_back(b.lane(operand, i));
        result = b.CreateInsertElement(result, scalar(scalars), i);
    }
    return result;
}

/// FastInverse or FastInverseSqrt.
Value *estimate(Builder &b, Expr e, Value *x) {
    const bool root = e.op() == Op::FastInverseSqrt;
    const bool may_estimate = bits_of(x) == 32 && !e->strict;
    if (may_estimate && b.traits.gpu) {
        const auto id = root ? llvm::Intrinsic::nvvm_rsqrt_approx_f : llvm::Intrinsic::nvvm_rcp_approx_ftz_f;
        return lane_by_lane(b, x, [&](llvm::ArrayRef<Value *> scalar) { return call_intrinsic(b, id, scalar); });
    }
    if (may_estimate && b.traits.avx2 && lanes_of(x) && lanes_of(x) % 8 == 0) {
        const auto id = root ? llvm::Intrinsic::x86_avx_rsqrt_ps_256 : llvm::Intrinsic::x86_avx_rcp_ps_256;
        llvm::SmallVector<Value *> parts;
        for (int i = 0; i < lanes_of(x); i += 8) parts.push_back(call_intrinsic(b, id, {b.slice(x, i, 8)}));
        return b.concatenate(parts);
    }
    if (root) x = b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x);
    return b.CreateFDiv(llvm::ConstantFP::get(x->getType(), 1), x);
}

Value *compute(Builder &b, Expr e, llvm::ArrayRef<Value *> operands) {
    Value *x = operands[0], *y = operands.back();
    // Before any flag is set: their steps must not be reordered.
    if (!b.traits.gpu && bits_of(x) == 32 && !e->strict) {
        if (Value *result = elementary_function(b, e.op(), x, y)) return result;
    }
    const llvm::IRBuilderBase::FastMathFlagGuard restore(b);
    b.setFastMathFlags(flags_for(b, e));
    switch (e.op()) {
    case Op::Add: return b.CreateFAdd(x, y);
    case Op::Sub: return b.CreateFSub(x, y);
    case Op::Mul: return b.CreateFMul(x, y);
    case Op::Div: return b.CreateFDiv(x, y);
    case Op::Mod:
        return b.CreateFSub(x, b.CreateFMul(y, b.CreateUnaryIntrinsic(llvm::Intrinsic::floor, b.CreateFDiv(x, y))));
    case Op::Min: return b.CreateSelect(b.CreateFCmpOLT(x, y), x, y);
    case Op::Max: return b.CreateSelect(b.CreateFCmpOGT(x, y), x, y);
    case Op::Neg: return b.CreateFNeg(x);
    case Op::Abs: return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
    case Op::AbsDiff: return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, b.CreateFSub(x, y));
    case Op::Eq: return b.CreateFCmpOEQ(x, y);
    case Op::Lt: return b.CreateFCmpOLT(x, y);
    case Op::Le: return b.CreateFCmpOLE(x, y);
    case Op::Floor: return b.CreateUnaryIntrinsic(llvm::Intrinsic::floor, x);
    case Op::Ceil: return b.CreateUnaryIntrinsic(llvm::Intrinsic::ceil, x);
    case Op::Round: return b.CreateUnaryIntrinsic(llvm::Intrinsic::roundeven, x);
    case Op::Trunc: return b.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, x);
    case Op::Sqrt: return b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x);
    case Op::Fma: return b.CreateIntrinsic(llvm::Intrinsic::fma, {x->getType()}, operands);
    case Op::FastInverse:
    case Op::FastInverseSqrt: return estimate(b, e, x);
    default: return call_library(b, e.op(), operands);
    }
}

/// The operations on 16-bit floats that need no rounding from float32; null for the rest.
Value *compute_on_bits(Builder &b, Expr e, Value *x, Value *y) {
    const ir::Type type = e[0].type();
    switch (e.op()) {
    case Op::Neg: return b.CreateXor(x, 0x8000);
    case Op::Abs: return b.CreateAnd(x, 0x7fff);
    case Op::Min:
    case Op::Max: {
        Value *left = to_computed(b, type, x), *right = to_computed(b, type, y);
        return b.CreateSelect(e.op() == Op::Min ? b.CreateFCmpOLT(left, right) : b.CreateFCmpOGT(left, right), x, y);
    }
    case Op::Add:
    case Op::Sub:
    case Op::Mul: {
        // float32 has over twice the digits, so rounding through it gives what the GPU's own half arithmetic does.
        const bool is_bfloat = type.code == ir::TypeCode::BFloat;
        if (!b.traits.gpu || (is_bfloat && !b.traits.bfloat_rounding)) return nullptr;
        llvm::Type *half = shaped_like(x, is_bfloat ? b.getBFloatTy() : b.getHalfTy());
        return b.CreateBitCast(compute(b, e, {b.CreateBitCast(x, half), b.CreateBitCast(y, half)}), x->getType());
    }
    default: return nullptr;
    }
}

} // namespace

Value *call_library(Builder &b, Op op, llvm::ArrayRef<Value *> operands) {
    llvm::Type *type = operands[0]->getType(), *element = type->getScalarType();
    const std::string name =
        fmt::format("{}{}{}", b.traits.gpu ? "__nv_" : "", library_name(op), element->isFloatTy() ? "f" : "");
    auto call = [&](Builder &in, llvm::ArrayRef<Value *> scalars) {
        llvm::CallInst *result = in.call_external(name, element, scalars);
        result->setDoesNotAccessMemory(); // Nothing reads errno.
        result->addFnAttr(llvm::Attribute::WillReturn);
        result->addFnAttr(llvm::Attribute::NoBuiltin);
        return result;
    };
    if (b.traits.gpu || !type->isVectorTy()) {
        return lane_by_lane(b, operands, [&](llvm::ArrayRef<Value *> scalars) { return call(b, scalars); });
    }
    return b.call_shared(name, type, operands, llvm::MemoryEffects::none(), [&](Builder &in, auto vectors) {
        llvm::SmallVector<Value *, 2> arrays;
        for (Value *vector : vectors) {
            arrays.push_back(in.CreateAlloca(type));
            in.CreateStore(vector, arrays.back());
        }
        in.for_each_set_bit(integer(in.getIntNTy(lanes_of(vectors[0])), -1), [&](Value *lane) {
            llvm::SmallVector<Value *, 2> scalars;
            for (Value *array : arrays) scalars.push_back(in.CreateLoad(element, in.CreateGEP(element, array, lane)));
            Value *result = call(in, scalars);
            in.CreateStore(result, in.CreateGEP(element, arrays[0], lane));
        });
        return in.CreateLoad(type, arrays[0]);
    });
}

Value *float_operation(Builder &b, Expr e, llvm::ArrayRef<Value *> operands) {
    const ir::Type type = e[0].type();
    if (type.bits == 16) {
        if (Value *result = compute_on_bits(b, e, operands[0], operands.back())) return result;
    }
    llvm::SmallVector<Value *, 3> computed;
    for (Value *operand : operands) computed.push_back(to_computed(b, type, operand));
    Value *result = compute(b, e, computed);
    return e.type().is_float() ? to_held(b, type, result) : result;
}

} // namespace heddle::codegen
