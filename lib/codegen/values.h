// Expressions to values. The result is a vector if the expression depends on a vectorized loop.
#pragma once

#include "codegen/context.h"

namespace heddle::codegen {

/// An index comes out exact, in 64 bits.
Value *evaluate(Context &cx, Expr e, Form form = {});

/// Always a vector.
inline Value *evaluate_lanes(Context &cx, Expr e) {
    return evaluate(cx, e, {.broadcast = true});
}

/// An index modulo 2^bits, where `bits` is 32 or 64.
inline Value *evaluate_index(Context &cx, Expr e, int bits, bool broadcast = false) {
    return evaluate(cx, e, {.low_half = bits == 32, .broadcast = broadcast});
}

inline bool fits_32_bits(Expr index) {
    return index->range.fits(ir::int32_type);
}

/// The width in which an index is exact and cheapest: scalars on a CPU stay in 64 bits, where addresses are.
int exact_bits(Context &cx, Expr index);

// The parts of evaluate(), which compute one node where the builder stands.
Value *compute_index(Context &cx, Expr e, int bits);
Value *compute_index_comparison(Context &cx, Expr e);
Value *compute_shuffle(Context &cx, Expr e);
/// Text, UserContext, Extern, and a bounds query or its answer.
Value *compute_foreign(Context &cx, Expr e);

} // namespace heddle::codegen
