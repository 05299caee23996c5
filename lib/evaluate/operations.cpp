#include "evaluate/scalar.h"
#include "support/diagnostics.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace heddle::reference {
namespace {

using ir::Op;
using Operands = std::span<const Scalar>;
/// Holds any value of any integer type, and their sums and quotients.
using Wide = __int128;

Wide widen(Scalar value) {
    return value.type.is_signed() ? Wide{static_cast<int64_t>(value.bits)} : Wide{value.bits};
}

Scalar wrap(ir::Type type, Wide value) {
    return from_bits(type, static_cast<uint64_t>(value));
}

Wide lowest(ir::Type type) {
    return type.is_signed() ? -(Wide{1} << (type.bits - 1)) : 0;
}

Wide highest(ir::Type type) {
    return lowest(type) + (Wide{1} << type.bits) - 1;
}

Wide magnitude(Wide value) {
    return value < 0 ? -value : value;
}

Wide product(Wide a, Wide b) {
    return static_cast<Wide>(static_cast<unsigned __int128>(a) * static_cast<unsigned __int128>(b));
}

Wide nonnegative_remainder(Wide a, Wide b) {
    const Wide remainder = a % b;
    return remainder < 0 ? remainder + magnitude(b) : remainder;
}

Wide shift_left(Wide value, Wide count) {
    const int distance = static_cast<int>(std::min<Wide>(magnitude(count), 64));
    return count < 0 ? value >> distance : product(value, Wide{1} << distance);
}

/// The result before it wraps: exact for operands of up to 32 bits, and otherwise right in its low 64 bits.
Wide unwrapped(Op op, Operands operands) {
    const Wide a = widen(operands[0]);
    const Wide b = widen(operands.back());
    const int width = operands[0].type.bits;
    const uint64_t pattern = operands[0].bits << (64 - width) >> (64 - width);
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return product(a, b);
    case Op::Div: return b == 0 ? 0 : (a - nonnegative_remainder(a, b)) / b;
    case Op::Mod: return b == 0 ? 0 : nonnegative_remainder(a, b);
    case Op::DivTrunc: return b == 0 ? 0 : a / b;
    case Op::ModTrunc: return b == 0 ? 0 : a % b;
    case Op::Min: return a < b ? a : b;
    case Op::Max: return a > b ? a : b;
    case Op::Neg: return -a;
    case Op::Abs: return magnitude(a);
    case Op::AbsDiff: return magnitude(a - b);
    case Op::Eq: return a == b;
    case Op::Lt: return a < b;
    case Op::Le: return a <= b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return ~a;
    case Op::Shl: return shift_left(a, b);
    case Op::Shr: return shift_left(a, -b);
    case Op::Popcount: return std::popcount(pattern);
    case Op::LeadingZeros: return width - static_cast<int>(std::bit_width(pattern));
    case Op::TrailingZeros: return std::min(width, std::countr_zero(pattern));
    case Op::Cast: return a;
    default: internal_error(fmt::format("the evaluator has no operation {} on integers", static_cast<int>(op)));
    }
}

double math_function(Op op, double a, double b) {
    switch (op) {
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Pow: return std::pow(a, b);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Asinh: return std::asinh(a);
    case Op::Acosh: return std::acosh(a);
    case Op::Atanh: return std::atanh(a);
    case Op::Erf: return std::erf(a);
    case Op::FastInverse: return 1 / a;
    case Op::FastInverseSqrt: return 1 / std::sqrt(a);
    default: internal_error(fmt::format("the evaluator has no operation {} on floats", static_cast<int>(op)));
    }
}

template <typename Real>
Real float_arithmetic(Op op, Operands operands) {
    const auto a = static_cast<Real>(to_real(operands[0]));
    const auto b = static_cast<Real>(to_real(operands[operands.size() > 1 ? 1 : 0]));
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Mod: {
        const volatile Real multiple = b * std::floor(a / b); // Volatile, so that the C++ compiler cannot fuse.
        return a - multiple;
    }
    case Op::AbsDiff: return std::fabs(a - b);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Round: return std::nearbyint(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Fma: return std::fma(a, b, static_cast<Real>(to_real(operands[2])));
    default: return static_cast<Real>(math_function(op, a, b));
    }
}

Scalar float_operation(Op op, ir::Type result, Operands operands) {
    const Scalar a = operands[0];
    const Scalar b = operands.back();
    const uint64_t sign = uint64_t{1} << (a.type.bits - 1);
    switch (op) {
    case Op::Min: return to_real(a) < to_real(b) ? a : b;
    case Op::Max: return to_real(a) > to_real(b) ? a : b;
    case Op::Neg: return {result, a.bits ^ sign};
    case Op::Abs: return {result, a.bits & ~sign};
    case Op::Eq: return {result, to_real(a) == to_real(b)};
    case Op::Lt: return {result, to_real(a) < to_real(b)};
    case Op::Le: return {result, to_real(a) <= to_real(b)};
    default:
        if (result.bits == 64) return from_real(result, float_arithmetic<double>(op, operands));
        return from_real(result, float_arithmetic<float>(op, operands));
    }
}

Scalar convert(Scalar value, ir::Type result, bool saturate) {
    if (value.type == result) return value;
    if (result.is_float()) return from_real(result, to_real(value));
    if (!value.type.is_float()) {
        return wrap(result, saturate ? std::clamp(widen(value), lowest(result), highest(result)) : widen(value));
    }
    const long double real = to_real(value);
    if (result.is_bool()) return {result, real != 0};
    if (std::isnan(real)) return {result, 0};
    return wrap(result, static_cast<Wide>(std::clamp<long double>(real, lowest(result), highest(result))));
}

} // namespace

Scalar apply(Op op, ir::Type result, Operands operands) {
    switch (op) {
    case Op::Likely:
    case Op::StrictFloat: return operands[0];
    case Op::Select: return operands[operands[0].bits != 0 ? 1 : 2];
    case Op::Cast: return convert(operands[0], result, false);
    case Op::SaturatingCast: return convert(operands[0], result, true);
    case Op::Reinterpret: return from_bits(result, operands[0].bits);
    default:
        if (operands[0].type.is_float()) return float_operation(op, result, operands);
        return wrap(result, unwrapped(op, operands));
    }
}

bool overflows_int32(Op op, ir::Type result, Operands operands) {
    if (result != ir::int32_type || operands[0].type.is_float()) return false;
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::DivTrunc:
    case Op::Neg:
    case Op::Shl:
    case Op::Shr:
    case Op::Cast: {
        const Wide exact = unwrapped(op, operands);
        return exact < lowest(result) || exact > highest(result);
    }
    default: return false;
    }
}

} // namespace heddle::reference
