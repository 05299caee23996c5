#include "arith/fold.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

namespace heddle::ir {
namespace {

using Wide = __int128;

Wide integer_value(Expr e) {
    return e.type().is_signed() ? Wide(e->value) : Wide(uint64_t(e->value));
}

Wide lowest(Type type) {
    return type.is_signed() ? -(Wide(1) << (type.bits - 1)) : 0;
}

Wide highest(Type type) {
    return (Wide(1) << (type.bits - type.is_signed())) - 1;
}

Wide shift_left(Wide value, Wide count) {
    if (count >= 0) return count >= 64 ? 0 : Wide(uint64_t(value) << count);
    return value >> std::min<Wide>(-count, 64);
}

std::optional<Wide> fold_integers(Op op, int bits, Wide a, Wide b) {
    auto modulo = [&] { return (a % b + (b < 0 ? -b : b)) % b; };
    uint64_t pattern = uint64_t(a) << (64 - bits) >> (64 - bits);
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return Wide(uint64_t(a) * uint64_t(b));
    case Op::Div: return b == 0 ? 0 : (a - modulo()) / b;
    case Op::Mod: return b == 0 ? 0 : modulo();
    case Op::DivTrunc: return b == 0 ? 0 : a / b;
    case Op::ModTrunc: return b == 0 ? 0 : a % b;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::Abs: return a < 0 ? -a : a;
    case Op::AbsDiff: return a < b ? b - a : a - b;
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
    case Op::LeadingZeros: return std::countl_zero(pattern) - (64 - bits);
    case Op::TrailingZeros: return std::min(std::countr_zero(pattern), bits);
    default: return {};
    }
}

/// Double has over twice the precision of the narrower types, so rounding its result again loses nothing.
std::optional<double> fold_floats(Op op, double a, double b) {
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Min: return a < b ? a : b;
    case Op::Max: return a > b ? a : b;
    case Op::Neg: return -a;
    case Op::Abs: return std::fabs(a);
    case Op::AbsDiff: return std::fabs(a - b);
    case Op::Eq: return a == b;
    case Op::Lt: return a < b;
    case Op::Le: return a <= b;
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Round: return std::nearbyint(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Sqrt: return std::sqrt(a);
    default: return {};
    }
}

/// Rounds to odd, so that rounding again to a narrower float gives what rounding once would.
double to_double_for_narrowing(Wide value) {
    auto size = uint64_t(value < 0 ? -value : value);
    int excess = std::max(int(std::bit_width(size)) - 53, 0);
    uint64_t kept = size >> excess | uint64_t(size >> excess << excess != size);
    return std::ldexp(value < 0 ? -double(kept) : double(kept), excess);
}

Expr fold_cast(Op op, Type type, Expr operand) {
    Arena &arena = operand.arena();
    if (operand.type().is_float()) {
        double value = operand->float_value();
        if (type.is_float()) return arena.real(type, value);
        if (type.is_bool()) return arena.boolean(value != 0);
        Wide whole = std::isnan(value) ? 0 : Wide(std::clamp(value, -1e30, 1e30));
        return arena.integer(type, int64_t(std::clamp(whole, lowest(type), highest(type))));
    }
    Wide value = integer_value(operand);
    if (type.is_float()) return arena.real(type, type.bits == 64 ? double(value) : to_double_for_narrowing(value));
    if (op == Op::SaturatingCast) value = std::clamp(value, lowest(type), highest(type));
    return arena.integer(type, int64_t(value));
}

Expr fold_reinterpret(Type type, Expr operand) {
    Arena &arena = operand.arena();
    int64_t pattern = operand->value;
    if (type.bits == 16 && (type.is_float() || operand.type().is_float())) return {};
    if (operand.type().is_float() && std::isnan(operand->float_value())) return {};
    if (operand.type() == float32_type) pattern = std::bit_cast<int32_t>(float(operand->float_value()));
    if (!type.is_float()) return arena.integer(type, pattern);
    double value = type.bits == 32 ? std::bit_cast<float>(int32_t(pattern)) : std::bit_cast<double>(pattern);
    return std::isnan(value) ? Expr() : arena.real(type, value);
}

} // namespace

Expr fold(Op op, Type type, llvm::ArrayRef<Expr> operands) {
    Expr a = operands.front(), b = operands.back();
    Arena &arena = a.arena();
    if (op == Op::Likely || op == Op::Freeze) return a;
    if (op == Op::Cast || op == Op::SaturatingCast) return fold_cast(op, type, a);
    if (op == Op::Reinterpret) return fold_reinterpret(type, a);
    if (op == Op::Fma) {
        double x = a->float_value(), y = operands[1]->float_value(), z = b->float_value();
        return arena.real(type, type.bits == 64 ? std::fma(x, y, z) : std::fma(float(x), float(y), float(z)));
    }
    if (op == Op::Mod && type.is_float()) {
        // Each step rounds, to float32 at least.
        auto rounded = [&](double value) { return type.bits == 64 ? value : float(value); };
        double x = a->float_value(), y = b->float_value();
        return arena.real(type, rounded(x - rounded(y * std::floor(rounded(x / y)))));
    }
    if (a.type().is_float()) {
        std::optional<double> value = fold_floats(op, a->float_value(), b->float_value());
        if (!value) return {};
        return type.is_bool() ? arena.boolean(*value != 0) : arena.real(type, *value);
    }
    std::optional<Wide> value = fold_integers(op, a.type().bits, integer_value(a), integer_value(b));
    return value ? arena.integer(type, int64_t(*value)) : Expr();
}

} // namespace heddle::ir
