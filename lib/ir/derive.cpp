#include "ir/derive.h"

#include <algorithm>
#include <bit>

namespace heddle::ir {
namespace {

Range negated(Range a) {
    return a * Range{-1, -1};
}

/// The greatest absolute value.
int64_t magnitude(Range a) {
    return std::max(a.max, negated(a).max);
}

Range quotient(Range a, Range b) {
    if (b.min < 1) {
        int64_t most = magnitude(a);
        if (a.min >= 0 && b.min >= 0) return {0, most};
        return most == Range::no_max ? Range{} : Range{-most, most};
    }
    return {a.has_min() ? euclidean_div(a.min, a.min < 0 ? b.min : b.max) : Range::no_min,
            a.has_max() ? euclidean_div(a.max, a.max < 0 ? b.max : b.min) : Range::no_max};
}

Range remainder(Range a, Range b) {
    int64_t limit = magnitude(b) == Range::no_max ? Range::no_max : std::max<int64_t>(magnitude(b) - 1, 0);
    return {0, a.min >= 0 ? std::min(a.max, limit) : limit};
}

Range bitwise(Op op, Range a, Range b) {
    if (op == Op::And && (a.min >= 0 || b.min >= 0))
        return {0, std::min(a.min >= 0 ? a.max : Range::no_max, b.min >= 0 ? b.max : Range::no_max)};
    if (a.min < 0 || b.min < 0) return {};
    return {0, int64_t((uint64_t{1} << std::bit_width(uint64_t(std::max(a.max, b.max)))) - 1)};
}

Range shifted(Op op, Range a, Range count) {
    if (count.min < 0) return {};
    auto power = [](int64_t n) { return n > 62 ? Range::no_max : int64_t{1} << n; };
    Range factor{power(std::min<int64_t>(count.min, 62)), power(count.max)};
    return op == Op::Shl ? a * factor : quotient(a, factor);
}

/// The range before wrapping.
Range exact_range(const Node &node) {
    auto operand = [&](size_t i) { return node.operands[i]->range; };
    switch (node.op) {
    case Op::Const: return {node.value, node.value};
    case Op::Symbol: return node.range;
    case Op::Sum: {
        Range sum{node.value, node.value};
        for (size_t i = 0; i < node.operands.size(); i++)
            sum = sum + operand(i) * Range{node.coefficients[i], node.coefficients[i]};
        return sum;
    }
    case Op::Add: return operand(0) + operand(1);
    case Op::Sub: return operand(0) + negated(operand(1));
    case Op::Mul: return operand(0) * operand(1);
    case Op::Div: return quotient(operand(0), operand(1));
    case Op::Mod: return remainder(operand(0), operand(1));
    case Op::Min: return {std::min(operand(0).min, operand(1).min), std::min(operand(0).max, operand(1).max)};
    case Op::Max: return {std::max(operand(0).min, operand(1).min), std::max(operand(0).max, operand(1).max)};
    case Op::Abs: return {0, magnitude(operand(0))};
    case Op::AbsDiff: return {0, magnitude(operand(0) + negated(operand(1)))};
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(node.op, operand(0), operand(1));
    case Op::Shl:
    case Op::Shr: return shifted(node.op, operand(0), operand(1));
    case Op::Popcount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, node.type.bits};
    case Op::Select: return hull(operand(1), operand(2));
    case Op::Cast:
    case Op::Likely: return operand(0);
    case Op::SaturatingCast: {
        Range limits = Range::of(node.type);
        return {std::clamp(operand(0).min, limits.min, limits.max), std::clamp(operand(0).max, limits.min, limits.max)};
    }
    default: return {};
    }
}

} // namespace

Range derive_range(const Node &node) {
    if (!node.type.is_integer()) return {};
    Range range = exact_range(node), limits = Range::of(node.type);
    if (node.op == Op::Symbol) return intersect(range, limits);
    if (node.type.is_index() && node.op != Op::Cast) return range;
    // A half-open range says nothing of an operation that wraps.
    return range.fits(node.type) ? range : limits;
}

Congruence derive_congruence(const Node &node) {
    if (!node.type.is_index()) return {};
    auto operand = [&](size_t i) { return node.operands[i]->congruence; };
    switch (node.op) {
    case Op::Const: return {0, node.value};
    case Op::Symbol: return node.congruence;
    case Op::Sum: {
        Congruence sum{0, node.value};
        for (size_t i = 0; i < node.operands.size(); i++) sum = sum + operand(i) * Congruence{0, node.coefficients[i]};
        return sum;
    }
    case Op::Mul: return operand(0) * operand(1);
    case Op::Min:
    case Op::Max: return hull(operand(0), operand(1));
    case Op::Select: return hull(operand(1), operand(2));
    case Op::Div: {
        Congruence a = operand(0), b = operand(1);
        if (b.modulus != 0 || b.remainder <= 0 || a.modulus == 0 || a.modulus % b.remainder != 0) return {};
        return {a.modulus / b.remainder, a.remainder / b.remainder};
    }
    case Op::Mod: {
        Congruence b = operand(1);
        return b.modulus == 0 && b.remainder > 0 ? operand(0) + Congruence{b.remainder, 0} : Congruence{};
    }
    default: return {};
    }
}

} // namespace heddle::ir
