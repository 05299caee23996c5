// The two 16-bit floating-point types, as C++ values. Header-only, so that buffers of them need no compiler library.
#pragma once

#include <cstdint>
#include <cstring>

namespace heddle {

namespace detail {

/// A sign, `ExponentBits` of exponent and the rest fraction. Every operation rounds once, to nearest even.
template <int ExponentBits>
class ShortFloat {
public:
    static constexpr int mantissa_bits = 15 - ExponentBits;
    static constexpr uint16_t sign_mask = 0x8000;
    static constexpr uint16_t mantissa_mask = (1 << mantissa_bits) - 1;
    static constexpr uint16_t exponent_mask = 0x7fff & ~mantissa_mask;

    ShortFloat() = default;
    explicit ShortFloat(double value) : bits_(narrow(value)) {}
    explicit ShortFloat(float value) : bits_(narrow(value)) {}
    explicit ShortFloat(int value) : bits_(narrow(value)) {}

#ifdef __FLT16_MANT_DIG__
    explicit ShortFloat(_Float16 value) : bits_(narrow(static_cast<double>(value))) {}
    explicit operator _Float16() const { return static_cast<_Float16>(widen()); }
#endif

    explicit operator double() const { return widen(); }
    explicit operator float() const { return static_cast<float>(widen()); }
    explicit operator int() const { return static_cast<int>(widen()); }

    static ShortFloat make_from_bits(uint16_t bits) {
        ShortFloat result;
        result.bits_ = bits;
        return result;
    }
    static ShortFloat make_zero() { return make_from_bits(0); }
    static ShortFloat make_negative_zero() { return make_from_bits(sign_mask); }
    static ShortFloat make_infinity() { return make_from_bits(exponent_mask); }
    static ShortFloat make_negative_infinity() { return make_from_bits(sign_mask | exponent_mask); }
    static ShortFloat make_nan() { return make_from_bits(exponent_mask | mantissa_mask); }

    uint16_t to_bits() const { return bits_; }
    bool is_nan() const { return (bits_ & ~sign_mask) > exponent_mask; }
    bool is_infinity() const { return (bits_ & ~sign_mask) == exponent_mask; }
    bool is_negative() const { return (bits_ & sign_mask) != 0; }
    bool is_zero() const { return (bits_ & ~sign_mask) == 0; }

    ShortFloat operator-() const { return make_from_bits(bits_ ^ sign_mask); }
    ShortFloat operator+(ShortFloat other) const { return ShortFloat(widen() + other.widen()); }
    ShortFloat operator-(ShortFloat other) const { return ShortFloat(widen() - other.widen()); }
    ShortFloat operator*(ShortFloat other) const { return ShortFloat(widen() * other.widen()); }
    ShortFloat operator/(ShortFloat other) const { return ShortFloat(widen() / other.widen()); }
    ShortFloat &operator+=(ShortFloat other) { return *this = *this + other; }
    ShortFloat &operator-=(ShortFloat other) { return *this = *this - other; }
    ShortFloat &operator*=(ShortFloat other) { return *this = *this * other; }
    ShortFloat &operator/=(ShortFloat other) { return *this = *this / other; }

    bool operator==(ShortFloat other) const { return widen() == other.widen(); }
    bool operator!=(ShortFloat other) const { return widen() != other.widen(); }
    bool operator<(ShortFloat other) const { return widen() < other.widen(); }
    bool operator>(ShortFloat other) const { return widen() > other.widen(); }
    bool operator<=(ShortFloat other) const { return widen() <= other.widen(); }
    bool operator>=(ShortFloat other) const { return widen() >= other.widen(); }

private:
    static constexpr int bias = (1 << (ExponentBits - 1)) - 1;

    static uint16_t narrow(double value) {
        uint64_t wide = 0;
        std::memcpy(&wide, &value, sizeof wide);
        const auto sign = static_cast<uint16_t>((wide >> 48) & sign_mask);
        const int exponent = static_cast<int>((wide >> 52) & 0x7ff) - 1023;
        const uint64_t fraction = wide & ((uint64_t{1} << 52) - 1);
        if (exponent == 1024 && fraction != 0) return sign | exponent_mask | (1 << (mantissa_bits - 1));
        if (exponent > bias) return sign | exponent_mask;

        const int below_normal = exponent < 1 - bias ? 1 - bias - exponent : 0;
        const int dropped = 52 - mantissa_bits + below_normal;
        if (dropped > 53) return sign;
        const uint64_t significand = fraction | (uint64_t{1} << 52);
        const uint64_t odd = (significand >> dropped) & 1;
        const uint64_t rounded = (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
        // The leading bit adds one to the exponent field, and a carry out of the fraction another.
        const auto field = static_cast<uint64_t>(exponent + below_normal + bias - 1);
        return static_cast<uint16_t>(sign | ((field << mantissa_bits) + rounded));
    }

    double widen() const {
        const int field = (bits_ & exponent_mask) >> mantissa_bits;
        const int fraction = bits_ & mantissa_mask;
        double magnitude = 0;
        if (field == 2 * bias + 1) {
            magnitude = fraction != 0 ? __builtin_nan("") : __builtin_inf();
        } else {
            const auto unit = static_cast<uint64_t>((field != 0 ? field : 1) - bias - mantissa_bits + 1023) << 52;
            std::memcpy(&magnitude, &unit, sizeof magnitude);
            magnitude *= field != 0 ? fraction + mantissa_mask + 1 : fraction;
        }
        return is_negative() ? -magnitude : magnitude;
    }

    uint16_t bits_ = 0;
};

} // namespace detail

/// IEEE 754 binary16.
using float16_t = detail::ShortFloat<5>;
/// The upper half of a float32.
using bfloat16_t = detail::ShortFloat<8>;

} // namespace heddle
