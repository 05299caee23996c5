// Runtime::Buffer's allocators and device methods, and the C calls on a plain halide_buffer_t.
#include "devices.h"
#include "runtime/extern_scope.h"

#include <HalideBuffer.h>
#include <HalideRuntimeCuda.h>

#include <dlfcn.h>

using Catch::Matchers::ContainsSubstring;
using Halide::Runtime::Buffer;
using Halide::Runtime::BufferDeviceOwnership;
using heddle::test::fake_counts;
using heddle::test::fake_device;

namespace {

struct Fixed {
    int16_t bits;
};

int live_blocks = 0;

void *allocate_unaligned(size_t bytes) {
    ++live_blocks;
    char *block = static_cast<char *>(std::malloc(bytes + 1));
    return block + 1;
}

void free_unaligned(void *memory) {
    --live_blocks;
    std::free(static_cast<char *>(memory) - 1);
}

} // namespace

template <>
constexpr halide_type_t halide_type_of<Fixed>() {
    return {halide_type_int, 16};
}

TEST_CASE("Buffers take memory from the functions that they are given") {
    {
        Buffer<int> first(nullptr, 5, 4, 3);
        first.allocate(allocate_unaligned, free_unaligned);
        first.fill([](int x, int y, int c) { return x + 10 * y + 100 * c; });
        const Buffer<int> copies[] = {first.copy(allocate_unaligned, free_unaligned),
                                      first.copy_to_planar(allocate_unaligned, free_unaligned),
                                      first.copy_to_interleaved(allocate_unaligned, free_unaligned)};
        for (const Buffer<int> &copy : copies)
            CHECK((copy(4, 3, 2) == 234 && reinterpret_cast<uintptr_t>(copy.data()) % 128 == 0));
        const auto like = Buffer<float>::make_with_shape_of(first, allocate_unaligned, free_unaligned);
        Buffer<>::set_default_allocate_fn(allocate_unaligned);
        Buffer<>::set_default_deallocate_fn(free_unaligned);
        const Buffer<uint8_t> by_default(7);
        Buffer<>::set_default_allocate_fn(nullptr);
        Buffer<>::set_default_deallocate_fn(nullptr);
        CHECK(live_blocks == 6);
    }
    CHECK(live_blocks == 0);
    CHECK_THROWS_WITH(Buffer<int>(nullptr, 3).allocate([](size_t) -> void * { return nullptr; }, free_unaligned),
                      ContainsSubstring("Out of memory"));
    CHECK_THROWS_WITH(Buffer<int>(nullptr, 1 << 30, 1 << 30, 2).check_overflow(), ContainsSubstring("2^63"));
}

TEST_CASE("A program may give its own type a halide_type_of") {
    Buffer<Fixed> buffer(2);
    buffer(1).bits = -3;
    CHECK(Buffer<>(buffer).as<int16_t>()(1) == -3);
}

TEST_CASE("Device methods take any context, and say who owns the memory") {
    int own_context = 0;
    Buffer<int> buffer(nullptr, 4, 3);
    CHECK(buffer.device_and_host_malloc(&fake_device, static_cast<void *>(&own_context)) == 0);
    CHECK((buffer.has_device_allocation() && buffer.owns_host_memory()));
    CHECK(buffer.device_ownership() == BufferDeviceOwnership::Allocated);
    CHECK(buffer.cropped(0, 1, 2).device_ownership() == BufferDeviceOwnership::Cropped);
    CHECK(buffer.copy_to_host(&own_context) + buffer.device_sync(nullptr) + buffer.raw_buffer()->device_sync() == 0);
    buffer.device_and_host_free(&fake_device);
    CHECK((buffer.is_bounds_query() && fake_counts.live == 0));

    int on_device[12] = {9};
    buffer.device_wrap_native(&fake_device, reinterpret_cast<uint64_t>(on_device));
    CHECK((buffer.device_ownership() == BufferDeviceOwnership::WrappedNative && buffer(0, 0) == 9));

    struct {
        int device_ordinal;
        void *stream;
    } user{3, &own_context};
    heddle::Runtime::detail::ContextArgument argument(&user);
    CHECK((argument.get()->device_ordinal == 3 && argument.get()->stream == &own_context));
}

