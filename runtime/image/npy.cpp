// NumPy's .npy. The last axis of the array is dimension 0 of the buffer, whichever order the file stores it in.
#include "formats.h"

#include <algorithm>
#include <charconv>

namespace heddle::image {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

[[noreturn]] void refuse_header() {
    throw Problem("its header is damaged");
}

void skip(std::string_view &text, const char *characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// The header, which is a Python dict, from the start of this key's value.
std::string_view value_of(std::string_view header, const std::string &key) {
    const size_t place = std::min(header.find("'" + key + "'"), header.find('"' + key + '"'));
    if (place == std::string_view::npos) refuse_header();
    header.remove_prefix(place + key.size() + 2);
    skip(header, " :");
    return header;
}

std::vector<int> shape_in(std::string_view text) {
    if (!text.starts_with('(')) refuse_header();
    std::vector<int> shape;
    for (skip(text, "( "); !text.starts_with(')'); skip(text, "L, ")) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
        if (error != std::errc()) refuse_header();
        text.remove_prefix(end - text.data());
    }
    return shape;
}

/// Such as "f4", or empty for a type that NumPy lacks.
std::string name_of(halide_type_t type) {
    if (type == halide_type_of<bool>()) return "b1";
    return type.code <= halide_type_float ? "iuf"[type.code] + std::to_string(type.bytes()) : "";
}

halide_type_t type_named(std::string_view name) {
    if (name == "b1") return halide_type_of<bool>();
    for (const halide_type_code_t code : {halide_type_int, halide_type_uint, halide_type_float})
        for (uint8_t bits = code == halide_type_float ? 16 : 8; bits <= 64; bits *= 2)
            if (name == name_of({code, bits})) return {code, bits};
    throw Problem("its elements are not integers, floats or bools");
}

} // namespace

Runtime::Buffer<> decode_npy(std::string_view bytes) {
    Reader file(bytes);
    file.take(magic.size());
    const int version = static_cast<uint8_t>(file.take(2)[0]);
    if (version < 1 || version > 3) throw Problem("it is of the unknown NumPy version " + std::to_string(version));
    const std::string_view header = file.take(version == 1 ? file.number<uint16_t>() : file.number<uint32_t>());

    const std::string_view description = value_of(header, "descr"); // Such as '<f4'.
    if (description.size() < 2) refuse_header();
    const halide_type_t type = type_named(description.substr(2, description.find(description[0], 1) - 2));
    const bool first_axis_fastest = value_of(header, "fortran_order").starts_with("True");
    std::vector<int> extents = shape_in(value_of(header, "shape"));
    if (!first_axis_fastest) std::ranges::reverse(extents);

    Runtime::Buffer<> array = file.array(type, extents);
    auto *const begin = static_cast<uint8_t *>(array.begin()), *const end = static_cast<uint8_t *>(array.end());
    if (description[1] == '>')
        for (uint8_t *element = begin; element != end; element += type.bytes())
            std::reverse(element, element + type.bytes());
    if (type.bits == 1) std::transform(begin, end, begin, [](uint8_t byte) { return byte != 0; });
    if (!first_axis_fastest) return array;
    for (int d = 0; d < array.dimensions() / 2; ++d) array.transpose(d, array.dimensions() - 1 - d);
    return array.copy_to_planar();
}

void encode_npy(const Runtime::Buffer<> &array, FILE *file) {
    const std::string type = name_of(array.type());
    if (type.empty())
        throw Problem("NumPy has no " + Runtime::detail::type_name(array.type()) + ".\nCast it in the pipeline",
                      ErrorKind::Argument);
    std::string header = std::string("{'descr': '") + (array.type().bytes() == 1 ? '|' : '<') + type +
                         "', 'fortran_order': False, 'shape': (";
    for (int d = array.dimensions(); d-- > 0;) header += std::to_string(array.extent(d)) + ",";
    header += ")}";
    // After the magic, the version and the length, it is padded so that the data is aligned.
    header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ') += '\n';
    const uint16_t version_and_length[] = {1, static_cast<uint16_t>(header.size())};
    write_bytes(file, magic.data(), magic.size());
    write_bytes(file, version_and_length, sizeof version_and_length);
    write_bytes(file, header.data(), header.size());
    write_bytes(file, array.data(), array.size_in_bytes());
}

} // namespace heddle::image
