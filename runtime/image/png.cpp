// PNG, through libpng.
#include "formats.h"

#include <png.h>

#include <cstring>

namespace heddle::image {
namespace {

constexpr bool little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

/// libpng's state for one file.
class Session {
public:
    explicit Session(bool reading) : reading_(reading) {
        const auto create = reading ? png_create_read_struct : png_create_write_struct;
        png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
        if (png) info = png_create_info_struct(png);
    }
    ~Session() { reading_ ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info); }
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;

    /// libpng leaves `steps` by longjmp, so they must hold nothing that has a destructor.
    template <typename Steps>
    void run(const Steps &steps) {
        if (!info) throw std::bad_alloc();
        if (setjmp(png_jmpbuf(png))) // NOLINT(cert-err52-cpp)
            throw Problem(reading_ ? std::string("the PNG is damaged (") + message_ + ")" : message_);
        steps();
    }

    png_structp png = nullptr;
    png_infop info = nullptr;

private:
    static void on_error(png_structp png, png_const_charp message) {
        auto *session = static_cast<Session *>(png_get_error_ptr(png));
        std::snprintf(session->message_, sizeof session->message_, "%s", message);
        png_longjmp(png, 1);
    }

    bool reading_;
    char message_[200] = "";
};

void read_bytes(png_structp png, png_bytep to, size_t count) {
    auto *rest = static_cast<std::string_view *>(png_get_io_ptr(png));
    if (count > rest->size()) png_error(png, "it is truncated");
    std::memcpy(to, rest->data(), count);
    rest->remove_prefix(count);
}

} // namespace

Runtime::Buffer<> decode_png(std::string_view bytes) {
    Session session(true);
    png_structp png = session.png;
    png_infop info = session.info;
    session.run([&] {
        png_set_read_fn(png, &bytes, read_bytes);
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1); // Of the optional ones, only tRNS.
        png_read_info(png, info);
    });
    const uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    check_pixel_count(width, height);
    // Deflate packs at most 1032 bytes into one, so a small file that claims to be huge costs no memory.
    if (uint64_t{png_get_rowbytes(png, info)} * height / 1032 > bytes.size())
        throw Problem("the PNG is damaged (it is truncated)");

    int passes = 1;
    session.run([&] {
        png_set_expand(png);
        if (little_endian) png_set_swap(png);
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
    });
    Runtime::Buffer<> pixels(halide_type_t(halide_type_uint, png_get_bit_depth(png, info)), png_get_channels(png, info),
                             width, height);
    auto *samples = static_cast<png_bytep>(pixels.data());
    session.run([&] {
        for (int pass = 0; pass < passes; ++pass)
            for (size_t y = 0; y < height; ++y) png_read_row(png, samples + y * png_get_rowbytes(png, info), nullptr);
        png_read_end(png, nullptr);
    });
    return pixels;
}

void encode_png(const Runtime::Buffer<> &pixels, FILE *file) {
    constexpr int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGB_ALPHA};
    const int channels = pixels.extent(0), width = pixels.extent(1), height = pixels.extent(2);
    const auto *samples = static_cast<png_const_bytep>(pixels.data());
    Session session(false);
    png_structp png = session.png;
    png_infop info = session.info;
    session.run([&] {
        png_init_io(png, file);
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        png_set_IHDR(png, info, width, height, pixels.type().bits, colour_types[channels - 1], PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        png_write_info(png, info);
        if (little_endian) png_set_swap(png);
        for (int y = 0; y < height; ++y) png_write_row(png, samples + y * png_get_rowbytes(png, info));
        png_write_end(png, nullptr);
    });
}

} // namespace heddle::image
