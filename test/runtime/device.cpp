// Coherence and launches: on a fake device, on the real CUDA driver, and on a mock of it.
#include "devices.h"
#include "runtime/ahead_of_time.h"

#include <HalideRuntimeCuda.h>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

using namespace heddle::test;
using Catch::Matchers::ContainsSubstring;
using heddle::Runtime::Buffer;

namespace {

Buffer<int> ramp(int width, int height) {
    return Buffer<int>(width, height).fill([](int x, int y) { return x + 1000 * y; });
}

bool is_ramp(const Buffer<const int> &buffer, int plus) {
    bool right = true;
    buffer.for_each_element([&](int x, int y) { right &= buffer(x, y) == x + 1000 * y + plus; });
    return right;
}

void check_coherence(const heddle_device_interface *device) {
    Increment increment(device);
    SECTION("host access needs no dirty flags") {
        Buffer<int> image = ramp(7, 5);
        increment(image);
        CHECK(image.device_dirty());
        CHECK(is_ramp(image, 1));
        image(2, 3) = 50;
        increment(image);
        CHECK(image(2, 3) == 51);
        CHECK(image.copy()(6, 4) == 4008);
    }
    SECTION("two crops of one buffer") {
        Buffer<int> image = ramp(8, 4);
        increment(image.cropped(0, 0, 3));
        increment(image.cropped(0, 3, 5));
        CHECK(is_ramp(image, 1));
    }
    SECTION("a crop written through a raw pointer joins what the device wrote") {
        Buffer<int> image = ramp(8, 40), column = image.cropped(0, 2, 1);
        int *pointer = column.data();
        increment(image);
        for (ptrdiff_t y = 0; y < 40; ++y) pointer[8 * y] = -7;
        column.set_host_dirty();
        CHECK(column.all_equal(-7));
        CHECK(is_ramp(image.cropped(0, 3, 5), 1));
    }
    SECTION("bytes between wrapped elements are left alone") {
        const int x_stride = GENERATE(1, -1, 3, -3), y_stride = GENERATE(40, -40, 100000);
        std::vector<int> memory(1000000, 5);
        Buffer<int> view(&memory[500000], {{-2, 10, x_stride}, {4, 5, y_stride}});
        increment(view);
        std::ranges::fill(memory, 9);
        CHECK(view.all_equal(6));
        CHECK(std::ranges::count(memory, 9) == 1000000 - 50);
    }
    SECTION("the caller's device memory, and nothing between its elements, is written") {
        Buffer<int> owner = ramp(8, 6), odd(nullptr, {{0, 4, 2}, {0, 6, 8}});
        odd.device_wrap_native(device, owner.device_address(device, true) + sizeof(int));
        CHECK(odd(1, 2) == 2003);
        odd.fill(-3);
        increment(odd);
        owner.for_each_element([&](int x, int y) { CHECK(owner(x, y) == (x % 2 ? -2 : x + 1000 * y)); });
    }
    SECTION("moving between devices") {
        Increment other(&fake_device);
        other.context.device_ordinal = 1;
        Buffer<int> image = ramp(5, 5);
        for (int i = 0; i < 2; ++i) {
            increment(image);
            other(image);
        }
        image.device_free();
        CHECK(!image.has_device_allocation());
        CHECK(is_ramp(image, 4));
    }
    SECTION("empty") {
        Buffer<int> empty(0, 4);
        increment(empty);
        CHECK(!empty.has_device_allocation());
    }
    SECTION("threads on crops of one buffer") {
        Buffer<int> image = ramp(16, 4);
        std::vector<std::jthread> threads(4);
        for (int y = 0; y < 4; ++y) threads[y] = std::jthread([&, y] { increment(image.cropped(1, y, 1)); });
        threads.clear();
        CHECK(is_ramp(image, 1));
    }
    SECTION("a mirrored intermediate") {
        const int64_t extents[] = {3, 2};
        heddle_buffer *buffer = nullptr;
        void *data = nullptr;
        REQUIRE(heddle_rt_allocate_mirrored(&increment.context, "f", 4, extents, 2, &buffer) == 0);
        REQUIRE(heddle_rt_acquire(&increment.context, "f", buffer, HEDDLE_HOST, true, &data) == 0);
        std::fill_n(static_cast<int *>(data), 6, 10);
        REQUIRE(heddle_rt_acquire(&increment.context, "f", buffer, HEDDLE_DEVICE, true, &data) == 0);
        increment.launch({1, 2, 1, 3, 1, 1, 0}, data, 1, 3);
        REQUIRE(heddle_rt_acquire(&increment.context, "f", buffer, HEDDLE_HOST, false, &data) == 0);
        CHECK(std::count(static_cast<int *>(data), static_cast<int *>(data) + 6, 11) == 6);
        heddle_rt_free_mirrored(&increment.context, buffer);
    }
    SECTION("a plain halide_buffer_t follows Halide's flags") {
        int memory[] = {1, 2};
        halide_dimension_t shape[] = {{0, 2, -1, 0xbad}, {0, 1, 2}};
        halide_buffer_t raw = {0, nullptr, reinterpret_cast<uint8_t *>(memory + 1), 0, halide_type_of<int>(), 2, shape};
        increment(&raw);
        CHECK(raw.flags & halide_buffer_flag_device_dirty);
        CHECK(halide_copy_to_host(nullptr, &raw) == 0);
        CHECK(raw.flags == 0);
        memory[0] = 20;
        raw.flags = halide_buffer_flag_host_dirty;
        increment(&raw);
        CHECK(Buffer<int>(raw)(1, 0) == 21);
        CHECK(memory[1] == 4);
        CHECK(halide_device_free(nullptr, &raw) == 0);
        CHECK(raw.device == 0);
    }
}

void check_launches(const heddle_device_interface *device) {
    Increment increment(device);
    for (const int blocks : {65535, 65536, 65537, 140000}) {
        Buffer<int> column = Buffer<int>(1, blocks).fill(0);
        increment(column);
        increment.launch({1, 1, blocks, 1, 1, 1, 0}, std::bit_cast<void *>(column.device_address(device, true)), 1, 1);
        CHECK(column.all_equal(2));
    }
    Buffer<int> one = ramp(1, 1);
    void *data = std::bit_cast<void *>(one.device_address(device, true));
    increment.launch({1, 1, 1, 1, 1, 1, 60000}, data, 1, 1);
    increment.launch({1, -1, 1, 1, 1, 1, 0}, data, 1, 1);
    CHECK(one(0, 0) == 1);
    CHECK_THROWS_WITH(increment.launch({1, 1, 1, 64, 64, 1, 0}, data, 1, 1), ContainsSubstring("4096 threads"));
    CHECK_THROWS_WITH(increment.launch({1, 1, 1, 1, 1, 65, 0}, data, 1, 1), ContainsSubstring("in z"));
    CHECK_THROWS_WITH(increment.launch({1, 1, 1, 1, 1, 1, 1 << 20}, data, 1, 1), ContainsSubstring("shared memory"));
    CHECK_THROWS_WITH(increment.launch({1LL << 31, 1, 1, 1, 1, 1, 0}, data, 1, 1), ContainsSubstring("\"bump\""));
}

} // namespace

