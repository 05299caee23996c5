// The run-time type of a C++ type.
#pragma once

#include <heddle/halide_abi.h>

#include <type_traits>

namespace heddle::Runtime {

/// Specialise it, with a `static constexpr halide_type_t value`, to keep another C++ type in buffers.
template <typename T>
struct ElementType {
    static_assert(std::is_arithmetic_v<T> || std::is_pointer_v<T>, "not an element type");
    static constexpr halide_type_t value{std::is_pointer_v<T>          ? halide_type_handle
                                         : std::is_floating_point_v<T> ? halide_type_float
                                         : std::is_signed_v<T>         ? halide_type_int
                                                                       : halide_type_uint,
                                         std::is_same_v<T, bool> ? 1 : 8 * sizeof(T)};
};

#ifdef __FLT16_MANT_DIG__
template <>
struct ElementType<_Float16> {
    static constexpr halide_type_t value{halide_type_float, 16};
};
#endif

} // namespace heddle::Runtime

/// Programs written for Halide specialise this instead.
template <typename T>
constexpr halide_type_t halide_type_of() {
    return heddle::Runtime::ElementType<std::remove_cv_t<T>>::value;
}
