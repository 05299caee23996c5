// The codecs. Pixels are dense (channel, x, y) buffers, and arrays are dense with dimension 0 innermost. Failures throw
// Problem, to which the caller adds the file.
#pragma once

#include <heddle/image_io.h>

#include <cstdio>
#include <string_view>

namespace heddle::image {

struct Problem : std::runtime_error {
    explicit Problem(const std::string &cause, ErrorKind kind = ErrorKind::File) : runtime_error(cause), kind(kind) {}
    ErrorKind kind;
};

inline void check_pixel_count(uint32_t width, uint32_t height) {
    if (uint64_t{width} * height > Tools::max_image_pixels)
        throw Problem("it is " + std::to_string(width) + " by " + std::to_string(height) + ", and the limit is " +
                          std::to_string(Tools::max_image_pixels) + " pixels",
                      ErrorKind::Resource);
}

/// Takes a file's bytes from the front.
class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}

    std::string_view take(uint64_t count) {
        if (count > rest_.size()) throw Problem("it is truncated");
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }
    template <typename T>
    T number() {
        T value;
        take(sizeof value).copy(reinterpret_cast<char *>(&value), sizeof value);
        return value;
    }
    /// Checks that the file has that many elements before it allocates.
    Runtime::Buffer<> array(halide_type_t type, const std::vector<int> &extents);
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
};

/// replace_file notices a write that failed.
inline void write_bytes(FILE *file, const void *bytes, size_t count) {
    if (count != 0) std::fwrite(bytes, 1, count, file);
}

Runtime::Buffer<> decode_png(std::string_view bytes);
Runtime::Buffer<> decode_jpeg(std::string_view bytes);
Runtime::Buffer<> decode_pnm(std::string_view bytes);

/// One to four channels of uint8 or uint16.
void encode_png(const Runtime::Buffer<> &pixels, FILE *file);
/// One or three channels of uint8.
void encode_jpeg(const Runtime::Buffer<> &pixels, FILE *file);

/// One or three channels of uint8 or uint16.
void encode_pnm(const Runtime::Buffer<> &pixels, FILE *file);

Runtime::Buffer<> decode_npy(std::string_view bytes);
Runtime::Buffer<> decode_mat(std::string_view bytes);
Runtime::Buffer<> decode_tmp(std::string_view bytes);

/// Any integer or float type, or bool.
void encode_npy(const Runtime::Buffer<> &array, FILE *file);
/// These two take integers, float32 and float64. `name` is made into that of a MATLAB variable.
void encode_mat(const Runtime::Buffer<> &array, std::string name, FILE *file);
void encode_tmp(const Runtime::Buffer<> &array, FILE *file);

} // namespace heddle::image
