// The types of values.
#pragma once

#include <heddle/float16.h>
#include <heddle/runtime_buffer.h>

#include <iosfwd>

namespace heddle {

template <>
struct Runtime::ElementType<float16_t> {
    static constexpr halide_type_t value{halide_type_float, 16};
};

template <>
struct Runtime::ElementType<bfloat16_t> {
    static constexpr halide_type_t value{halide_type_bfloat, 16};
};

class Expr;

/// Expressions are scalars, so their types have one lane: it is the schedule that makes vectors.
class HEDDLE_EXPORT Type {
public:
    static constexpr halide_type_code_t Int = halide_type_int, UInt = halide_type_uint, Float = halide_type_float,
                                        BFloat = halide_type_bfloat, Handle = halide_type_handle;

    constexpr Type() = default;
    constexpr Type(halide_type_code_t code, int bits, int lanes = 1)
        : type_(code, static_cast<uint8_t>(bits), static_cast<uint16_t>(lanes)) {}
    constexpr Type(const halide_type_t &type) : type_(type) {}
    constexpr operator halide_type_t() const { return type_; }

    constexpr halide_type_code_t code() const { return type_.code; }
    constexpr int bits() const { return type_.bits; }
    constexpr int bytes() const { return type_.bytes(); }
    constexpr int lanes() const { return type_.lanes; }

    constexpr Type with_code(halide_type_code_t new_code) const { return {new_code, bits(), lanes()}; }
    constexpr Type with_bits(int new_bits) const { return {code(), new_bits, lanes()}; }
    constexpr Type with_lanes(int new_lanes) const { return {code(), bits(), new_lanes}; }
    constexpr Type element_of() const { return with_lanes(1); }
    constexpr Type widen() const { return with_bits(is_bool() ? 8 : 2 * bits()); }
    constexpr Type narrow() const { return with_bits(bits() == 8 ? 1 : bits() / 2); }

    constexpr bool is_bool() const { return is_uint() && bits() == 1; }
    constexpr bool is_int() const { return code() == Int; }
    constexpr bool is_uint() const { return code() == UInt; }
    constexpr bool is_int_or_uint() const { return is_int() || is_uint(); }
    constexpr bool is_float() const { return code() == Float || is_bfloat(); }
    constexpr bool is_bfloat() const { return code() == BFloat; }
    constexpr bool is_handle() const { return code() == Handle; }
    constexpr bool is_scalar() const { return lanes() == 1; }
    constexpr bool is_vector() const { return lanes() != 1; }

    /// Whether overflow is defined, and wraps.
    constexpr bool can_overflow_int() const { return is_int() && bits() <= 16; }
    constexpr bool can_overflow() const { return is_uint() || can_overflow_int(); }

    /// Whether the value is an integer type's highest, or its lowest.
    constexpr bool is_max(uint64_t value) const {
        return is_int_or_uint() && bits() > 0 && value == (UINT64_MAX >> (64 - bits()) >> is_int());
    }
    constexpr bool is_max(int64_t value) const { return value > 0 && is_max(static_cast<uint64_t>(value)); }
    constexpr bool is_min(uint64_t value) const { return is_uint() && value == 0; }
    constexpr bool is_min(int64_t value) const { return is_int() ? is_max(~value) : is_uint() && value == 0; }

    /// Whether it holds every value of `other`, or that value, exactly.
    bool can_represent(Type other) const;
    bool can_represent(int64_t value) const;
    bool can_represent(uint64_t value) const;
    bool can_represent(double value) const;
    /// For a float type, the infinities.
    Expr min(SourceLocation where = SourceLocation::here()) const;
    Expr max(SourceLocation where = SourceLocation::here()) const;

    constexpr bool operator==(const Type &other) const { return type_ == other.type_; }
    constexpr bool operator!=(const Type &other) const { return type_ != other.type_; }
    constexpr bool operator==(const halide_type_t &other) const { return type_ == other; }
    constexpr bool operator!=(const halide_type_t &other) const { return type_ != other; }
    constexpr bool operator<(const Type &other) const { return type_ < other.type_; }

private:
    halide_type_t type_{halide_type_handle, 0, 0};
};

constexpr Type Int(int bits, int lanes = 1) {
    return {Type::Int, bits, lanes};
}
constexpr Type UInt(int bits, int lanes = 1) {
    return {Type::UInt, bits, lanes};
}
constexpr Type Float(int bits, int lanes = 1) {
    return {Type::Float, bits, lanes};
}
constexpr Type BFloat(int bits, int lanes = 1) {
    return {Type::BFloat, bits, lanes};
}
constexpr Type Bool(int lanes = 1) {
    return UInt(1, lanes);
}
constexpr Type Handle(int lanes = 1) {
    return {Type::Handle, 64, lanes};
}

template <typename T>
constexpr Type type_of() {
    return halide_type_of<std::remove_cv_t<T>>();
}

HEDDLE_EXPORT std::ostream &operator<<(std::ostream &stream, const Type &type);

} // namespace heddle
