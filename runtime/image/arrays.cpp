// ImageStack's .tmp, and an uncompressed MATLAB 5 .mat of one array. Both store dimension 0 first.
#include "formats.h"

#include <algorithm>
#include <bit>

namespace heddle::image {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are read and written as they lie in memory");

/// A type's code in a .tmp file is its place here.
constexpr struct {
    halide_type_t type;
    uint32_t matlab_class, matlab_data;
} types[] = {{halide_type_of<float>(), 7, 7},      {halide_type_of<double>(), 6, 9},
             {halide_type_of<uint8_t>(), 9, 2},    {halide_type_of<int8_t>(), 8, 1},
             {halide_type_of<uint16_t>(), 11, 4},  {halide_type_of<int16_t>(), 10, 3},
             {halide_type_of<uint32_t>(), 13, 6},  {halide_type_of<int32_t>(), 12, 5},
             {halide_type_of<uint64_t>(), 15, 13}, {halide_type_of<int64_t>(), 14, 12}};

int code_of(halide_type_t type) {
    for (int code = 0; code < static_cast<int>(std::size(types)); ++code)
        if (types[code].type == type) return code;
    throw Problem("the format cannot hold " + Runtime::detail::type_name(type) + ".\nUse .npy, or cast in the pipeline",
                  ErrorKind::Argument);
}

/// At least `count` of them.
std::vector<int32_t> extents_of(const Runtime::Buffer<> &array, int count) {
    std::vector<int32_t> extents(std::max(count, array.dimensions()), 1);
    for (int d = 0; d < array.dimensions(); ++d) extents[d] = array.extent(d);
    return extents;
}

// A .mat file is a header of text, and then tagged elements that are padded to 8 bytes.
constexpr size_t mat_text_bytes = 124;
constexpr std::string_view mat_version_and_order{"\0\1IM", 4};
enum : uint32_t { mat_int8 = 1, mat_int32 = 5, mat_uint32 = 6, mat_matrix = 14, mat_complex_flag = 0x800 };

uint64_t padded(uint64_t bytes) {
    return (bytes + 7) / 8 * 8;
}

struct Element {
    uint32_t tag;
    Reader data;
};

Element read_element(Reader &file) {
    const auto tag = file.number<uint32_t>();
    // Up to four bytes may share a word with their tag.
    if (tag >> 16) return {tag & 0xffff, Reader(file.take(4).substr(0, tag >> 16))};
    const auto size = file.number<uint32_t>();
    const Reader data(file.take(size));
    file.take(std::min<uint64_t>(padded(size) - size, file.rest().size()));
    return {tag, data};
}

void write_element(FILE *file, uint32_t tag, const void *data, size_t size) {
    const uint32_t head[] = {tag, static_cast<uint32_t>(size)}, zeros[2] = {};
    write_bytes(file, head, sizeof head);
    write_bytes(file, data, size);
    write_bytes(file, zeros, padded(size) - size);
}

} // namespace

Runtime::Buffer<> Reader::array(halide_type_t type, const std::vector<int> &extents) {
    uint64_t size = type.bytes();
    for (const int extent : extents)
        if (extent < 0 || __builtin_mul_overflow(size, static_cast<uint64_t>(extent), &size))
            throw Problem("its header is damaged");
    const std::string_view bytes = take(size);
    Runtime::Buffer<> result(type, extents);
    bytes.copy(static_cast<char *>(result.data()), size);
    return result;
}

Runtime::Buffer<> decode_tmp(std::string_view bytes) {
    Reader file(bytes);
    std::vector<int> extents(4);
    for (int &extent : extents) extent = file.number<int32_t>();
    const auto code = file.number<uint32_t>();
    if (code >= std::size(types)) throw Problem("its header is damaged");
    return file.array(types[code].type, extents);
}

void encode_tmp(const Runtime::Buffer<> &array, FILE *file) {
    if (array.dimensions() > 4) throw Problem("a .tmp file has at most 4 dimensions.\nUse .npy", ErrorKind::Argument);
    std::vector<int32_t> header = extents_of(array, 4);
    header.push_back(code_of(array.type()));
    write_bytes(file, header.data(), header.size() * sizeof(int32_t));
    write_bytes(file, array.data(), array.size_in_bytes());
}

Runtime::Buffer<> decode_mat(std::string_view bytes) {
    const Problem unsupported("only a real, numeric array in an uncompressed, little-endian MATLAB 5 file can be "
                              "read.\nSave it with -v6");
    Reader file(bytes);
    file.take(mat_text_bytes);
    if (file.take(4) != mat_version_and_order || file.number<uint32_t>() != mat_matrix) throw Problem(unsupported);
    file.take(4); // Its size, which the elements inside repeat.
    const auto flags = read_element(file).data.number<uint32_t>();
    std::vector<int> extents;
    for (Reader shape = read_element(file).data; !shape.rest().empty();) extents.push_back(shape.number<int32_t>());
    read_element(file); // Its name.
    Element values = read_element(file);
    for (const auto &each : types)
        if (each.matlab_class == (flags & 0xff) && !(flags & mat_complex_flag)) {
            if (each.matlab_data != values.tag)
                throw Problem("its array is stored in a narrower type than its own.\nSave it as that type, or as .npy");
            return values.data.array(each.type, extents);
        }
    throw Problem(unsupported);
}

void encode_mat(const Runtime::Buffer<> &array, std::string name, FILE *file) {
    const auto &type = types[code_of(array.type())];
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    std::ranges::replace_if(name, [&](char c) { return !is_letter(c) && (c < '0' || c > '9'); }, '_');
    if (name.empty() || !is_letter(name[0])) name.insert(0, 1, 'v');
    name.resize(std::min<size_t>(name.size(), 63));

    const std::vector<int32_t> extents = extents_of(array, 2);
    const uint32_t flags[] = {type.matlab_class, 0};
    const uint64_t shape_bytes = extents.size() * sizeof(int32_t), heads = 4 * 8;
    const uint64_t size =
        heads + sizeof flags + padded(shape_bytes) + padded(name.size()) + padded(array.size_in_bytes());
    if (size > UINT32_MAX) throw Problem("a .mat file holds less than 4 GiB.\nUse .npy", ErrorKind::Resource);

    std::string header = "MATLAB 5.0 MAT-file, written by Heddle";
    header.resize(mat_text_bytes, ' ');
    header += mat_version_and_order;
    const uint32_t matrix[] = {mat_matrix, static_cast<uint32_t>(size)};
    write_bytes(file, header.data(), header.size());
    write_bytes(file, matrix, sizeof matrix);
    write_element(file, mat_uint32, flags, sizeof flags);
    write_element(file, mat_int32, extents.data(), shape_bytes);
    write_element(file, mat_int8, name.data(), name.size());
    write_element(file, type.matlab_data, array.data(), array.size_in_bytes());
}

} // namespace heddle::image
