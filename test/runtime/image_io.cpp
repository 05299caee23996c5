// Image files.
#include "folder.h"

#include <jpeglib.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

#include <csignal>

using Catch::Matchers::ContainsSubstring;
using Halide::Runtime::Buffer;
using namespace Halide::Tools;
using heddle::test::contents;
using heddle::test::Folder;
using heddle::test::load_any;
namespace fs = std::filesystem;

namespace {

template <typename T>
Buffer<T> gradient(int channels) {
    return Buffer<T>(61, 47, channels).fill([](int x, int y, int c) {
        return (x + y + 40 * c) * (sizeof(T) * 249 - 248);
    });
}

template <typename T>
int largest_difference(const Buffer<T> &a, const Buffer<T> &b) {
    int largest = 0;
    a.for_each_value([&](int x, int y) { largest = std::max(largest, std::abs(x - y)); }, b);
    return largest;
}

/// A progressive JPEG of one colour.
void write_jpeg(const std::string &path, J_COLOR_SPACE given, J_COLOR_SPACE stored, std::vector<JSAMPLE> colour) {
    FILE *file = std::fopen(path.c_str(), "wb");
    jpeg_error_mgr errors;
    jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = 1;
    jpeg.image_height = 20;
    jpeg.input_components = static_cast<int>(colour.size());
    jpeg.in_color_space = given;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (JSAMPROW row = colour.data(); jpeg.next_scanline < jpeg.image_height;) jpeg_write_scanlines(&jpeg, &row, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    std::fclose(file);
}

template <typename To, typename From>
To converted(From value) {
    return ImageTypeConversion::convert_image<To>(Buffer<From>::make_scalar(&value))();
}

} // namespace

TEST_CASE("PngSuite loads with the expected samples") {
    const char *data = std::getenv("HEDDLE_TEST_DATA"); // NOLINT(concurrency-mt-unsafe)
    if (!data) SKIP("HEDDLE_TEST_DATA is unset");
    const fs::path suite = fs::path(data) / "pngsuite";
    std::ifstream table(suite / "expected.tsv");
    std::string name;
    std::getline(table, name);
    int files = 0, width = 0, height = 0, channels = 0, bits = 0;
    for (uLong crc = 0; table >> name >> std::dec >> width >> height >> channels >> bits >> std::hex >> crc; ++files) {
        INFO(name);
        Buffer<> image = load_any(suite / name);
        CHECK(std::tuple(image.width(), image.height(), image.channels(), image.type().bits, image.dimensions()) ==
              std::tuple(width, height, channels, bits, channels == 1 ? 2 : 3));
        if (channels > 1) image = image.copy_to_interleaved();
        CHECK(crc32(0, static_cast<Bytef *>(image.data()), image.size_in_bytes()) == crc);
    }
    CHECK(files == 160);
}

TEST_CASE_METHOD(Folder, "PNG keeps every sample") {
    for (int channels = 1; channels <= 4; ++channels) {
        save_image(gradient<uint8_t>(channels), at("8.PNG"));
        const Buffer<uint8_t, 3> narrow = load_image(at("8.PNG"));
        CHECK(narrow.stride(0) == 1);
        CHECK(largest_difference<uint8_t>(narrow, gradient<uint8_t>(channels)) == 0);

        const Buffer<uint16_t> crop = gradient<uint16_t>(channels).copy_to_interleaved().cropped(0, 5, 9);
        save_image(crop, at("16.png"));
        const Buffer<uint16_t, 3> wide = load_image(at("16.png"));
        CHECK(largest_difference<uint16_t>(wide.translated(0, 5), crop) == 0);
    }
}

TEST_CASE_METHOD(Folder, "JPEG is close, and is known by its content") {
    const int channels = GENERATE(1, 3);
    save_image(gradient<uint8_t>(channels), at("a.JPeG"));
    fs::rename(at("a.JPeG"), at("a.png"));
    CHECK(load_any(at("a.png")).dimensions() == (channels == 1 ? 2 : 3));
    const Buffer<uint8_t, 3> image = load_image(at("a.png"));
    CHECK(largest_difference<uint8_t>(image, gradient<uint8_t>(channels)) <= 3);
}

TEST_CASE_METHOD(Folder, "Progressive and CMYK JPEGs load as RGB") {
    const J_COLOR_SPACE stored = GENERATE(JCS_YCbCr, JCS_CMYK, JCS_YCCK);
    if (stored == JCS_YCbCr)
        write_jpeg(at("a.jpg"), JCS_RGB, stored, {128, 50, 0});
    else
        write_jpeg(at("a.jpg"), JCS_CMYK, stored, {255, 100, 0, 128});
    const Buffer<uint8_t> image = load_image(at("a.jpg"));
    const auto colour = [](int, int, int c) { return std::array{128, 50, 0}[c]; };
    CHECK(largest_difference(image, Buffer<uint8_t>(1, 20, 3).fill(colour)) <= 2);
}

TEST_CASE_METHOD(Folder, "Samples convert over their whole range") {
    CHECK(converted<uint16_t>(uint8_t{200}) == 200 * 257);
    CHECK((converted<uint8_t>(uint16_t{385}) == 1 && converted<uint8_t>(uint16_t{386}) == 2));
    CHECK(converted<int16_t>(uint8_t{200}) == -14136);
    CHECK(converted<float>(int32_t{-1}) == 1);
    CHECK((converted<uint8_t>(0.5F) == 128 && converted<uint32_t>(0.5F) == 1U << 31));
    CHECK((converted<uint8_t>(-0.1F) == 0 && converted<uint8_t>(NAN) == 0 && converted<uint64_t>(7.0) == UINT64_MAX));

    convert_and_save_image(Buffer<float>(2, 2).fill(0.25F), at("a.png"));
    CHECK(load_any(at("a.png")).as<uint16_t>().all_equal(16384));
    Buffer<float> image;
    image = load_and_convert_image(at("a.png"));
    CHECK(image.all_equal(16384 / 65535.0F));
    CHECK_THROWS_WITH(image = load_image(at("a.png")), ContainsSubstring("uint16, not float32"));
}

TEST_CASE_METHOD(Folder, "Damaged files are refused by name") {
    const std::string path = at(GENERATE("a.png", "a.jpg"));
    CHECK_THROWS_WITH(load_any(path),
                      ContainsSubstring(path) && ContainsSubstring("No such file") && ContainsSubstring("folder.h:"));
    save_image(gradient<uint8_t>(3), path);
    const std::string whole = contents(path);
    for (size_t size = 0; size < whole.size(); size += 7) {
        std::ofstream(path) << whole.substr(0, size);
        REQUIRE_THROWS_WITH(load_any(path), ContainsSubstring(size ? "truncated" : "empty"));
    }
    std::ofstream(path) << std::string(whole).replace(whole.size() - 90, 2, "\xff\xd0");
    CHECK_THROWS_WITH(load_any(path), ContainsSubstring("damaged"));
    std::ofstream(path) << "plain text";
    CHECK_THROWS_WITH(load_any(path), ContainsSubstring("neither"));
    Buffer<> image;
    CHECK(!load(path, &image));
}

TEST_CASE_METHOD(Folder, "A file past the pixel limit is refused") {
    const std::string path = at(GENERATE("a.png", "a.jpg"));
    save_image(gradient<uint8_t>(3), path);
    std::string bytes = contents(path);
    if (path.ends_with("png")) {
        bytes[17] = bytes[21] = 1;
        const uLong crc = crc32(0, reinterpret_cast<Bytef *>(&bytes[12]), 17);
        for (int i = 0; i < 4; ++i) bytes[29 + i] = static_cast<char>(crc >> (24 - 8 * i));
    } else {
        bytes.replace(bytes.find("\xff\xc0") + 5, 4, "\xf0\xf0\xf0\xf0");
    }
    std::ofstream(path) << bytes;
    CHECK_THROWS_WITH(load_any(path), ContainsSubstring("the limit is 536870912 pixels"));
}

TEST_CASE_METHOD(Folder, "A failed save leaves the old file, and a good one keeps its links and permissions") {
    std::ofstream(at("old")) << "old";
    fs::permissions(at("old"), fs::perms(0640));
    const std::string link = at(GENERATE("a.png", "a.jpg"));
    fs::create_symlink("old", link);

    CHECK_THROWS_WITH(save_image(Buffer<float>(2, 2), link), ContainsSubstring("convert_and_save_image"));
    CHECK_THROWS_WITH(save_image(gradient<uint8_t>(5), link), ContainsSubstring("channels"));
    CHECK_THROWS_WITH(save_image(Buffer<uint8_t>(0, 2), link), ContainsSubstring("empty"));
    CHECK_THROWS_WITH(save_image(gradient<uint8_t>(1), at("a.bmp")), ContainsSubstring(".jpeg"));

    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit tiny{20, before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const bool saved = save(gradient<uint8_t>(3), link);
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    CHECK(!saved);
    CHECK(contents(link) == "old");

    save_image(gradient<uint8_t>(3), link);
    CHECK(fs::is_symlink(link));
    CHECK(load_any(at("old")).width() == 61);
    CHECK(fs::status(at("old")).permissions() == fs::perms(0640));
    CHECK(std::distance(fs::directory_iterator(folder), {}) == 2);
}
