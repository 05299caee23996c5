// Loading and saving: choosing the format, and fitting the buffer to it.
#include "formats.h"
#include "replace_file.h"

#include <cerrno>
#include <filesystem>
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

bool has_extension(const std::string &path, std::string_view extension) {
    return path.size() >= extension.size() &&
           strcasecmp(path.c_str() + path.size() - extension.size(), std::string(extension).c_str()) == 0;
}

struct Decoder {
    std::string_view signature;
    Runtime::Buffer<> (*decode)(std::string_view);
    bool gives_pixels;
};

Decoder decoder_for(std::string_view start, const std::string &path) {
    constexpr Decoder decoders[] = {{"\x89PNG", image::decode_png, true},    {"\xff\xd8", image::decode_jpeg, true},
                                    {"P5", image::decode_pnm, true},         {"P6", image::decode_pnm, true},
                                    {"\x93NUMPY", image::decode_npy, false}, {"MATLAB", image::decode_mat, false}};
    // It has no signature, and its first extent may look like another format's.
    if (has_extension(path, ".tmp")) return {"", image::decode_tmp, false};
    for (const Decoder &decoder : decoders)
        if (start.starts_with(decoder.signature)) return decoder;
    throw Problem("it is neither a PNG nor a JPEG, nor a binary PGM or PPM, nor a NumPy or MATLAB array");
}

/// A grey image has a third dimension only if `dimensions` asks for one.
Runtime::Buffer<> decode(const std::string &path, int dimensions) {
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
    const Decoder decoder = decoder_for(bytes, path);
    while (!std::feof(file.get())) read_more();

    Runtime::Buffer<> image = decoder.decode(bytes);
    if (!decoder.gives_pixels) {
        // A .tmp file always has four dimensions, and a .mat file at least two.
        while (dimensions >= 0 && image.dimensions() > dimensions && image.extent(image.dimensions() - 1) == 1)
            image.slice(image.dimensions() - 1);
        return image;
    }
    image.transpose({2, 0, 1});
    if (image.channels() > 1) return image.copy_to_planar();
    return dimensions == 3 ? image : image.sliced(2);
}

struct PictureFormat {
    std::string_view extension;
    const char *name;
    unsigned channels; ///< A bit for each count that it can hold.
    const char *channels_text;
    bool has_uint16;
    void (*encode)(const Runtime::Buffer<> &, FILE *);
};

constexpr PictureFormat picture_formats[] = {{".png", "a PNG", 0b11110, "1 to 4 channels", true, image::encode_png},
                                             {".jpg", "a JPEG", 0b1010, "1 or 3 channels", false, image::encode_jpeg},
                                             {".jpeg", "a JPEG", 0b1010, "1 or 3 channels", false, image::encode_jpeg},
                                             {".pgm", "a PGM", 0b10, "1 channel", true, image::encode_pnm},
                                             {".ppm", "a PPM", 0b1000, "3 channels", true, image::encode_pnm}};

void write_picture(Runtime::Buffer<> pixels, const PictureFormat &format, const std::string &path, bool convert) {
    if (pixels.dimensions() != 2 && pixels.dimensions() != 3)
        throw Problem("an image has 2 or 3 dimensions, and this buffer has " + std::to_string(pixels.dimensions()),
                      ErrorKind::Argument);
    if (pixels.number_of_elements() == 0) throw Problem("the buffer is empty", ErrorKind::Argument);
    if (pixels.channels() > 4 || (format.channels >> pixels.channels() & 1) == 0)
        throw Problem(std::string(format.name) + " has " + format.channels_text + ", and this buffer has " +
                          std::to_string(pixels.channels()) + ".\nCrop dimension 2, or choose another format",
                      ErrorKind::Argument);

    const halide_type_t stored = format.has_uint16 && pixels.type().bits > 8 ? uint16_type : uint8_type;
    if (pixels.type() != stored && !convert)
        throw Problem(std::string(format.name) + (format.has_uint16 ? " holds uint8 or uint16" : " holds uint8") +
                          ", not " + type_name(pixels.type()) + ".\nUse convert_and_save_image",
                      ErrorKind::Argument);
    if (pixels.type() != stored) pixels = convert_image(*pixels.raw_buffer(), stored);
    if (pixels.dimensions() == 2) pixels.add_dimension();
    pixels.set_min(0, 0, 0);
    pixels = pixels.transposed({1, 2, 0}).copy_to_planar();
    image::replace_file(path, [&](FILE *file) { format.encode(pixels, file); });
}

void write_array(const Runtime::Buffer<> &given, const std::string &path, bool convert) {
    const bool is_npy = has_extension(path, ".npy"), is_mat = has_extension(path, ".mat");
    if (!is_npy && !is_mat && !has_extension(path, ".tmp"))
        throw Problem("its extension names no format.\nUse .png, .jpg, .jpeg, .pgm, .ppm, .npy, .mat or .tmp");
    Runtime::Buffer<> array = given.copy_to_planar();
    if (convert && !is_npy && array.type().bits == 1) array = convert_image(*array.raw_buffer(), uint8_type);
    image::replace_file(path, [&](FILE *file) {
        if (is_npy) return image::encode_npy(array, file);
        is_mat ? image::encode_mat(array, std::filesystem::path(path).stem(), file) : image::encode_tmp(array, file);
    });
}

} // namespace

Runtime::Buffer<> read_image(const std::string &path, halide_type_t type, int dimensions, bool convert,
                             SourceLocation where) {
    return naming_file("load", path, where, [&] {
        Runtime::Buffer<> image = decode(path, dimensions);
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
        for (const PictureFormat &format : picture_formats)
            if (has_extension(path, format.extension))
                return write_picture(Runtime::Buffer<>(image), format, path, convert);
        write_array(Runtime::Buffer<>(image), path, convert);
    });
}

} // namespace heddle::Tools::detail
