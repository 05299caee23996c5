#include "values.h"

#include "options.h"

#include <heddle/float16.h>

#include <charconv>
#include <cstring>
#include <random>

namespace heddle::runner {

namespace {

template <typename T>
bool parse_number(const std::string &text, T &number) {
    const char *end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + text.starts_with('+'), end, number);
    return parsed.ec == std::errc() && parsed.ptr == end;
}

bool is_float(halide_type_t type) {
    return type.code == halide_type_float || type.code == halide_type_bfloat;
}

halide_scalar_value_t from_real(double real, halide_type_t type) {
    halide_scalar_value_t value;
    if (type.bits == 16)
        value.u.u16 = type.code == halide_type_bfloat ? bfloat16_t(real).to_bits() : float16_t(real).to_bits();
    if (type.bits == 32) value.u.f32 = static_cast<float>(real);
    if (type.bits == 64) value.u.f64 = real;
    return value;
}

/// Every member of the union starts with the same bytes, as both architectures are little-endian.
std::optional<halide_scalar_value_t> parse_value(const std::string &text, halide_type_t type) {
    halide_scalar_value_t value;
    const int unused_bits = 64 - type.bits;
    bool fits = false;
    if (type.code == halide_type_handle) {
        fits = text == "nullptr" || text == "0";
    } else if (type.bits == 1) {
        value.u.b = text == "true" || text == "1";
        fits = value.u.b || text == "false" || text == "0";
    } else if (is_float(type)) {
        double real = 0;
        fits = parse_number(text, real);
        value = from_real(real, type);
    } else if (type.code == halide_type_int) {
        fits = parse_number(text, value.u.i64) && value.u.i64 << unused_bits >> unused_bits == value.u.i64;
    } else {
        fits = parse_number(text, value.u.u64) && value.u.u64 << unused_bits >> unused_bits == value.u.u64;
    }
    return fits ? std::optional(value) : std::nullopt;
}

template <typename T>
std::string shortest_text(T real) {
    char text[32];
    return {text, std::to_chars(text, text + sizeof text, real).ptr};
}

std::string quoted(const Argument &argument) {
    return std::string("\"") + argument.name + '"';
}

} // namespace

std::string to_text(const halide_scalar_value_t &value, halide_type_t type) {
    if (type.bits == 1) return value.u.b ? "true" : "false";
    if (type.code == halide_type_bfloat)
        return shortest_text(static_cast<float>(bfloat16_t::make_from_bits(value.u.u16)));
    if (is_float(type) && type.bits == 16)
        return shortest_text(static_cast<float>(float16_t::make_from_bits(value.u.u16)));
    if (is_float(type)) return type.bits == 32 ? shortest_text(value.u.f32) : shortest_text(value.u.f64);
    const int unused_bits = 64 - type.bits;
    return type.code == halide_type_int ? std::to_string(value.u.i64 << unused_bits >> unused_bits)
                                        : std::to_string(value.u.u64 << unused_bits >> unused_bits);
}

std::string to_text(const Shape &shape) {
    std::string extents, mins;
    bool is_shifted = false;
    for (const auto &[min, extent] : shape) {
        extents += (extents.empty() ? "" : ",") + std::to_string(extent);
        mins += (mins.empty() ? "" : ",") + std::to_string(min);
        is_shifted |= min != 0;
    }
    return '[' + extents + ']' + (is_shifted ? " from [" + mins + ']' : "");
}

halide_scalar_value_t parse_scalar(const Argument &argument, const std::string &text) {
    const std::vector<std::string> choices = split(text, ',');
    for (const std::string &choice : choices) {
        if (choice == "default") return argument.scalar_def ? *argument.scalar_def : halide_scalar_value_t();
        if (choice == "estimate" && argument.scalar_estimate) return *argument.scalar_estimate;
        if (choice == "estimate") continue;
        const auto value = parse_value(choice, argument.type);
        if (value && &choice == &choices.back()) return *value;
        fail(quoted(argument) + " cannot be \"" + text + "\".",
             "Give a value of type " + Runtime::detail::type_name(argument.type) + ", default or estimate.");
    }
    fail(quoted(argument) + " has no estimate.", "Give its value, or call set_estimate() on it.");
}

