// Buffers that wrap the caller's own device memory.
#include "correctness/checks.h"
#include "runtime/device_interface.h"

#include <numeric>

namespace heddle::test {
namespace {

/// Device memory of which no Buffer knows.
template <typename T>
class OwnMemory {
public:
    OwnMemory(const Target &target, const std::vector<T> &values)
        : target_(target), device_(get_device_interface_for_device_api(DeviceAPI::CUDA, target)),
          count_(values.size()) {
        REQUIRE(device_->allocate(&context_, "own", count_ * sizeof(T), &address_) == 0);
        REQUIRE(device_->copy_to_device(&context_, address_, values.data(), count_ * sizeof(T)) == 0);
    }
    ~OwnMemory() { device_->deallocate(&context_, address_); }
    OwnMemory(const OwnMemory &) = delete;
    OwnMemory &operator=(const OwnMemory &) = delete;

    Buffer<T> wrap(int first, const Shape &shape) const {
        Buffer<T> buffer(static_cast<T *>(nullptr), static_cast<int>(shape.size()), shape.data());
        buffer.device_wrap_native(DeviceAPI::CUDA, address_ + first * sizeof(T), target_);
        return buffer;
    }
    std::vector<T> read() {
        std::vector<T> values(count_);
        REQUIRE(device_->copy_to_host(&context_, values.data(), address_, count_ * sizeof(T)) == 0);
        return values;
    }

private:
    Target target_;
    const heddle_device_interface *device_;
    size_t count_;
    heddle_context context_{};
    uint64_t address_ = 0;
};

TEST_CASE("a kernel reads and writes the caller's device memory, at any alignment, and nothing around it") {
    const Target target = each_gpu_target();
    ImageParam in(Int(16), 2, "in");
    Func f("f");
    f(x, y) = in(x, y) * 3;
    if (GENERATE(false, true)) f.vectorize(x, 8);
    f.gpu_tile(x, y, xi, yi, 4, 2);
    constexpr int stride = 80, size = 5 * stride;
    std::vector<int16_t> source(size);
    std::iota(source.begin(), source.end(), 0);
    for (const auto &[first, width] : {std::pair(16, 64), {16, 37}, {17, 64}, {20, 33}, {3, 5}}) {
        CAPTURE(first, width);
        std::vector<int16_t> expected(size, -1);
        OwnMemory<int16_t> from(target, source), to(target, expected);
        const Shape shape{{0, width, 1}, {0, 3, stride}};
        in.set(from.wrap(first, shape));
        f.realize(to.wrap(first, shape), target);
        in.reset();
        for (int j = 0; j < 3; j++) {
            for (int i = first + j * stride, end = i + width; i < end; i++) expected[i] = static_cast<int16_t>(3 * i);
        }
        CHECK(to.read() == expected);
        CHECK(from.read() == source);
    }
}

TEST_CASE("the host reads and writes wrapped device memory, but not the gaps in it") {
    const Target target = each_gpu_target();
    OwnMemory<int> memory(target, {0, 1, 2, 3, 4, 5, 6, 7, 8});
    Buffer<int> odd = memory.wrap(1, {{0, 4, 2}});
    CHECK(odd(3) == 7);
    odd(1) = 30;
    odd.copy_to_device(target);
    odd.device_detach_native();
    CHECK(memory.read() == std::vector<int>{0, 1, 2, 30, 4, 5, 6, 7, 8});
}

TEST_CASE("atomic updates of wrapped bytes leave their neighbours in the word alone") {
    const Target target = each_gpu_target();
    OwnMemory<uint8_t> memory(target, std::vector<uint8_t>(8, 200));
    const RDom r(0, 100);
    const RVar block("block"), thread("thread");
    Func f("f");
    f(x) = cast<uint8_t>(0);
    f(r % 5) += cast<uint8_t>(1);
    f.gpu_tile(x, xi, 4).update().atomic().gpu_tile(r, block, thread, 32);
    f.realize(memory.wrap(1, {{0, 5, 1}}), target);
    CHECK(memory.read() == std::vector<uint8_t>{200, 20, 20, 20, 20, 20, 200, 200});
}

} // namespace
} // namespace heddle::test
