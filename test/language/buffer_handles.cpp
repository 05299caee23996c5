// Buffer, the named handle, through Halide's names.
#include "support/catch.h"
#include "support/targets.h"

#include <Halide.h>

using namespace Halide;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a Buffer has the methods of a Runtime::Buffer, and its copies share its shape") {
    Buffer<int> image(4, 3, 2, "image");
    image.fill([](int x, int y, int c) { return x + 10 * y + 100 * c; });
    const Buffer<const int, Buffer<>::AnyDims> copy = image;
    image.crop({{1, 2}, {1, 2}});
    image.translate({-1, 0});
    image.transpose(0, 1);
    image.slice(2, 1);
    CHECK(std::tuple(copy.name(), copy.dimensions(), copy(2, 1), copy.left()) == std::tuple("image", 2, 122, 1));
    CHECK((copy.contains(1, 0) && !copy.contains({0, 0}) && copy.number_of_elements() == 4));
    image.embed(0, 5);
    image.add_dimension_with_stride(7);
    CHECK((copy(5, 2, 1, 0) == 122 && copy.stride(3) == 7));

    const Runtime::Buffer<const int> column = image.sliced(0).cropped(1, 1, 1);
    CHECK(&column(2, 1) == &copy(5, 2, 1));
    Buffer<float> halves = Buffer<float>::make_with_shape_of(image, nullptr, nullptr, "halves");
    halves.for_each_value([](float &half, int whole) { half = static_cast<float>(whole) / 2; }, image);
    CHECK((halves.name() == "halves" && halves.copy()(5, 2, 1) == 61));
    CHECK(Buffer<>(halves).as<float>().fill(1.0F).all_equal(1));

    const Realization both{image, halves};
    CHECK((both.size() == 2 && both[1].same_as(halves) && Realization({image}).size() == 1));
}

TEST_CASE("a Buffer goes to the device that a target, an API or an interface names") {
    const Target target = heddle::test::emulator();
    JITUserContext context;
    const std::function<int(Buffer<int> &)> moves[] = {
        [&](Buffer<int> &buffer) { return buffer.copy_to_device(target, &context); },
        [&](Buffer<int> &buffer) { return buffer.device_malloc(DeviceAPI::CUDA, target); },
        [&](Buffer<int> &buffer) {
            return buffer.copy_to_device(get_device_interface_for_device_api(DeviceAPI::Default_GPU, target));
        }};
    for (const auto &move : moves) {
        Buffer<int> buffer = Buffer<int>(5).fill(3);
        CHECK(buffer.host_dirty());
        CHECK(move(buffer) == halide_error_code_success);
        CHECK((buffer.has_device_allocation() && !buffer.host_dirty()));
        buffer.set_device_dirty();
        CHECK(buffer.device_sync(&context) + buffer.copy_to_host(&context) + buffer.device_free(nullptr) == 0);
        CHECK((buffer.all_equal(3) && !buffer.has_device_allocation()));
    }
    CHECK(get_device_interface_for_device_api(DeviceAPI::Metal, target) == nullptr);
    CHECK(get_device_interface_for_device_api(DeviceAPI::CUDA, Target("host")) == nullptr);
    CHECK_THROWS_WITH(Buffer<int>(1).copy_to_device(Target("host")), ContainsSubstring("host-cuda-emulate"));
    CHECK_THROWS_WITH(Buffer<int>(1).device_malloc(DeviceAPI::OpenCL, target), ContainsSubstring("only device"));
}