TEST_CASE("Buffers stay coherent on a fake device") {
    check_coherence(&fake_device);
    CHECK(fake_counts.live == 0);
    CHECK(fake_counts.modules == 0);
}

TEST_CASE("Launches respect a fake device's limits") {
    const int loads = fake_counts.loads;
    check_launches(&fake_device);
    CHECK(fake_counts.loads == loads + 1);
}

TEST_CASE("Nothing is copied or waited for without need") {
    fake_counts.uploads = fake_counts.downloads = fake_counts.waits = 0;
    Buffer<int> input = ramp(4, 4), output(4, 4);
    for (int i = 0; i < 3; ++i) {
        input.device_address(&fake_device, false);
        output.device_address(&fake_device, true);
        CHECK(std::as_const(input)(1, 1) == 1001);
    }
    CHECK(fake_counts.uploads == 1);
    CHECK(fake_counts.downloads + fake_counts.waits == 0);

    char stream = 0;
    heddle_context elsewhere{.stream = &stream};
    input.device_sync();
    input.device_address(&fake_device, false);
    input.device_address(&fake_device, false, &elsewhere);
    CHECK(fake_counts.waits == 1);
    output.device_address(&fake_device, false, &elsewhere); // Written on another stream.
    CHECK(fake_counts.waits == 2);
}

TEST_CASE("New memory filled through raw_buffer() is uploaded") {
    Buffer<int> input(1);
    *reinterpret_cast<int *>(input.raw_buffer()->host) = 42;
    CHECK(*std::bit_cast<int *>(input.device_address(&fake_device, false)) == 42);
}

TEST_CASE("A stride past 32 bits reaches the device") {
    Buffer<int> sparse(nullptr, {{0, 3, 1}, {0, 2, (int64_t{1} << 31) + 5}});
    try {
        sparse.allocate();
    } catch (const heddle::RuntimeError &) {
        SKIP("no 8 GiB of address space");
    }
    sparse.fill([](int x, int y) { return x + 1000 * y; });
    Increment{&fake_device}(sparse);
    CHECK(is_ramp(sparse, 1));
    CHECK(sparse.size_in_bytes() == (size_t{1} << 33) + 32);
    CHECK_THROWS_WITH(sparse.stride(1), ContainsSubstring("wide_stride"));
}

TEST_CASE("Buffers stay coherent on CUDA", "[driver]") {
    if (!has_cuda()) SKIP("no CUDA driver");
    check_coherence(heddle_cuda_interface());
}

TEST_CASE("Launches and their errors on CUDA", "[driver]") {
    if (!has_cuda()) SKIP("no CUDA driver");
    check_launches(heddle_cuda_interface());
    CHECK(heddle_release_unused_memory(nullptr) == 0);

    heddle_context absent{.device_ordinal = 63};
    int capability = 0;
    CHECK(heddle_device_capability(&absent, &capability) == HEDDLE_ERROR_DEVICE);
    CHECK_THAT(heddle_last_error(), ContainsSubstring("no CUDA device 63"));
}

