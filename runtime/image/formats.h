// The codecs. Pixels are dense (channel, x, y) buffers. Failures throw Problem, to which the caller adds the file.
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

Runtime::Buffer<> decode_png(std::string_view bytes);
Runtime::Buffer<> decode_jpeg(std::string_view bytes);

/// One to four channels of uint8 or uint16.
void encode_png(const Runtime::Buffer<> &pixels, FILE *file);
/// One or three channels of uint8.
void encode_jpeg(const Runtime::Buffer<> &pixels, FILE *file);

} // namespace heddle::image
