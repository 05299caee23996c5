// The type of one value. There are no vector types: a value is a vector when it depends on a vectorized loop.
#pragma once

#include <cstdint>
#include <string>

namespace heddle::ir {

enum class TypeCode : uint8_t {
    Int,
    UInt, ///< With one bit, bool.
    Float,
    BFloat,
    Handle,
    Index, ///< Coordinates, extents and offsets: a mathematical integer, held in 64 bits. Never the user's type.
};

struct Type {
    TypeCode code = TypeCode::Int;
    uint8_t bits = 32;

    bool operator==(const Type &) const = default;
    bool is_bool() const { return code == TypeCode::UInt && bits == 1; }
    bool is_index() const { return code == TypeCode::Index; }
    bool is_float() const { return code == TypeCode::Float || code == TypeCode::BFloat; }
    bool is_signed() const { return code == TypeCode::Int || code == TypeCode::Index; }
    bool is_integer() const { return is_signed() || code == TypeCode::UInt; }
    int bytes() const { return (bits + 7) / 8; }
};

inline constexpr Type bool_type{TypeCode::UInt, 1};
inline constexpr Type int32_type{TypeCode::Int, 32};
inline constexpr Type int64_type{TypeCode::Int, 64};
inline constexpr Type handle_type{TypeCode::Handle, 64};
inline constexpr Type float32_type{TypeCode::Float, 32};
inline constexpr Type index_type{TypeCode::Index, 64};

/// "uint8", "bfloat16", "bool", "index".
std::string to_string(Type type);

} // namespace heddle::ir