TEST_CASE("What the CUDA driver refuses is explained", "[driver][refusals]") {
    if (!has_cuda()) SKIP("no CUDA driver");
    Increment damaged(heddle_cuda_interface());
    damaged.module.image = ".version 6.0\n.target sm_50\n.address_size 64\nnonsense";
    CHECK_THROWS_WITH(damaged.launch({1, 1, 1, 1, 1, 1, 0}, nullptr, 1, 1), ContainsSubstring("ptxas"));

    const int64_t too_many = int64_t{1} << 44;
    void *memory = nullptr;
    CHECK(heddle_rt_allocate_device(nullptr, "huge", 1, &too_many, 1, &memory) < 0);
    CHECK_THAT(heddle_last_error(), ContainsSubstring("bytes for \"huge\""));
}

TEST_CASE("Work runs in a CUDA context of the program's own", "[driver]") {
    if (!has_cuda()) SKIP("no CUDA driver");
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *own = nullptr, *primary = nullptr, *popped = nullptr;
    auto call = [&](const char *name, auto... arguments) {
        REQUIRE(reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(driver, name))(arguments...) == 0);
    };
    call("cuDevicePrimaryCtxRetain", &primary, 0);
    call("cuCtxCreate_v2", &own, 0U, 0);
    call("cuCtxPopCurrent_v2", &popped);
    Increment increment(heddle_cuda_interface());
    int32_t &ordinal = increment.context.device_ordinal, again = -1;
    CHECK((heddle_cuda_adopt_context(nullptr, primary, &again) == 0 && again == 0));
    CHECK(heddle_cuda_adopt_context(nullptr, nullptr, &again) == HEDDLE_ERROR_ARGUMENT);
    CHECK((heddle_cuda_adopt_context(nullptr, own, &ordinal) == 0 && ordinal > 0));
    CHECK((heddle_cuda_adopt_context(nullptr, own, &again) == 0 && again == ordinal));
    {
        Buffer<int> data = ramp(5, 3);
        increment(data);
        Increment in_primary(heddle_cuda_interface());
        in_primary(data);
        CHECK(is_ramp(data, 2));
    }
    CHECK(heddle_cuda_forget_context(nullptr, own) == 0);
    call("cuCtxDestroy_v2", own);
    CHECK_THROWS_WITH(increment.launch({1, 1, 1, 1, 1, 1, 0}, nullptr, 1, 1), ContainsSubstring("no CUDA device"));
}

TEST_CASE("The process's handlers give a compiled pipeline its CUDA context and stream", "[driver]") {
    if (!has_cuda()) SKIP("no CUDA driver");
    static std::string events;
    static void *primary;
    const auto retain =
        reinterpret_cast<int (*)(void **, int)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxRetain"));
    REQUIRE(retain(&primary, 0) == 0);
    halide_set_cuda_acquire_context([](void *user, void **context, bool) {
        events += "acquire ";
        *context = primary;
        return *static_cast<int *>(user);
    });
    halide_set_cuda_get_stream([](void *, void *context, void **stream) {
        *stream = &events;
        return context == primary ? 0 : 1;
    });
    halide_set_cuda_release_context([](void *) { return events += "release ", 0; });
    heddle_rt_pipeline pipeline{.version = HEDDLE_RT_VERSION, .uses_device = 1, .output_count = 1};
    pipeline.fast = [](heddle_context *context, void **) { return events += context->stream ? "run " : "lost ", 0; };
    int result = 0;
    CHECK(heddle_rt_call(&pipeline, nullptr, &result, nullptr) == 0);
    result = 7;
    CHECK(heddle_rt_call(&pipeline, nullptr, &result, nullptr) == HEDDLE_ERROR_DEVICE);
    CHECK_THAT(heddle_last_error(), ContainsSubstring("acquire_context returned 7"));
    CHECK(events == "acquire run release acquire ");
    halide_set_cuda_acquire_context(nullptr);
    halide_set_cuda_get_stream(nullptr);
    halide_set_cuda_release_context(nullptr);
}

TEST_CASE("A missing CUDA driver points to the emulator") {
    if (has_cuda()) SKIP("there is a CUDA driver");
    CHECK_THROWS_WITH(Buffer<int>(3).copy_to_device(halide_cuda_device_interface()), ContainsSubstring("`emulate`"));
}

TEST_CASE("The CUDA cases pass on a mock driver") {
    const auto self = std::filesystem::read_symlink("/proc/self/exe"), folder = self.parent_path() / "mock";
    if (!exists(folder / "libcuda.so.1")) SKIP("the mock driver is built only where cuda.h is");
    const std::string search_path = "LD_LIBRARY_PATH=" + folder.string();
    const char *environment[] = {search_path.c_str(), nullptr};
    const pid_t child = fork();
    if (child == 0) _exit(execle(self.c_str(), self.c_str(), "[driver]", nullptr, environment));
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}
