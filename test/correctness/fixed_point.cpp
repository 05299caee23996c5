// The fixed-point functions against plain C++, and as coordinates.
#include "correctness/extremes.h"
#include "correctness/instruction_sets.h"
#include "lang/handles.h"

#include <random>

namespace heddle::test {
namespace {

using namespace ConciseCasts;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// An expression, and its value for given operands, before that is wrapped to its type.
struct Meaning {
    Expr expr;
    std::function<Wide(Wide a, Wide b)> value;
};

Wide number(reference::Scalar value) {
    return value.type.is_signed() ? Wide{static_cast<int64_t>(value.bits)} : Wide{value.bits};
}

Wide saturated(Type type, Wide value) {
    const Wide highest = (Wide{1} << (type.bits() - (type.is_int() ? 1 : 0))) - 1;
    return std::clamp(value, type.is_int() ? -highest - 1 : 0, highest);
}

/// A negative count shifts left.
template <typename T>
T shifted_right(T value, Wide count, bool rounds) {
    if (count <= 0) return count < -64 ? 0 : static_cast<T>(static_cast<UnsignedWide>(value) << -count);
    const T one_short = count > 128 ? value >> 127 >> 1 : value >> (count - 1);
    return (one_short >> 1) + (rounds ? one_short & 1 : 0);
}

Wide shifted_product(Type type, Wide a, Wide b, Wide count, bool rounds) {
    if (type.is_int()) return saturated(type, shifted_right(a * b, count, rounds));
    const UnsignedWide exact = shifted_right(static_cast<UnsignedWide>(a) * b, count, rounds);
    return saturated(type, static_cast<Wide>(std::min(exact, UnsignedWide{1} << 64)));
}

std::vector<Meaning> meanings(const Expr &a, const Expr &b) {
    const Type type = a.type();
    const int bits = type.bits();
    // From a little past the width one way to a little past it the other, and up to past twice the width.
    const Expr count = cast(Int(bits), b & 127) - 66, distance = cast(UInt(bits), u8(b) % 131);
    const auto distance_of = [](Wide q) { return (q & 255) % 131; };
    std::vector<Meaning> all{
        {saturating_add(a, b), [=](Wide p, Wide q) { return saturated(type, p + q); }},
        {saturating_sub(a, b), [=](Wide p, Wide q) { return saturated(type, p - q); }},
        {saturating_add(a, cast(type, 100)), [=](Wide p, Wide) { return saturated(type, p + 100); }},
        {saturating_sub(cast(type, 100), b), [=](Wide, Wide q) { return saturated(type, 100 - q); }},
        {halving_add(a, b), [](Wide p, Wide q) { return (p + q) >> 1; }},
        {halving_sub(a, b), [](Wide p, Wide q) { return (p - q) >> 1; }},
        {rounding_halving_add(a, b), [](Wide p, Wide q) { return (p + q + 1) >> 1; }},
        {rounding_shift_right(a, count), [](Wide p, Wide q) { return shifted_right(p, (q & 127) - 66, true); }},
        {rounding_shift_left(a, count), [](Wide p, Wide q) { return shifted_right(p, 66 - (q & 127), true); }},
        {rounding_shift_right(a, distance), [=](Wide p, Wide q) { return shifted_right(p, distance_of(q), true); }},
        {mul_shift_right(a, b, distance),
         [=](Wide p, Wide q) { return shifted_product(type, p, q, distance_of(q), false); }},
        {rounding_mul_shift_right(a, b, distance),
         [=](Wide p, Wide q) { return shifted_product(type, p, q, distance_of(q), true); }},
    };
    for (const int n : {0, 1, 3, bits - 1, bits, bits + 1}) {
        all.push_back({rounding_shift_right(a, n), [=](Wide p, Wide) { return shifted_right(p, n, true); }});
        all.push_back(
            {mul_shift_right(a, b, n), [=](Wide p, Wide q) { return shifted_product(type, p, q, n, false); }});
        all.push_back(
            {rounding_mul_shift_right(a, b, n), [=](Wide p, Wide q) { return shifted_product(type, p, q, n, true); }});
    }
    if (bits == 64) return all;

    const auto floor_mod = [](Wide p, Wide d) { return d == 0 ? 0 : (p % d + d) % d; };
    all.insert(
        all.end(),
        {{widening_add(a, b), [](Wide p, Wide q) { return p + q; }},
         {widening_sub(a, b), [](Wide p, Wide q) { return p - q; }},
         {widening_mul(a, b), [](Wide p, Wide q) { return p * q; }},
         {widening_shift_left(a, 5), [](Wide p, Wide) { return p * 32; }},
         {widening_shift_right(a, count), [](Wide p, Wide q) { return shifted_right(p, (q & 127) - 66, false); }},
         {fast_integer_modulo(a, u8(b)), [=](Wide p, Wide q) { return floor_mod(p, q & 255); }},
         {fast_integer_divide(a, u8(b)),
          [=](Wide p, Wide q) { return (q & 255) == 0 ? 0 : (p - floor_mod(p, q & 255)) / (q & 255); }},
         {fast_integer_divide_round_to_zero(a, u8(b)),
          [](Wide p, Wide q) { return (q & 255) == 0 ? 0 : p / (q & 255); }}});
    return all;
}

/// Every pair of extremes, and then random values of every size.
std::pair<Values, Values> operand_pairs(Type type, size_t count) {
    Values lefts, rights;
    for (const reference::Scalar a : extremes(type)) {
        for (const reference::Scalar b : extremes(type)) {
            lefts.push_back(a);
            rights.push_back(b);
        }
    }
    std::mt19937_64 engine(count);
    const auto draw = [&] {
        const auto bits = static_cast<int64_t>(engine());
        const uint64_t dropped = engine() % 2 == 0 ? 0 : engine() % type.bits();
        return reference::from_bits(lang::to_ir(type), bits >> (64 - type.bits() + dropped));
    };
    while (lefts.size() < count) {
        lefts.push_back(draw());
        rights.push_back(draw());
    }
    return {lefts, rights};
}

TEST_CASE("fixed-point functions agree with plain C++") {
    const Target target = GENERATE(from_range(targets_and_instruction_sets()));
    const Type type = GENERATE(Int(8), UInt(8), Int(16), UInt(16), Int(32), UInt(32), Int(64), UInt(64));
    const bool vectorized = !target.has_gpu_feature() && (target != host() || GENERATE(false, true));
    CAPTURE(target.to_string(), type, vectorized);
    const auto [lefts, rights] = operand_pairs(type, target.has_gpu_feature() ? 400 : 4000);
    const std::vector<Meaning> all = meanings(buffer_of(lefts)(x), buffer_of(rights)(x));
    std::vector<Expr> exprs;
    for (const Meaning &meaning : all) exprs.push_back(meaning.expr);
    Func f("f");
    f(x) = Tuple(exprs);
    if (vectorized) f.vectorize(x, target.natural_vector_size(type));
    spread(f, x, target);
    const Realization out = f.realize({static_cast<int>(lefts.size())}, target);

    for (size_t k = 0; k < all.size(); k++) {
        const ir::Type result = lang::to_ir(exprs[k].type());
        const auto *data = static_cast<const std::byte *>(out[k].data());
        for (size_t i = 0; i < lefts.size(); i++) {
            const Wide exact = all[k].value(number(lefts[i]), number(rights[i]));
            const reference::Scalar expected = reference::from_bits(result, static_cast<uint64_t>(exact));
            if (const reference::Scalar got = reference::load(result, data + i * result.bytes()); got != expected) {
                FAIL(exprs[k] << " of " << to_string(lefts[i]) << " and " << to_string(rights[i]) << " is "
                              << to_string(got) << ", and should be " << to_string(expected));
            }
        }
    }
    SUCCEED();
}

TEST_CASE("fixed-point functions as coordinates need only what they read") {
    const Target target = each_target();
    const Expr byte = noise(UInt(8), {{0, 40}})(x);
    const auto [coordinate, first, last] = GENERATE_COPY(table<Expr, int, int>({
        {halving_add(x, 7), 3, 23},
        {rounding_halving_add(x, -8), -4, 16},
        {halving_sub(10, x), -15, 5},
        {rounding_shift_right(x, 2), 0, 10},
        {saturating_add(x, 5), 5, 44},
        {saturating_sub(u8(x), u8(10)), 0, 29},
        {mul_shift_right(x, 43691, 17), 0, 13},
        {rounding_mul_shift_right(i16(x), i16(8192), 15), 0, 10},
        {fast_integer_divide(x, u8(3)), 0, 13},
        {widening_add(byte, byte), 0, 510},
        {rounding_shift_right(byte, 4), 0, 16},
        {extract_bits<uint8_t>(byte, 5), 0, 7},
        {i32(clamp(saturating_add(i64(x), i64(byte)), 0, 99)), 0, 99},
    }));
    CAPTURE(coordinate);
    Func f("f");
    f(x) = noise(Int(16), {{first, last - first + 1}})(coordinate);
    f.vectorize(x, 4);
    spread(f, x, target);
    verify(f, target, {{0, 40}});
}

} // namespace
} // namespace heddle::test
