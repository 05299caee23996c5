// The one way to build expressions: each call folds constants, keeps indices in normal form, applies the value
// rewrites and interns the result.
#pragma once

#include "ir/arena.h"

namespace heddle::ir {

/// Any op whose result type follows from its operands.
Expr build(Op op, llvm::ArrayRef<Expr> operands, bool strict = false);
/// Cast, SaturatingCast or Reinterpret.
Expr convert(Op op, Type type, Expr value);
/// `original` with other operands.
Expr rebuild(Expr original, llvm::ArrayRef<Expr> operands);

Expr call(Arena &arena, int callee, int element, Type type, llvm::ArrayRef<Expr> coordinates);
Expr load(const Buffer *buffer, Expr offset, Expr mask = {});
Expr shuffle(Expr value, Expr lane, int group_size);
/// A node that nothing folds: an effect, an Undef or a bounds query.
Expr opaque(Arena &arena, Op op, Type type, llvm::ArrayRef<Expr> operands = {}, int64_t value = 0);
Expr zero_of(Arena &arena, Type type);

inline Expr cast(Type type, Expr value) {
    return convert(Op::Cast, type, value);
}
/// A constant of `e`'s type.
Expr constant_like(Expr e, int64_t value);

#define HEDDLE_BINARY(name, op)                                                                                        \
    inline Expr name(Expr a, Expr b) {                                                                                 \
        return build(Op::op, {a, b});                                                                                  \
    }                                                                                                                  \
    inline Expr name(Expr a, int64_t b) {                                                                              \
        return build(Op::op, {a, constant_like(a, b)});                                                                \
    }                                                                                                                  \
    inline Expr name(int64_t a, Expr b) {                                                                              \
        return build(Op::op, {constant_like(b, a), b});                                                                \
    }
HEDDLE_BINARY(operator+, Add)
HEDDLE_BINARY(operator-, Sub)
HEDDLE_BINARY(operator*, Mul)
HEDDLE_BINARY(operator/, Div)
HEDDLE_BINARY(operator%, Mod)
HEDDLE_BINARY(min, Min)
HEDDLE_BINARY(max, Max)
HEDDLE_BINARY(eq, Eq)
HEDDLE_BINARY(lt, Lt)
HEDDLE_BINARY(le, Le)
#undef HEDDLE_BINARY

inline Expr both(Expr a, Expr b) {
    return build(Op::And, {a, b});
}
inline Expr either(Expr a, Expr b) {
    return build(Op::Or, {a, b});
}
inline Expr negate(Expr condition) {
    return build(Op::Not, {condition});
}
inline Expr select(Expr condition, Expr then_value, Expr else_value) {
    return build(Op::Select, {condition, then_value, else_value});
}
inline Expr ceil_div(Expr a, Expr positive) {
    return (a + positive - 1) / positive;
}

} // namespace heddle::ir
