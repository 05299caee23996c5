// Converting samples from one type to another.
#include <heddle/image_io.h>

#include <limits>

namespace heddle::Tools::detail {
namespace {

template <typename To, typename From>
To convert_sample(From value) {
    constexpr To to_max = std::numeric_limits<To>::max();
    constexpr From from_max = std::numeric_limits<From>::max();
    constexpr bool from_float = std::is_floating_point_v<From>, to_float = std::is_floating_point_v<To>;
    if constexpr (std::is_same_v<From, bool> || std::is_same_v<To, bool> || (from_float && to_float)) {
        return static_cast<To>(value);
    } else if constexpr (to_float) {
        return static_cast<To>(value) / static_cast<To>(from_max);
    } else if constexpr (from_float) {
        if (!(value > 0)) return 0; // NaN too.
        // A float is scaled as a float, so that one written as 2.5f / 255 is a tie, and rounds up.
        using Real = std::conditional_t<sizeof(To) <= 2, From, double>;
        const double scaled = static_cast<Real>(value) * static_cast<Real>(to_max);
        return value >= 1 ? to_max : static_cast<To>(scaled + 0.5); // NOLINT(bugprone-incorrect-roundings)
    } else if constexpr (sizeof(To) >= sizeof(From)) {
        return static_cast<To>(value * (to_max / from_max));
    } else {
        constexpr From step = from_max / to_max;
        return static_cast<To>(value / step + (value % step > step / 2));
    }
}

/// Calls `visit` with a value of the C++ type that stands for `type`; for a signed integer, the unsigned one.
template <typename Visit>
void with_sample_type(halide_type_t type, const Visit &visit) {
    const bool integer = type.code == halide_type_int || type.code == halide_type_uint;
    if (integer && type.bits == 1) return visit(bool{});
    if (integer && type.bits == 8) return visit(uint8_t{});
    if (integer && type.bits == 16) return visit(uint16_t{});
    if (integer && type.bits == 32) return visit(uint32_t{});
    if (integer && type.bits == 64) return visit(uint64_t{});
    if (type.code == halide_type_float && type.bits == 32) return visit(float{});
    if (type.code == halide_type_float && type.bits == 64) return visit(double{});
    throw RuntimeError(ErrorKind::Argument, "Images of " + Runtime::detail::type_name(type) +
                                                " cannot be converted.\nCast to float32 in the pipeline.");
}

} // namespace

Runtime::Buffer<> convert_image(const halide_buffer_t &image, halide_type_t type) {
    // Dense and nested alike, so that one flat loop serves.
    const Runtime::Buffer<const void> source = Runtime::Buffer<const void>(image).copy();
    Runtime::Buffer<> result(type, nullptr, source.dimensions(), source.raw_buffer()->dim);
    with_sample_type(source.type(), [&]<typename From>(From) {
        with_sample_type(type, [&]<typename To>(To) {
            result.allocate();
            const auto *from = static_cast<const From *>(source.data());
            auto *to = static_cast<To *>(result.data());
            for (size_t i = 0, count = result.number_of_elements(); i < count; ++i) to[i] = convert_sample<To>(from[i]);
        });
    });
    return result;
}

} // namespace heddle::Tools::detail
