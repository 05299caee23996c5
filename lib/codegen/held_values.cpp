#include "codegen/held_values.h"

#include "codegen/integer_forms.h"
#include "codegen/values.h"

namespace heddle::codegen {

bool is_held_in(Context &cx, Expr e, ir::Type type) {
    if (!e->range.fits(type)) return e.type() == type;
    if (!cx.is_vector(e)) return true;
    Value *value = evaluate(cx, e);
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(value)) value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
    return bits_of(value) <= type.bits;
}

std::optional<ir::Type> holding_type(Context &cx, llvm::ArrayRef<Expr> values, int least, int most, ir::Range result) {
    for (int bits = least; bits <= most; bits *= 2) {
        for (const ir::TypeCode code : {ir::TypeCode::UInt, ir::TypeCode::Int}) {
            const ir::Type type{code, static_cast<uint8_t>(bits)};
            if (result.fits(type) && llvm::all_of(values, [&](Expr e) { return is_held_in(cx, e, type); })) return type;
        }
    }
    return std::nullopt;
}

Value *held_as(Context &cx, Expr e, ir::Type type) {
    return cx.b.resize(evaluate_lanes(cx, e), type.bits, e.type().is_signed());
}

bool is_short_product(Context &cx, Expr e) {
    return is_exact(e, Op::Mul) && cx.is_vector(e) && is_held_in(cx, e[0], int16_type) &&
           is_held_in(cx, e[1], int16_type);
}

} // namespace heddle::codegen
