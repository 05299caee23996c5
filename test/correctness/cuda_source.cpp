// CUDA C++ that is compiled at run time.
#include "correctness/checks.h"
#include "driver/nvrtc.h"
#include "driver/source_kernel.h"
#include "runtime/devices.h"
#include "support/cuda_stream.h"

#include <thread>

namespace heddle::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char *blend_source = R"(
extern "C" __global__ void blend(float weight, const float *in, float *out, long long count) {
    const long long step = 1LL * gridDim.x * blockDim.x;
    for (long long i = 1LL * blockIdx.x * blockDim.x + threadIdx.x; i < count; i += step) out[i] += weight * in[i];
})";

const CudaOptions without_device{.capability = 90};

void require_nvrtc() {
    try {
        driver::Nvrtc::shared({});
    } catch (const CompileError &) {
        SKIP("NVRTC is not installed");
    }
}

void require_nvrtc_and_gpu() {
    require_nvrtc();
    if (!has_gpu()) SKIP("no GPU");
}

Buffer<float> counting(int count) {
    return Buffer<float>(count).fill([](int i) { return static_cast<float>(i); });
}

TEST_CASE("CUDA source compiles for a named capability, with the toolkit's headers and the caller's flags") {
    require_nvrtc();
    const char *source = R"(
        #include <cuda_fp16.h>
        namespace math {
        template <typename T> __global__ void fill(T *out) { int unused; *out = T(VALUE); }
        })";
    const CudaKernel kernel("math::fill<__half>", source, {.capability = 80, .flags = {"-DVALUE=3.0f"}});
    CHECK(kernel.name() == "math::fill<__half>");
    CHECK_THAT(kernel.ptx(), ContainsSubstring(".target sm_80"));
    CHECK_THAT(kernel.log(), ContainsSubstring("unused"));
    const CudaKernel specific("blend", blend_source, {.capability = 90, .flags = {"-arch=sm_90a"}});
    CHECK_THAT(specific.ptx(), ContainsSubstring(".target sm_90a"));
}

TEST_CASE("CUDA source that does not compile is refused with NVRTC's log") {
    require_nvrtc();
    const auto refuses = [](const std::vector<std::string> &words, const std::string &name, const std::string &source,
                            const CudaOptions &options = without_device) {
        require_error(std::nullopt, words, [&] { static_cast<void>(CudaKernel(name, source, options)); });
    };
    refuses({"cuda_source.cpp", "source.cu(2)", "mystery"}, "k", "__global__ void k(int *p) {\n*p = mystery; }");
    refuses({"no kernel \"bland\"", "has: blend"}, "bland", blend_source);
    refuses({"no kernel \"helper\"", "none"}, "helper", "__device__ void helper() {}");
    refuses({"empty"}, "", blend_source);
    refuses({"control character"}, "blend\n", blend_source);
    refuses({"zero byte"}, "blend", std::string(blend_source) + '\0');
    refuses({"sm_11"}, "blend", blend_source, {.capability = 11});
    refuses({"--sideways"}, "blend", blend_source, {.capability = 90, .flags = {"--sideways"}});
    refuses({"no machine code"}, "blend", blend_source, {.capability = 90, .flags = {"-arch=compute_90"}});
}

TEST_CASE("a missing NVRTC is an error that says where it was sought") {
    require_error(ErrorKind::Target, {"NVRTC", "/absent/libnvrtc.so", "CUDA_HOME"},
                  [] { static_cast<void>(driver::Nvrtc({"/absent/libnvrtc.so", "libm.so.6"}, {})); });
}

TEST_CASE("CUDA source needs a driver to run, or to learn the capability") {
    require_nvrtc();
    if (has_gpu()) SKIP("this machine has a GPU");
    require_error(ErrorKind::Device, {"driver", "capability"},
                  [] { static_cast<void>(CudaKernel("blend", blend_source)); });
    const Buffer<float> data = counting(4);
    require_error(ErrorKind::Device, {"driver"}, [&] {
        CudaKernel("blend", blend_source, without_device).launch({1, 4}, 1.0f, data, data, int64_t{4});
    });
    CHECK(data(3) == 3);
}