Shape shape_of(const Runtime::Buffer<> &buffer) {
    Shape shape;
    for (int d = 0; d < buffer.dimensions(); d++) shape.emplace_back(buffer.dim(d).min(), buffer.dim(d).extent());
    return shape;
}

std::optional<Shape> estimated_shape(const Argument &argument) {
    Shape shape;
    for (int d = 0; d < argument.dimensions; d++) {
        const int64_t *const *estimates = argument.buffer_estimates;
        if (!estimates || !estimates[2 * d] || !estimates[2 * d + 1]) return std::nullopt;
        shape.emplace_back(*estimates[2 * d], *estimates[2 * d + 1]);
    }
    return shape;
}

std::optional<Shape> parse_shape(const Argument &argument, const std::string &text) {
    if (text == "auto") return std::nullopt;
    if (text == "estimate" && !estimated_shape(argument))
        fail(quoted(argument) + " has no estimate of its shape.", "Give its extents, or call set_estimates() on it.");
    if (text == "estimate" || text == "estimate_then_auto") return estimated_shape(argument);
    bool is_valid = text.starts_with('[') && text.ends_with(']');
    Shape shape;
    if (is_valid && text != "[]") {
        for (std::string part : split(text.substr(1, text.size() - 2), ',')) {
            std::erase(part, ' ');
            int &extent = shape.emplace_back().second;
            is_valid &= parse_number(part, extent) && extent >= 0;
        }
    }
    if (!is_valid)
        fail("\"" + text + "\" is no shape for " + quoted(argument) + ".",
             "Give [WIDTH,HEIGHT,...], auto or estimate.");
    return shape;
}

std::optional<Pattern> Pattern::parse(const std::string &text) {
    const std::vector<std::string> parts = split(text, ':');
    const bool has_operand = parts[0] == "constant" || parts[0] == "random";
    if (parts.size() == 1 || (!has_operand && parts[0] != "zero" && parts[0] != "identity")) return std::nullopt;
    if (parts.size() != (has_operand ? 3 : 2)) {
        fail("\"" + text + "\" has the wrong number of parts.",
             "Give zero:SHAPE, constant:VALUE:SHAPE, identity:SHAPE or random:SEED:SHAPE.");
    }
    return Pattern{parts[0], has_operand ? parts[1] : "", parts.back()};
}

void Pattern::fill(const Argument &argument, Runtime::Buffer<> &buffer) const {
    const halide_type_t type = argument.type;
    uint64_t seed = 0;
    if (kind == "random" && !parse_number(operand, seed))
        fail("\"" + operand + "\" is no seed.", "Give a whole number.");
    std::mt19937_64 random(seed);
    const Argument scalar{.name = argument.name, .type = type};
    const halide_scalar_value_t constant = parse_scalar(scalar, kind == "constant"   ? operand
                                                                : kind == "identity" ? "1"
                                                                                     : "0");
    const bool is_random = kind == "random", is_identity = kind == "identity" && buffer.dimensions() >= 2;
    buffer.for_each_element([&](const int *position) {
        halide_scalar_value_t value = is_identity && position[0] != position[1] ? halide_scalar_value_t() : constant;
        if (is_random && is_float(type)) value = from_real(static_cast<double>(random() >> 11) * 0x1p-53, type);
        if (is_random && !is_float(type)) value.u.u64 = random() >> (64 - type.bits);
        std::memcpy(buffer.raw_buffer()->address_of(position), &value, type.bytes());
    });
    buffer.set_host_dirty();
}

} // namespace heddle::runner
