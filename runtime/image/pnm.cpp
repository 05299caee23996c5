// Binary PGM (P5) and PPM (P6).
#include "formats.h"

namespace heddle::image {
namespace {

bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/// Also takes the one space that ends it.
int header_number(Reader &file) {
    const auto next = [&] {
        char c = file.number<char>();
        if (c == '#')
            while (c != '\n' && c != '\r') c = file.number<char>();
        return c;
    };
    char c = next();
    while (is_space(c)) c = next();
    int64_t value = 0;
    for (; c >= '0' && c <= '9' && value <= INT32_MAX; c = next()) value = 10 * value + (c - '0');
    if (value == 0 || value > INT32_MAX || !is_space(c)) throw Problem("its header is damaged");
    return static_cast<int>(value);
}

/// Stretches samples that run up to `highest` over the whole type.
template <typename T>
void normalise(Runtime::Buffer<T> samples, uint32_t highest) {
    constexpr uint32_t full = static_cast<T>(-1);
    samples.for_each_value([&](T &sample) {
        const uint32_t value = sizeof(T) == 2 ? __builtin_bswap16(sample) : sample;
        if (value > highest) throw Problem("a sample is above the maximum that its header gives");
        sample = static_cast<T>(highest == full ? value : (value * full + highest / 2) / highest);
    });
}

} // namespace

Runtime::Buffer<> decode_pnm(std::string_view bytes) {
    Reader file(bytes);
    const int channels = file.take(2) == "P5" ? 1 : 3;
    const int width = header_number(file), height = header_number(file), highest = header_number(file);
    if (highest > UINT16_MAX) throw Problem("its header is damaged");
    check_pixel_count(width, height);
    const bool is_wide = highest > UINT8_MAX;
    Runtime::Buffer<> pixels =
        file.array(is_wide ? halide_type_of<uint16_t>() : halide_type_of<uint8_t>(), {channels, width, height});
    is_wide ? normalise<uint16_t>(pixels, highest) : normalise<uint8_t>(pixels, highest);
    return pixels;
}

void encode_pnm(const Runtime::Buffer<> &pixels, FILE *file) {
    const bool is_wide = pixels.type().bits == 16;
    std::fprintf(file, "P%d\n%d %d\n%d\n", pixels.extent(0) == 1 ? 5 : 6, pixels.extent(1), pixels.extent(2),
                 is_wide ? UINT16_MAX : UINT8_MAX);
    Runtime::Buffer<> stored = is_wide ? pixels.copy() : pixels;
    if (is_wide) stored.as<uint16_t>().for_each_value([](uint16_t &sample) { sample = __builtin_bswap16(sample); });
    write_bytes(file, stored.data(), stored.size_in_bytes());
}

} // namespace heddle::image