TEST_CASE("a launch is checked against the CUDA kernel's parameters") {
    require_nvrtc();
    const CudaOptions options{.capability = GENERATE(80, 90)};
    const CudaKernel blend("blend", blend_source, options);
    const Buffer<float> data = counting(4);
    const auto refuses = [&](const std::vector<std::string> &words, const auto &...arguments) {
        require_error(ErrorKind::Argument, words, [&] { blend.launch(arguments...); });
    };
    const CudaGrid grid(1, 4);
    const int64_t count = 4;
    refuses({"cuda_source.cpp", "\"blend\" takes 4", "given 3"}, grid, 1.0f, data, data);
    refuses({"Argument 1", "float of 32 bits", "float of 64 bits"}, grid, 1.0, data, data, count);
    refuses({"Argument 1", "is an integer of 32 bits"}, grid, 1, data, data, count);
    refuses({"Argument 1", "is a buffer"}, grid, data, data, data, count);
    refuses({"Argument 4", "integer of 64 bits", "integer of 32 bits"}, grid, 1.0f, data, data, 4);
    refuses({"Argument 3", "undefined"}, grid, 1.0f, data, Buffer<float>(), count);
    refuses({"no threads"}, CudaGrid(1, {4, 0}), 1.0f, data, data, count);
    refuses({"negative"}, CudaGrid(-1, 4), 1.0f, data, data, count);
    JITUserContext elsewhere{.device_ordinal = 1};
    refuses({"for device 0", "device 1"}, &elsewhere, grid, 1.0f, data, data, count);
    require_error(ErrorKind::Argument, {"undefined"}, [&] { CudaKernel().launch(grid); });
}

TEST_CASE("parameters of every size are read from NVRTC's PTX") {
    require_nvrtc();
    // `all` is a built-in function too.
    const CudaKernel kernel("all", R"(
        struct Three { float a, b, c; };
        extern "C" __global__ void none() {}
        extern "C" __global__ void __launch_bounds__(64) all(bool, short, float, double, Three, int4, const int *) {})",
                            without_device);
    const auto entries = driver::read_entries(kernel.ptx());
    CHECK(entries.at("none").empty());
    std::vector<size_t> sizes;
    for (const driver::PtxParameter &parameter : entries.at("all")) sizes.push_back(parameter.size);
    CHECK(sizes == std::vector<size_t>{1, 2, 4, 8, 12, 16, 8});
}

TEST_CASE("a grid covers its items with the fewest blocks") {
    CHECK(CudaGrid::cover(0).blocks.x == 0);
    CHECK(CudaGrid::cover(1024, 128, 4).blocks.x == 2);
    CHECK(CudaGrid::cover(1025, 128, 4).blocks.x == 3);
    CHECK(CudaGrid::cover(1025, 128, 4).threads.x == 128);
    CHECK(CudaGrid::cover(INT64_MAX, 1024).blocks.x == int64_t{1} << 53);
    require_error(ErrorKind::Argument, {"0 threads"}, [] { CudaGrid::cover(8, 0); });
}

TEST_CASE("a CUDA kernel's cubin, buffers and stream reach a fake device") {
    require_nvrtc();
    static heddle_device_interface device = fake_device;
    static const void *stream_seen = nullptr;
    device.load_module = [](heddle_context *, const void *image, uint64_t, int, void **) {
        CHECK(std::memcmp(image, "\177ELF", 4) == 0);
        return 0;
    };
    device.unload_module = [](heddle_context *, void *) {};
    device.launch = [](heddle_context *context, void *, const heddle_device_launch *launch) {
        stream_seen = context->stream;
        void **parameters = launch->parameters;
        for (int64_t i = 0; i < *static_cast<int64_t *>(parameters[3]); i++) {
            (*static_cast<float **>(parameters[2]))[i] +=
                *static_cast<float *>(parameters[0]) * (*static_cast<float **>(parameters[1]))[i];
        }
        return 0;
    };
    const Buffer<const float> in = counting(8);
    const Buffer<float> out = counting(8);
    const Buffer<float> middle = out.cropped(0, 2, 4);
    const float weight = 10;
    const int64_t count = 4;
    const std::array arguments{detail::cuda_argument(weight), detail::cuda_argument(in), detail::cuda_argument(middle),
                               detail::cuda_argument(count)};
    const driver::SourceKernel kernel("blend", blend_source, without_device, {});
    char stream = 0;
    const JITUserContext context{.stream = &stream};
    kernel.launch(&device, &context, {1, 4}, arguments);
    CHECK(stream_seen == &stream);
    CHECK(out.device_dirty());
    CHECK_FALSE(in.device_dirty());

    kernel.launch(&device, nullptr, {0, 4}, arguments);
    require_error(ErrorKind::Device, {"blend", "2048"}, [&] { kernel.launch(&device, nullptr, {1, 2048}, arguments); });
    require_error(ErrorKind::Device, {"capability 80", "has 90"}, [&] {
        driver::SourceKernel("blend", blend_source, {.capability = 80}, {}).launch(&device, nullptr, {1, 4}, arguments);
    });
    CHECK(std::vector(out.begin(), out.end()) == std::vector<float>{0, 1, 2, 13, 24, 35, 6, 7});
}

