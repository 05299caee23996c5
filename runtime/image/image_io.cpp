// Loading and saving: choosing the format, and fitting the buffer to it.
#include "formats.h"
#include "replace_file.h"

#include <cerrno>
#include <memory>
#include <strings.h>
#include <system_error>

namespace heddle::Tools::detail {
namespace {

using image::Problem;
using Runtime::detail::type_name;

constexpr halide_type_t uint8_type(halide_type_uint, 8), uint16_type(halide_type_uint, 16);

/// Runs `steps`, and gives whatever goes wrong the file's name and the user's line.
template <typename Steps>
auto naming_file(const char *verb, const std::string &path, SourceLocation where, const Steps &steps) {
    const auto error = [&](ErrorKind kind, const std::string &cause) {
        const char *stop = cause.ends_with('.') ? "" : ".";
        return RuntimeError(kind, std::string("Cannot ") + verb + " \"" + path + "\": " + cause + stop, where);
    };
    try {
        if (path.find('\0') != std::string::npos) throw Problem("its name holds a zero byte");
        return steps();
    } catch (const Problem &problem) {
        throw error(problem.kind, problem.what());
    } catch (const RuntimeError &failure) {
        throw error(failure.kind(), failure.what());
    } catch (const std::bad_alloc &) {
        throw error(ErrorKind::Resource, "out of memory");
    }
}

Runtime::Buffer<> decode(const std::string &path) {
    const std::unique_ptr<FILE, int (*)(FILE *)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file) throw Problem(std::generic_category().message(errno));
    std::string bytes;
    const auto read_more = [&] {
        char chunk[16384];
        bytes.append(chunk, std::fread(chunk, 1, sizeof chunk, file.get()));
        if (std::ferror(file.get())) throw Problem(std::generic_category().message(errno));
    };
    read_more();
    if (bytes.empty()) throw Problem("the file is empty");
    const bool is_png = bytes.starts_with("\x89PNG");
    if (!is_png && !bytes.starts_with("\xff\xd8")) throw Problem("it is neither a PNG nor a JPEG");
    while (!std::feof(file.get())) read_more();
    return is_png ? image::decode_png(bytes) : image::decode_jpeg(bytes);
}

bool has_extension(const std::string &path, std::string_view extension) {
    return path.size() >= extension.size() &&
           strcasecmp(path.c_str() + path.size() - extension.size(), std::string(extension).c_str()) == 0;
}

void check_shape(const Runtime::Buffer<> &image, bool is_png) {
    if (image.dimensions() != 2 && image.dimensions() != 3)
        throw Problem("an image has 2 or 3 dimensions, and this buffer has " + std::to_string(image.dimensions()),
                      ErrorKind::Argument);
    if (image.number_of_elements() == 0) throw Problem("the buffer is empty", ErrorKind::Argument);
    const int channels = image.channels();
    if (is_png ? channels > 4 : channels != 1 && channels != 3)
        throw Problem(std::string(is_png ? "a PNG has 1 to 4" : "a JPEG has 1 or 3") +
                          " channels, and this buffer has " + std::to_string(channels) + ".\nCrop dimension 2",
                      ErrorKind::Argument);
}

} // namespace

Runtime::Buffer<> read_image(const std::string &path, halide_type_t type, int dimensions, bool convert,
                             SourceLocation where) {
    return naming_file("load", path, where, [&] {
        Runtime::Buffer<> image = decode(path).transposed({2, 0, 1});
        if (image.channels() > 1)
            image = image.copy_to_planar();
        else if (dimensions != 3)
            image.slice(2);
        if (dimensions != Runtime::AnyDims && dimensions != image.dimensions())
            throw Problem("its image has " + std::to_string(image.dimensions()) + " dimensions, not " +
                              std::to_string(dimensions),
                          ErrorKind::Argument);
        if (type.bits == 0 || type == image.type()) return image;
        if (convert) return convert_image(*image.raw_buffer(), type);
        throw Problem("its samples are " + type_name(image.type()) + ", not " + type_name(type) +
                          ".\nUse load_and_convert_image",
                      ErrorKind::Argument);
    });
}

void write_image(const halide_buffer_t &image, const std::string &path, bool convert, SourceLocation where) {
    naming_file("save", path, where, [&] {
        const bool is_png = has_extension(path, ".png");
        if (!is_png && !has_extension(path, ".jpg") && !has_extension(path, ".jpeg"))
            throw Problem("its extension names no format.\nUse .png, .jpg or .jpeg");
        Runtime::Buffer<> pixels(image);
        check_shape(pixels, is_png);

        const halide_type_t stored = is_png && image.type.bits > 8 ? uint16_type : uint8_type;
        if (image.type != stored && !convert)
            throw Problem(std::string(is_png ? "a PNG holds uint8 or uint16" : "a JPEG holds uint8") + ", not " +
                              type_name(image.type) + ".\nUse convert_and_save_image",
                          ErrorKind::Argument);
        if (image.type != stored) pixels = convert_image(image, stored);
        if (pixels.dimensions() == 2) pixels.add_dimension();
        pixels.set_min(0, 0, 0);
        pixels = pixels.transposed({1, 2, 0}).copy_to_planar();
        image::replace_file(path, [&](FILE *file) { (is_png ? image::encode_png : image::encode_jpeg)(pixels, file); });
    });
}

} // namespace heddle::Tools::detail
