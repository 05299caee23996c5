// JPEG, through libjpeg.
#include "formats.h"

#include <csetjmp>

#include <jpeglib.h>

#include <jerror.h>

namespace heddle::image {
namespace {

constexpr int quality = 99;
constexpr int max_scans = 500;  // Each scan costs a pass over the image, however few bytes it has.
constexpr int max_padding = 16; // Some cameras pad a scan; more than this means that decoding lost its place.

/// libjpeg's state for one file. `State` is its compress or decompress structure.
template <typename State>
class Session {
public:
    Session() {
        state.err = jpeg_std_error(&errors_);
        state.client_data = this;
        errors_.error_exit = on_error;
        errors_.emit_message = on_message;
    }
    ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;

    /// libjpeg leaves `steps` by longjmp, so they must hold nothing that has a destructor.
    template <typename Steps>
    void run(const Steps &steps) {
        if (setjmp(exit_)) // NOLINT(cert-err52-cpp)
            throw Problem(state.is_decompressor ? std::string("the JPEG is damaged or unsupported (") + message_ + ")"
                                                : message_);
        steps();
    }

    [[noreturn]] static void stop(j_common_ptr common, const char *message) {
        auto *session = static_cast<Session *>(common->client_data);
        std::snprintf(session->message_, sizeof session->message_, "%s", message);
        std::longjmp(session->exit_, 1); // NOLINT(cert-err52-cpp)
    }

    State state{};

private:
    static void on_error(j_common_ptr common) {
        char message[JMSG_LENGTH_MAX];
        common->err->format_message(common, message);
        stop(common, common->err->msg_code == JWRN_JPEG_EOF ? "it is truncated" : message);
    }

    /// libjpeg only warns of lost data, and makes up pixels for it.
    static void on_message(j_common_ptr common, int level) {
        if (level >= 0 || !common->is_decompressor) return;
        switch (common->err->msg_code) {
        case JWRN_JFIF_MAJOR:
        case JWRN_ADOBE_XFORM:
        case JWRN_NOT_SEQUENTIAL: return;
        case JWRN_EXTRANEOUS_DATA:
            if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number == 0) return;
            if (common->err->msg_parm.i[0] <= max_padding) return;
            [[fallthrough]];
        default: on_error(common);
        }
    }

    jpeg_error_mgr errors_{};
    std::jmp_buf exit_{};
    char message_[JMSG_LENGTH_MAX] = "";
};

using Decoder = Session<jpeg_decompress_struct>;

void limit_scans(j_common_ptr common) {
    if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number > max_scans)
        Decoder::stop(common, "it has more than 500 scans");
}

/// Files with Adobe's marker hold the inks inverted, as the light that they leave.
Runtime::Buffer<uint8_t> inks_to_rgb(const Runtime::Buffer<uint8_t> &inks, bool inverted) {
    Runtime::Buffer<uint8_t> rgb(3, inks.extent(1), inks.extent(2));
    const int flip = inverted ? 0 : 255;
    const uint8_t *from = inks.data();
    for (uint8_t *to = rgb.begin(), *end = rgb.end(); to != end; to += 3, from += 4)
        for (int c = 0; c < 3; ++c) to[c] = static_cast<uint8_t>(((from[c] ^ flip) * (from[3] ^ flip) + 127) / 255);
    return rgb;
}

} // namespace

Runtime::Buffer<> decode_jpeg(std::string_view bytes) {
    jpeg_progress_mgr progress{limit_scans};
    Decoder session;
    jpeg_decompress_struct &jpeg = session.state;
    session.run([&] {
        jpeg_create_decompress(&jpeg);
        jpeg.progress = &progress;
        jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char *>(bytes.data()), bytes.size());
        jpeg_read_header(&jpeg, TRUE);
    });
    check_pixel_count(jpeg.image_width, jpeg.image_height);
    session.run([&] { jpeg_start_decompress(&jpeg); });

    Runtime::Buffer<uint8_t> pixels(jpeg.output_components, static_cast<int>(jpeg.output_width), jpeg.output_height);
    const bool has_inks = jpeg.out_color_space == JCS_CMYK, inverted = jpeg.saw_Adobe_marker;
    session.run([&] {
        while (jpeg.output_scanline < jpeg.output_height) {
            JSAMPROW row = &pixels(0, 0, jpeg.output_scanline);
            jpeg_read_scanlines(&jpeg, &row, 1);
        }
        jpeg_finish_decompress(&jpeg);
    });
    return has_inks ? inks_to_rgb(pixels, inverted) : pixels;
}

void encode_jpeg(const Runtime::Buffer<> &pixels, FILE *file) {
    Runtime::Buffer<uint8_t> samples = pixels;
    Session<jpeg_compress_struct> session;
    jpeg_compress_struct &jpeg = session.state;
    session.run([&] {
        jpeg_create_compress(&jpeg);
        jpeg_stdio_dest(&jpeg, file);
        jpeg.input_components = samples.extent(0);
        jpeg.image_width = samples.extent(1);
        jpeg.image_height = samples.extent(2);
        jpeg.in_color_space = jpeg.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
        jpeg_set_defaults(&jpeg);
        jpeg_set_quality(&jpeg, quality, TRUE);
        jpeg_start_compress(&jpeg, TRUE);
        while (jpeg.next_scanline < jpeg.image_height) {
            JSAMPROW row = &samples(0, 0, jpeg.next_scanline);
            jpeg_write_scanlines(&jpeg, &row, 1);
        }
        jpeg_finish_compress(&jpeg);
    });
}

} // namespace heddle::image