TEST_CASE("a pool keeps CUDA kernels by name and device") {
    require_nvrtc();
    CudaKernelPool pool;
    CHECK(pool.size() == 0);
    std::array<CudaKernel, 3> kernels;
    std::vector<std::jthread> threads;
    for (CudaKernel &kernel : kernels) {
        threads.emplace_back([&] { kernel = pool.compile("blend", blend_source, without_device); });
    }
    threads.clear();
    for (const CudaKernel &kernel : kernels) CHECK(&kernel.ptx() == &pool.get("blend").ptx());
    CHECK(pool.size() == 1);
    CHECK_FALSE(pool.contains("blend", 1));

    pool.add(CudaKernel("blend", blend_source, {.device_ordinal = 1, .capability = 80}));
    CHECK(pool.get("blend", 1).device_ordinal() == 1);
    CHECK_THROWS_AS(pool.compile("blend", "nonsense", without_device), CompileError);
    CHECK(&pool.compile("blend", blend_source, without_device).ptx() == &kernels[0].ptx());
    CHECK(pool.compile("blend", "__global__ void blend() {}", without_device).ptx() != kernels[0].ptx());
    require_error(ErrorKind::Argument, {"\"bland\"", "\"blend\""}, [&] { pool.get("bland"); });
    CHECK(pool.remove("blend"));
    CHECK_FALSE(pool.remove("blend"));
    CHECK(pool.size(0) == 0);
    CHECK(pool.size(1) == 1);
}

TEST_CASE("a CUDA kernel runs with any block size and work per thread") {
    require_nvrtc_and_gpu();
    const CudaKernel blend("blend", blend_source);
    for (const int count : {0, 1, 1000, 300001}) {
        const Buffer<const float> in = counting(count);
        Buffer<float> out = counting(count);
        blend.launch(CudaGrid::cover(count, 1024), 2.0f, in, out, int64_t{count});
        blend.launch(CudaGrid::cover(count, 96, 7), 1.0f, in, out, int64_t{count});
        int wrong = 0;
        out.for_each_element([&](int i) { wrong += out(i) != static_cast<float>(4 * i); });
        CHECK(wrong == 0);
    }
}

TEST_CASE("a CUDA kernel takes a grid of three dimensions, a structure and shared memory above 48 KB") {
    require_nvrtc_and_gpu();
    const CudaKernel mirror("mirror", R"(
        __global__ void mirror(int *out, int2 line) {
            extern __shared__ int cells[];
            const int thread = threadIdx.x + 4 * threadIdx.y, block = blockIdx.y + 2 * blockIdx.z;
            cells[2000 * thread] = line.x * thread + line.y * block;
            __syncthreads();
            out[8 * block + thread] = cells[2000 * (7 - thread)];
        })");
    const Buffer<int> out(8, 6);
    const std::array<int, 2> line{3, 100};
    mirror.launch(CudaGrid({1, 2, 3}, {4, 2}, 64000), out, line);
    out.for_each_element([&](int i, int j) { CHECK(out(i, j) == 3 * (7 - i) + 100 * j); });
}

TEST_CASE("a CUDA kernel runs between pipelines, on the caller's stream") {
    require_nvrtc_and_gpu();
    const Target gpu("host-cuda");
    const CudaStream stream;
    JITUserContext context{.stream = stream.handle()};
    const CudaKernel blend("blend", blend_source);
    const Buffer<float> data(1000), out(1000);
    Func before("before"), after("after");
    before(x) = cast<float>(x);
    after(x) = data(x) + 1;
    before.gpu_tile(x, xi, 64).realize(&context, data, gpu);
    const auto triple = [&] { blend.launch(&context, CudaGrid::cover(1000), 2.0f, data, data, int64_t{1000}); };
    triple();
    CHECK(stream.count_queued(triple) == 1);
    after.gpu_tile(x, xi, 64).realize(&context, out, gpu);
    CHECK(out(999) == 2998);
}

} // namespace
} // namespace heddle::test
