// PGM, PPM, .npy, .mat and .tmp files, and the Check forms of load and save.
#include "folder.h"

using Catch::Matchers::ContainsSubstring;
using Halide::Runtime::Buffer;
using heddle::test::contents;
using heddle::test::Folder;
using heddle::test::load_any;
using namespace Halide::Tools;
using namespace std::string_literals;

namespace {

template <typename T>
Buffer<T> pattern(int channels) {
    return Buffer<T>::make_interleaved(5, 4, channels).fill([](int x, int y, int c) {
        return (x + 10 * y + 40 * c) * (sizeof(T) > 1 ? 259 : 1);
    });
}

template <typename T>
bool survives(const std::string &path, int channels) {
    save_image(pattern<T>(channels).translated({3, -2}), path);
    const Buffer<T, 3> loaded = load_image(path);
    bool equal = true;
    loaded.for_each_value([&](T a, T b) { equal &= a == b; }, pattern<T>(channels));
    return equal;
}

std::string npy(const std::string &header, const std::string &data) {
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

} // namespace

TEST_CASE_METHOD(Folder, "The simple formats keep every sample") {
    CHECK((survives<uint8_t>(at("a.pgm"), 1) && survives<uint16_t>(at("a.pgm"), 1)));
    CHECK((survives<uint8_t>(at("a.ppm"), 3) && survives<uint16_t>(at("a.PPM"), 3)));
    CHECK(survives<bool>(at("a.npy"), 2));
    const std::string path = at(GENERATE("a.npy", "1 a.mat", "a.tmp"));
    CHECK((survives<uint8_t>(path, 1) && survives<uint16_t>(path, 2) && survives<uint32_t>(path, 3) &&
           survives<uint64_t>(path, 3)));
    CHECK((survives<int8_t>(path, 3) && survives<int16_t>(path, 3) && survives<int32_t>(path, 3) &&
           survives<int64_t>(path, 3)));
    CHECK((survives<float>(path, 3) && survives<double>(path, 3)));
    save_image(Buffer<float>::make_scalar().fill(2.5F), path);
    const Buffer<float, 0> scalar = load_image(path);
    CHECK(scalar() == 2.5F);
}

TEST_CASE_METHOD(Folder, "The simple formats have their published layouts") {
    uint16_t rows[2][3] = {{0x100, 0x101, 0x102}, {0x110, 0x111, 0x112}};
    const Buffer<uint16_t> image(rows);
    const std::string samples(reinterpret_cast<char *>(rows), sizeof rows);
    for (const char *name : {"a.pgm", "a.tmp", "a.npy", "a.mat"}) save_image(image, at(name));
    CHECK(contents(at("a.pgm")) == "P5\n3 2\n65535\n\1\0\1\1\1\2\1\x10\1\x11\1\x12"s);
    CHECK(contents(at("a.tmp")) == "\3\0\0\0\2\0\0\0\1\0\0\0\1\0\0\0\4\0\0\0"s + samples);
    CHECK_THAT(contents(at("a.npy")), ContainsSubstring("'<u2', 'fortran_order': False, 'shape': (2,3,)"));
    CHECK(contents(at("a.npy")).substr(128) == samples);
    CHECK(contents(at("a.mat")).substr(124, 12) == "\0\1IM\x0e\0\0\0\x48\0\0\0"s);
    CHECK(contents(at("a.mat")).substr(192, 12) == samples);
}

TEST_CASE_METHOD(Folder, "Other writers' files are normalised") {
    const std::string path = at("file");
    std::ofstream(path) << "P5 # two\n 2\t1\n15\n\x0f\x05";
    const Buffer<uint8_t> grey = load_any(path);
    CHECK(std::tuple(grey.dimensions(), grey(0, 0), grey(1, 0)) == std::tuple(2, 255, 85));

    // Both are the array [[1, 2, 3], [4, 5, 6]].
    std::ofstream(path) << GENERATE(
        npy("{'descr': '>i2', 'fortran_order': False, 'shape': (2, 3), }", "\0\1\0\2\0\3\0\4\0\5\0\6"s),
        npy("{'shape': (2, 3), 'fortran_order': True, 'descr': '<i2'}", "\1\0\4\0\2\0\5\0\3\0\6\0"s));
    const Buffer<int16_t> array = load_any(path);
    CHECK(std::tuple(array.width(), array.stride(0), array(2, 0), array(1, 1)) == std::tuple(3, 1, 3, 5));
}

TEST_CASE_METHOD(Folder, "Damaged array files are refused") {
    const std::string path = at(GENERATE("a.npy", "a.mat", "a.tmp", "a.ppm"));
    save_image(pattern<uint16_t>(3), path);
    const std::string whole = contents(path);
    for (size_t size = 0; size < whole.size(); ++size) {
        std::ofstream(path) << whole.substr(0, size);
        REQUIRE_THROWS_WITH(load_any(path), ContainsSubstring(path));
    }
    const auto refusal = [&](const std::string &bytes) {
        std::ofstream(at("file")) << bytes;
        return load_any(at("file"));
    };
    CHECK_THROWS_WITH(refusal("P5 1 1 15 \x10"), ContainsSubstring("above the maximum"));
    CHECK_THROWS_WITH(refusal("P6 99999999999 1 255 "), ContainsSubstring("damaged"));
    CHECK_THROWS_WITH(refusal(npy("{'descr': '<c8'}", "")), ContainsSubstring("not integers"));
    CHECK_THROWS_WITH(refusal(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "")),
                      ContainsSubstring("damaged"));
    CHECK_THROWS_WITH(refusal(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2000000000, 9)}", "")),
                      ContainsSubstring("truncated"));
    CHECK_THROWS_WITH(save_image(pattern<uint8_t>(3), at("a.pgm")), ContainsSubstring("a PGM has 1 channel"));
    CHECK_THROWS_WITH(save_image(Buffer<int>(1, 1, 1, 1, 1), at("a.tmp")), ContainsSubstring("at most 4"));
    CHECK_THROWS_WITH(save_image(pattern<bool>(1), at("a.mat")), ContainsSubstring("cannot hold bool"));
}

std::string told;

bool note(bool succeeded, const char *message) {
    told = message;
    return succeeded;
}

TEST_CASE_METHOD(Folder, "load and save tell their Check function of a failure") {
    Buffer<uint8_t> image;
    CHECK(!load<Buffer<uint8_t>, note>(at("absent.png"), &image));
    CHECK_THAT(told, ContainsSubstring("No such file"));
    CHECK_THROWS_AS((load<Buffer<uint8_t>, Internal::CheckFail>(at("absent.png"), &image)), heddle::RuntimeError);
    image = pattern<uint8_t>(3);
    CHECK(!save<Buffer<uint8_t>, Internal::CheckReturn>(image, at("a.bmp")));
    CHECK(save<Buffer<uint8_t>, Internal::CheckFail>(image, at("a.ppm")));
    Buffer<float> converted;
    converted = load_and_convert_image(at("a.ppm"));
    CHECK(converted(1, 1, 1) == 51 / 255.0F);
}