TEST_CASE("halide_buffer_copy fills its destination on either side") {
    Buffer<int> source = Buffer<int>(6, 5).fill([](int x, int y) { return x + 10 * y; });
    int memory[6] = {};
    halide_dimension_t shape[] = {{1, 3, 1}, {2, 2, 3}};
    halide_buffer_t part{0, nullptr, reinterpret_cast<uint8_t *>(memory), 0, halide_type_of<int>(), 2, shape, nullptr};
    CHECK(halide_cuda_get_device_ptr(nullptr, &part) == 0);
    CHECK(halide_buffer_copy(nullptr, source, &fake_device, &part) == halide_error_code_success);
    CHECK(part.device_dirty());
    auto *on_device = std::bit_cast<int *>(halide_cuda_get_device_ptr(nullptr, &part));
    CHECK(on_device[5] == 33);
    on_device[0] = -1;
    part.set_device_dirty();

    Buffer<int> corner(1, 1);
    corner.set_min(1, 2);
    CHECK(halide_buffer_copy(nullptr, &part, nullptr, corner) == 0);
    CHECK((corner(1, 2) == -1 && !corner.has_device_allocation()));
    CHECK(halide_buffer_copy(nullptr, &part, nullptr, source) == halide_error_code_access_out_of_bounds);
    CHECK_THAT(heddle_last_error(), ContainsSubstring("the source has min 1 and extent 3"));

    const int waits = fake_counts.waits;
    CHECK((halide_device_sync_global(nullptr, &fake_device) == 0 && fake_counts.waits == waits + 1));
    CHECK(Buffer<int>(part, BufferDeviceOwnership::Allocated).has_device_allocation());
    CHECK(fake_counts.live == 0);
}

TEST_CASE("An extern function's copies are on the running call's stream") {
    static std::vector<void *> streams;
    static heddle_device_interface noting = fake_device;
    noting.copy_to_host = [](heddle_context *context, void *to, uint64_t from, uint64_t bytes) {
        streams.push_back(context->stream);
        return fake_device.copy_to_host(context, to, from, bytes);
    };
    heddle_context running{.device_interface = &noting, .stream = &streams};
    Buffer<int> buffer = Buffer<int>(3).fill(4);
    buffer.copy_to_device(&noting, &running);
    heddle_context *previous = heddle_rt_enter_extern(&running);
    buffer.set_device_dirty();
    halide_copy_to_host(nullptr, buffer);
    buffer.set_device_dirty();
    buffer.copy_to_host();
    buffer.set_device_dirty();
    CHECK(buffer.all_equal(4));
    heddle_rt_leave_extern(previous);
    CHECK(streams == std::vector<void *>(3, &streams));
}

TEST_CASE("Device memory goes back to the driver at once when reuse is off", "[driver]") {
    if (!heddle::test::has_cuda()) SKIP("no CUDA driver");
    const auto *trims = static_cast<int *>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "mock_trims"));
    for (const bool reuse : {false, true}) {
        CHECK(halide_reuse_device_allocations(nullptr, reuse) == 0);
        CHECK(halide_can_reuse_device_allocations(nullptr) == reuse);
        const int before = trims ? *trims : 0;
        Buffer<int> buffer = Buffer<int>(4, 3).fill(1);
        heddle::test::Increment increment(halide_cuda_device_interface());
        increment(buffer);
        buffer.device_free();
        CHECK(buffer.all_equal(2));
        CHECK(halide_cuda_release_unused_device_allocations(nullptr) == 0);
        if (trims) CHECK(*trims - before == (reuse ? 1 : 2));
    }
}
