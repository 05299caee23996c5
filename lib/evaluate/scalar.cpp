#include "evaluate/scalar.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <fmt/core.h>
#include <limits>

namespace heddle::reference {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);
static_assert(std::endian::native == std::endian::little);

/// The layout of a 16-bit float.
struct ShortFormat {
    int fraction_bits, bias;

    uint64_t implicit_one() const { return uint64_t{1} << fraction_bits; }
    uint64_t infinity() const { return 0x8000 - implicit_one(); }
};

ShortFormat format_of(ir::Type type) {
    return type.code == ir::TypeCode::BFloat ? ShortFormat{7, 127} : ShortFormat{10, 15};
}

uint64_t encode_magnitude(ShortFormat format, long double magnitude) {
    if (std::isnan(magnitude)) return format.infinity() | format.implicit_one() >> 1;
    if (std::isinf(magnitude)) return format.infinity();
    if (magnitude == 0) return 0;
    const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
    const auto units = static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, format.fraction_bits - exponent)));
    // The implicit one, and a carry out of the fraction, both add to the exponent's field.
    const uint64_t encoded = (static_cast<uint64_t>(exponent + format.bias - 1) << format.fraction_bits) + units;
    return std::min(encoded, format.infinity());
}

long double decode_magnitude(ShortFormat format, uint64_t bits) {
    if (bits > format.infinity()) return std::numeric_limits<long double>::quiet_NaN();
    if (bits == format.infinity()) return std::numeric_limits<long double>::infinity();
    const int field = static_cast<int>(bits >> format.fraction_bits);
    const uint64_t units = bits % format.implicit_one() + (field > 0 ? format.implicit_one() : 0);
    return std::ldexp(static_cast<long double>(units), std::max(field, 1) - format.bias - format.fraction_bits);
}

} // namespace

Scalar from_bits(ir::Type type, uint64_t bits) {
    const int unused = 64 - type.bits;
    if (type.is_signed()) return {type, static_cast<uint64_t>(static_cast<int64_t>(bits << unused) >> unused)};
    return {type, bits << unused >> unused};
}

Scalar from_real(ir::Type type, long double value) {
    if (type.bits == 64) return {type, std::bit_cast<uint64_t>(static_cast<double>(value))};
    if (type.bits == 32) return {type, std::bit_cast<uint32_t>(static_cast<float>(value))};
    return {type, (std::signbit(value) ? 0x8000 : 0) | encode_magnitude(format_of(type), std::fabs(value))};
}

long double to_real(Scalar value) {
    if (value.type.is_signed()) return static_cast<int64_t>(value.bits);
    if (!value.type.is_float()) return value.bits;
    if (value.type.bits == 64) return std::bit_cast<double>(value.bits);
    if (value.type.bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(value.bits));
    const long double magnitude = decode_magnitude(format_of(value.type), value.bits & 0x7fff);
    return (value.bits & 0x8000) != 0 ? -magnitude : magnitude;
}

Scalar load(ir::Type type, const void *address) {
    uint64_t bits = 0;
    std::memcpy(&bits, address, type.bytes());
    return from_bits(type, bits);
}

void store(Scalar value, void *address) {
    std::memcpy(address, &value.bits, value.type.bytes());
}

bool same_value(Scalar a, Scalar b) {
    return a == b || (a.type == b.type && a.type.is_float() && std::isnan(to_real(a)) && std::isnan(to_real(b)));
}

std::string to_string(Scalar value) {
    if (value.type.is_float()) return fmt::format("{} ({:#x})", static_cast<double>(to_real(value)), value.bits);
    return value.type.is_signed() ? std::to_string(static_cast<int64_t>(value.bits)) : std::to_string(value.bits);
}

} // namespace heddle::reference
