#include "scalars.h"

#include "conversions.h"

#include <fmt/core.h>

#include <bit>

namespace heddle::python {

namespace {

[[noreturn]] void refuse_value(Type type, nb::handle value, std::string_view name) {
    const std::string given = is_real(value) ? nb::repr(value).c_str() : nb::inst_name(value).c_str();
    fail(ErrorKind::Argument,
         fmt::format("\"{}\" takes a scalar of {}, but was given {}.", name, Runtime::detail::type_name(type), given),
         type.is_float() ? "Pass a number." : "Pass an integer in the range of that type.");
}

uint64_t float_bits(Type type, double value) {
    if (type.is_bfloat()) return bfloat16_t(value).to_bits();
    if (type.bits() == 16) return float16_t(value).to_bits();
    return type.bits() == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

} // namespace

void check_element_type(Type type) {
    const int bits = type.bits(), least = type.is_handle() ? 64 : type.is_float() ? 16 : 8;
    const bool has_width = bits >= least && bits <= (type.is_bfloat() ? 16 : 64) && std::has_single_bit(unsigned(bits));
    if (type.is_scalar() && (has_width || type.is_bool())) return;
    fail(ErrorKind::Argument,
         fmt::format("No element has the type {} with {} lanes.", Runtime::detail::type_name(type), type.lanes()),
         "Use Bool(), Int or UInt of 8 to 64 bits, Float of 16 to 64, or BFloat(16).");
}

nb::object read_scalar(Type type, const void *address) {
    uint64_t bits = 0;
    std::memcpy(&bits, address, type.bytes());
    if (type.is_bool()) return nb::bool_(bits != 0);
    if (type.is_int()) return nb::int_(static_cast<int64_t>(bits << (64 - type.bits())) >> (64 - type.bits()));
    if (!type.is_float()) return nb::int_(bits);
    if (type.is_bfloat()) return nb::float_(static_cast<double>(bfloat16_t::make_from_bits(bits)));
    if (type.bits() == 16) return nb::float_(static_cast<double>(float16_t::make_from_bits(bits)));
    return nb::float_(type.bits() == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                        : std::bit_cast<double>(bits));
}

uint64_t scalar_bits(Type type, nb::handle value, std::string_view name) {
    if (!is_real(value)) refuse_value(type, value, name);
    if (type.is_float()) return float_bits(type, static_cast<double>(nb::float_(value)));
    const nb::int_ number(value);
    if (!is_integer(value) && !number.equal(value)) refuse_value(type, value, name);
    if (type.is_int()) {
        int64_t signed_value = 0;
        if (!nb::try_cast(number, signed_value) || !type.can_represent(signed_value)) refuse_value(type, value, name);
        return static_cast<uint64_t>(signed_value) & (UINT64_MAX >> (64 - type.bits()));
    }
    uint64_t bits = 0;
    if (!nb::try_cast(number, bits) || bits > UINT64_MAX >> (64 - type.bits())) refuse_value(type, value, name);
    return bits;
}

} // namespace heddle::python
