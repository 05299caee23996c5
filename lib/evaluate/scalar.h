// The evaluator's arithmetic: ir/op.h carried out on one value at a time. It is written apart from the compiler's
// constant folding, so that each checks the other.
#pragma once

#include "ir/op.h"
#include "ir/type.h"

#include <span>

namespace heddle::reference {

struct Scalar {
    ir::Type type;
    uint64_t bits = 0; ///< An integer, sign- or zero-extended; or a float's own encoding, zero-extended.

    bool operator==(const Scalar &) const = default;
};

/// Keeps the low bits that `type` has.
Scalar from_bits(ir::Type type, uint64_t bits);

/// Rounds to the nearest value of the float type `type`, ties to even.
Scalar from_real(ir::Type type, long double value);

/// Exact: a long double holds every 64-bit integer.
long double to_real(Scalar value);

Scalar load(ir::Type type, const void *address);
void store(Scalar value, void *address);

/// Whether the two have the same bits, or are both NaN: no operation promises which NaN it gives.
bool same_value(Scalar a, Scalar b);

/// With enough digits to tell any two values apart.
std::string to_string(Scalar value);

/// `op` is any from Add to Likely, or StrictFloat. Never fuses. Math functions are as good as the C library's
/// double-precision ones.
Scalar apply(ir::Op op, ir::Type result, std::span<const Scalar> operands);

/// Whether apply() would have to wrap the exact result to make it an int32.
bool overflows_int32(ir::Op op, ir::Type result, std::span<const Scalar> operands);

} // namespace heddle::reference
