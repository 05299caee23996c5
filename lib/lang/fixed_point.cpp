// The fixed-point functions, written as their definitions: widen, compute, narrow. That is the form in which bounds
// are exact, and codegen/idioms.cpp finds the instruction, whether the form came from here or from the user. There
// is nothing wider than 64 bits, so those have forms of their own.
#include "lang/checks.h"

#include <heddle/fixed_point.h>
#include <heddle/operators.h>

#include <algorithm>

namespace heddle {

using namespace lang;
using ir::Op;

namespace {

/// The operands of one call, each checked as it is taken.
struct Operands {
    const char *what;
    SourceLocation where;

    Expr number(const Expr &a) const { return Handles::expr(numeric_node(a, what, where)); }

    Expr integer(const Expr &a) const {
        const Node &node = integer_node(a, what, where);
        if (node->type.is_bool())
            refuse_definition(where, fmt::format("{} needs an integer, but {} is bool.", what, to_string(node)),
                              "Cast it to an integer type.");
        return Handles::expr(node);
    }

    Type widened(const Type &type) const {
        if (type.bits() == 64)
            refuse_definition(where, fmt::format("{} cannot widen {}.", what, to_string(to_ir(type))),
                              "Give it operands of at most 32 bits, or use the plain operator.");
        return type.is_float() ? Float(2 * type.bits()) : type.with_bits(std::max(8, 2 * type.bits()));
    }
};

Type promoted(const Expr &a, const Expr &b) {
    return to_public(promoted_type(to_ir(a.type()), to_ir(b.type())));
}

Expr with_bits(int bits, const Expr &a) {
    return cast(a.type().with_bits(bits), a);
}

/// For the overloads that take an int. Every count from 128 up means the same.
Expr literal_count(int count) {
    return Expr(static_cast<uint8_t>(std::abs(std::clamp(count, -128, 128))));
}

Expr widening(Op op, const Expr &left, const Expr &right, const char *what) {
    const Operands given{what, location_of(left, right)};
    const Expr a = given.number(left), b = given.number(right);
    const Type type = promoted(a, b);
    Type wide = given.widened(type);
    if (op == Op::Sub && wide.is_uint()) wide = Int(wide.bits());
    const auto widen = [&](const Expr &e) { return Handles::node(cast(wide, op == Op::Mul ? e : cast(type, e))); };
    return Handles::expr(make_binary(op, widen(a), widen(b)), given.where);
}

Expr widening_shift(Op op, const Expr &value, const Expr &distance, const char *what) {
    const Operands given{what, location_of(value, distance)};
    const Expr a = given.integer(value), count = given.integer(distance);
    const Type wide = given.widened(a.type().with_bits(promoted(a, count).bits()));
    return {op == Op::Shl ? cast(wide, a) << count : cast(wide, a) >> count, given.where};
}

Expr widen_right(Op op, const Expr &wide, const Expr &narrow, const char *what) {
    const Operands given{what, location_of(wide, narrow)};
    const Node a = Handles::node(given.integer(wide)), b = Handles::node(given.integer(narrow));
    if (a->type.code != b->type.code || a->type.bits != 2 * b->type.bits)
        refuse_definition(given.where,
                          fmt::format("{} needs its first operand to be the second's type at twice the width, but they "
                                      "are {} and {}.",
                                      what, to_string(a->type), to_string(b->type)),
                          "Cast one of them, or use the plain operator.");
    return Handles::expr(make_binary(op, a, make_cast(a->type, b)), given.where);
}

Expr saturating_64(Op op, const Expr &a, const Expr &b) {
    const Type type = a.type();
    if (type.is_uint()) return op == Op::Add ? a + min(b, ~a) : max(a, b) - b;
    if (op == Op::Add) return clamp(a, type.min() - min(b, 0), type.max() - max(b, 0)) + b;
    return clamp(a, type.min() + max(b, 0), type.max() + min(b, 0)) - b;
}

Expr saturating(Op op, const Expr &left, const Expr &right, const char *what) {
    const Operands given{what, location_of(left, right)};
    const Type type = promoted(given.number(left), given.number(right));
    const Expr a = cast(type, left), b = cast(type, right);
    // The range of a float includes the infinities.
    if (type.is_float()) return {op == Op::Add ? a + b : a - b, given.where};
    if (type.bits() == 64) return {saturating_64(op, a, b), given.where};
    return {saturating_cast(type, widening(op, a, b, what)), given.where};
}

Expr halving(Op op, bool rounds, const Expr &left, const Expr &right, const char *what) {
    const Operands given{what, location_of(left, right)};
    const Type type = promoted(given.integer(left), given.integer(right));
    const Expr a = cast(type, left), b = cast(type, right);
    if (type.bits() < 64) {
        const Expr exact = widening(op, a, b, what);
        return {cast(type, (rounds ? exact + 1 : exact) >> 1), given.where};
    }
    if (op == Op::Sub) return {(a >> 1) - (b >> 1) - (~a & b & 1), given.where};
    return {(a >> 1) + (b >> 1) + ((rounds ? a | b : a & b) & 1), given.where};
}

/// `a >> count` or `a << count`, plus the highest bit that a shift to the right dropped.
Expr shift_and_round(Op op, const Expr &a, const Expr &count) {
    if (op == Op::Shl && count.type().is_uint()) return a << count;
    const Expr drops = op == Op::Shr ? count > 0 : count < 0;
    const Expr one_short = op == Op::Shr ? a >> (max(count, 1) - 1) : a << (min(count, -1) + 1);
    return (op == Op::Shr ? a >> count : a << count) + select(drops, one_short & 1, 0);
}

/// A rounding shift by a constant from 1 to `bits`, of a value with room for the rounding. Otherwise undefined.
Expr round_and_shift(const Expr &wide, const Expr &count, int bits) {
    const std::optional<int64_t> n = integer_value(Handles::node(count));
    if (!n || *n < 1 || *n > bits) return {};
    return (wide + cast(wide.type(), Expr(int64_t{1} << (*n - 1)))) >> static_cast<int>(*n);
}

Expr rounding_shift(Op op, const Expr &value, const Expr &distance, const char *what) {
    const Operands given{what, location_of(value, distance)};
    const int bits = promoted(given.integer(value), given.integer(distance)).bits();
    const Expr a = with_bits(bits, value), count = with_bits(bits, distance);
    if (op == Op::Shr && bits < 64) {
        const Expr shifted = round_and_shift(with_bits(2 * bits, a), count, bits);
        if (shifted.defined()) return {cast(a.type(), shifted), given.where};
    }
    return {shift_and_round(op, a, count), given.where};
}

/// Bits 64 to 127 of the product.
Expr high_product(const Expr &a, const Expr &b) {
    const Expr x = cast<uint64_t>(a), y = cast<uint64_t>(b), mask(uint64_t{0xffffffff});
    const Expr first = (x >> 32) * (y & mask) + (((x & mask) * (y & mask)) >> 32);
    const Expr second = (x & mask) * (y >> 32) + (first & mask);
    Expr high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
    if (a.type().is_int()) high = high - select(a < 0, y, 0) - select(b < 0, x, 0);
    return cast(a.type(), high);
}

Expr multiply_and_shift_64(bool rounds, const Expr &a, const Expr &b, const Expr &count) {
    const Type type = a.type();
    const Expr low = cast<uint64_t>(a) * cast<uint64_t>(b), high = high_product(a, b);
    const auto bits_from = [&](const Expr &n) {
        return select(n < 64, cast(type, (low >> n) | (cast<uint64_t>(high) << (64 - n))), high >> (n - 64));
    };
    const Expr shifted = bits_from(count);
    const Expr fits = type.is_int() ? (high >> count) == (shifted >> 63) : (high >> count) == 0;
    const Expr result =
        rounds ? saturating_64(Op::Add, shifted, select(count > 0, bits_from(count - 1) & 1, 0)) : shifted;
    return select(fits, result, high < 0, type.min(), type.max());
}

Expr multiply_and_shift(bool rounds, const Expr &left, const Expr &right, const Expr &distance, const char *what) {
    const Operands given{what, location_of(left, right, distance)};
    const Type common = promoted(given.integer(left), given.integer(right));
    if (given.integer(distance).type().is_int())
        refuse_definition(given.where,
                          fmt::format("The count of {}, {}, is signed.", what, to_string(Handles::node(distance))),
                          "Cast it to an unsigned type, or pass a plain int.");
    const Type type = common.with_bits(std::max(common.bits(), distance.type().bits()));
    const Expr a = cast(type, cast(common, left)), b = cast(type, cast(common, right));
    const Expr count = with_bits(type.bits(), distance);
    if (type.bits() == 64) return {multiply_and_shift_64(rounds, a, b, count), given.where};

    const Expr product = widening(Op::Mul, a, b, what);
    Expr shifted = rounds ? round_and_shift(product, count, type.bits()) : product >> count;
    if (!shifted.defined()) shifted = shift_and_round(Op::Shr, product, count);
    return {saturating_cast(type, shifted), given.where};
}

Expr multiply_and_shift(bool rounds, const Expr &a, const Expr &b, int count, const char *what) {
    if (count < 0)
        refuse_definition(location_of(a, b), fmt::format("The count of {}, {}, is negative.", what, count),
                          "To scale the product up, shift an operand left.");
    return multiply_and_shift(rounds, a, b, Expr(static_cast<uint8_t>(std::min(count, 255))), what);
}

} // namespace

#define HEDDLE_DEFINE_BINARY(name, kind, ...)                                                                          \
    Expr name(Expr a, Expr b) {                                                                                        \
        return kind(__VA_ARGS__, a, b, #name);                                                                         \
    }
#define HEDDLE_DEFINE_SHIFT(name, kind, op, opposite)                                                                  \
    HEDDLE_DEFINE_BINARY(name, kind, op)                                                                               \
    Expr name(Expr a, int count) {                                                                                     \
        return kind(count < 0 ? (opposite) : (op), a, literal_count(count), #name);                                    \
    }
#define HEDDLE_DEFINE_PRODUCT(name, rounds)                                                                            \
    Expr name(Expr a, Expr b, Expr count) {                                                                            \
        return multiply_and_shift(rounds, a, b, count, #name);                                                         \
    }                                                                                                                  \
    Expr name(Expr a, Expr b, int count) {                                                                             \
        return multiply_and_shift(rounds, a, b, count, #name);                                                         \
    }

HEDDLE_DEFINE_BINARY(widening_add, widening, Op::Add)
HEDDLE_DEFINE_BINARY(widening_sub, widening, Op::Sub)
HEDDLE_DEFINE_BINARY(widening_mul, widening, Op::Mul)
HEDDLE_DEFINE_BINARY(widen_right_add, widen_right, Op::Add)
HEDDLE_DEFINE_BINARY(widen_right_sub, widen_right, Op::Sub)
HEDDLE_DEFINE_BINARY(widen_right_mul, widen_right, Op::Mul)
HEDDLE_DEFINE_BINARY(saturating_add, saturating, Op::Add)
HEDDLE_DEFINE_BINARY(saturating_sub, saturating, Op::Sub)
HEDDLE_DEFINE_BINARY(halving_add, halving, Op::Add, false)
HEDDLE_DEFINE_BINARY(halving_sub, halving, Op::Sub, false)
HEDDLE_DEFINE_BINARY(rounding_halving_add, halving, Op::Add, true)
HEDDLE_DEFINE_SHIFT(widening_shift_left, widening_shift, Op::Shl, Op::Shr)
HEDDLE_DEFINE_SHIFT(widening_shift_right, widening_shift, Op::Shr, Op::Shl)
HEDDLE_DEFINE_SHIFT(rounding_shift_left, rounding_shift, Op::Shl, Op::Shr)
HEDDLE_DEFINE_SHIFT(rounding_shift_right, rounding_shift, Op::Shr, Op::Shl)
HEDDLE_DEFINE_PRODUCT(mul_shift_right, false)
HEDDLE_DEFINE_PRODUCT(rounding_mul_shift_right, true)

#undef HEDDLE_DEFINE_PRODUCT
#undef HEDDLE_DEFINE_SHIFT
#undef HEDDLE_DEFINE_BINARY

} // namespace heddle
