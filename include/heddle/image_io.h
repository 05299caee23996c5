// Image and array files, for Buffer and Runtime::Buffer alike. Link heddle_image.
//
// An image is (x, y) if grey, and otherwise (x, y, c) with 2 (grey and alpha), 3 or 4 channels. Loaded ones are
// planar, and uint8 or, from a 16-bit file, uint16. The array formats, .npy, .mat and .tmp, keep any integer or float
// type. Failures throw RuntimeError, naming the file and the cause.
#pragma once

#include <heddle/runtime_buffer.h>

namespace heddle::Tools {

/// A file with more pixels than this is refused before it is decoded.
inline constexpr int64_t max_image_pixels = int64_t{1} << 29;

namespace Internal {

/// Is given false and the message when a file fails. load() and save() return what it does.
using CheckFunc = bool (*)(bool succeeded, const char *message);

inline bool CheckReturn(bool succeeded, const char * /*message*/) {
    return succeeded;
}

inline bool CheckFail(bool succeeded, const char *message) {
    if (!succeeded) throw RuntimeError(ErrorKind::File, message);
    return true;
}

} // namespace Internal

namespace detail {

template <Internal::CheckFunc Check, typename Action>
bool checked(const Action &action) {
    try {
        action();
        return true;
    } catch (const RuntimeError &error) {
        if (Check == Internal::CheckFail) throw; // With its own kind and place.
        return Check(false, error.what());
    }
}

/// With `bits` 0 in `type`, or `dimensions` AnyDims, whatever the file has will do.
HEDDLE_EXPORT Runtime::Buffer<> read_image(const std::string &path, halide_type_t type, int dimensions, bool convert,
                                           SourceLocation where);
HEDDLE_EXPORT void write_image(const halide_buffer_t &image, const std::string &path, bool convert,
                               SourceLocation where);
HEDDLE_EXPORT Runtime::Buffer<> convert_image(const halide_buffer_t &image, halide_type_t type);

template <typename Image, typename T>
struct WithElement;
template <template <typename, int> class Handle, typename Old, int Dims, typename T>
struct WithElement<Handle<Old, Dims>, T> {
    using Type = Handle<T, Dims>;
};

/// Reads its file once it is converted to a buffer, whose type says what is wanted.
template <bool Convert>
class ImageFile {
public:
    explicit ImageFile(std::string path, SourceLocation where = SourceLocation::here())
        : path_(std::move(path)), where_(where) {}

    template <typename Image, typename = typename Image::ElemType>
    operator Image() const {
        const halide_type_t type = Image::has_static_halide_type ? Image::static_halide_type() : halide_type_t();
        return Image(read_image(path_, type, Image::static_dimensions(), Convert, where_));
    }

private:
    std::string path_;
    SourceLocation where_;
};

} // namespace detail

/// `Buffer<uint8_t> image = load_image("in.png");` The format is told from the content; the type must be the file's.
using load_image = detail::ImageFile<false>;

/// Like load_image, but converts the samples as ImageTypeConversion does.
using load_and_convert_image = detail::ImageFile<true>;

/// The extension, in any case, gives the format, which must be able to hold the image's type.
/// If it fails, an old file at `path` is left whole.
template <typename Image, Internal::CheckFunc Check = Internal::CheckFail>
void save_image(const Image &image, const std::string &path, SourceLocation where = SourceLocation::here()) {
    detail::checked<Check>([&] { detail::write_image(*image.raw_buffer(), path, false, where); });
}

/// Like save_image, but first converts what the format cannot hold: to uint8, or if wider to uint16 where it can.
template <typename Image, Internal::CheckFunc Check = Internal::CheckFail>
void convert_and_save_image(const Image &image, const std::string &path,
                            SourceLocation where = SourceLocation::here()) {
    detail::checked<Check>([&] { detail::write_image(*image.raw_buffer(), path, true, where); });
}

/// load_image, giving false instead of throwing.
template <typename Image, Internal::CheckFunc Check = Internal::CheckReturn>
bool load(const std::string &path, Image *image, SourceLocation where = SourceLocation::here()) {
    return detail::checked<Check>([&] { *image = load_image(path, where).operator Image(); });
}

/// save_image, giving false instead of throwing.
template <typename Image, Internal::CheckFunc Check = Internal::CheckReturn>
bool save(const Image &image, const std::string &path, SourceLocation where = SourceLocation::here()) {
    return detail::checked<Check>([&] { save_image(image, path, where); });
}

/// Maps one type's whole range to another's, rounding to nearest. A float's range is [0, 1], to which it is clamped on
/// the way to an integer; a signed integer is taken as its unsigned bits. A bool is 0 or 1, and anything else but 0 is
/// true. The result has the image's mins, extents and nesting of dimensions.
struct ImageTypeConversion {
    template <typename T, typename Image>
    static typename detail::WithElement<Image, T>::Type convert_image(const Image &image) {
        return detail::convert_image(*image.raw_buffer(), halide_type_of<T>());
    }
    template <typename Image>
    static typename detail::WithElement<Image, void>::Type convert_image(const Image &image, halide_type_t type) {
        return detail::convert_image(*image.raw_buffer(), type);
    }
};

} // namespace heddle::Tools
