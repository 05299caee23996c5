// Where and when kernels run: the caller's stream, device and thread, and the end of the process.
#include "correctness/checks.h"
#include "support/cuda_stream.h"

#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace heddle::test {
namespace {

/// Gives 2 * in + 1 in two kernels, with device memory between them.
Callable two_kernels(const Target &target) {
    ImageParam in(Int(32), 1, "in");
    Func g("g"), f("f");
    g(x) = in(x) * 2;
    f(x) = g(x) + 1;
    g.compute_root().gpu_tile(x, xi, 64);
    f.gpu_tile(x, xi, 64);
    return f.compile_to_callable({in}, target);
}

Buffer<int> ones(int count) {
    return Buffer<int>(count).fill(1);
}

bool has_device(int ordinal) {
    heddle_context context{.device_ordinal = ordinal};
    int capability = 0;
    return heddle_device_capability(&context, &capability) == HEDDLE_OK;
}

/// Runs the hidden test case of that name in a new process, which must exit cleanly.
void require_clean_process(const char *name) {
    const pid_t child = fork();
    if (child == 0) _exit(execl("/proc/self/exe", "child", name, nullptr));
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}

TEST_CASE("a pipeline's work is queued on the caller's stream") {
    if (!has_gpu()) SKIP("no GPU");
    const CudaStream stream;
    JITUserContext context{.stream = stream.handle()};
    const Callable step = two_kernels(Target("host-cuda"));
    const Buffer<int> in = ones(1000), out(1000);
    step(&context, in, out);
    // An allocation, two kernels and a free. A wait for the device would end the recording with an error.
    CHECK(stream.count_queued([&] { step(&context, in, out); }) == 4);
    CHECK(out.all_equal(3));
}

TEST_CASE("buffers pass from one stream to another in order") {
    if (!has_gpu()) SKIP("no GPU");
    const CudaStream first, second;
    std::array<JITUserContext, 3> contexts{{{.stream = first.handle()}, {.stream = second.handle()}, {}}};
    const Callable step = two_kernels(Target("host-cuda"));
    Buffer<int> in = ones(1 << 22), out(1 << 22);
    for (int i = 0; i < 20; i++) {
        step(&contexts[i % 3], in, out);
        std::swap(in, out);
    }
    CHECK(in.all_equal((1 << 21) - 1));
}

TEST_CASE("a device that does not exist is refused, and the buffers keep their values") {
    const Target target = each_gpu_target();
    const Callable step = two_kernels(target);
    const Buffer<int> in = ones(70), out = ones(70);
    for (const int ordinal : {-1, 63, 1000}) {
        JITUserContext context{.device_ordinal = ordinal};
        require_error(ErrorKind::Device, {"device " + std::to_string(ordinal)}, [&] { step(&context, in, out); });
    }
    CHECK(out.all_equal(1));
    step(in, out);
    CHECK(out.all_equal(3));
}

TEST_CASE("a buffer follows its pipeline from one GPU to another") {
    if (!has_device(1)) SKIP("fewer than two GPUs");
    const Callable step = two_kernels(Target("host-cuda-cuda_capability_50"));
    JITUserContext second{.device_ordinal = 1};
    const Buffer<int> a = ones(70), b(70);
    step(a, b);
    step(&second, b, a);
    step(a, b);
    CHECK(b.all_equal(15));
}

TEST_CASE("a buffer passes between the emulator and the GPU") {
    if (!has_gpu()) SKIP("no GPU");
    const Buffer<int> a = ones(70), b(70);
    two_kernels(emulator())(a, b);
    two_kernels(Target("host-cuda"))(b, a);
    CHECK(a.all_equal(7));
}

TEST_CASE("a new thread may launch, read back or free what another began") {
    const Target target = each_gpu_target();
    Callable step = two_kernels(target);
    Buffer<int> a = ones(70), b(70);
    bool is_right = false;
    step(a, b);
    std::thread([&] { step(b, a); }).join();
    std::thread([&] { is_right = a.all_equal(7); }).join();
    std::thread([&] { b.reset(); }).join();
    std::thread([&] { step = Callable(); }).join();
    CHECK(is_right);
}

TEST_CASE("in a child: static objects hold device memory and kernels", "[.]") {
    // Made before the driver is opened, and so destroyed after it has shut down.
    static std::vector<Buffer<int>> buffers;
    static std::vector<Callable> steps;
    for (const Target &target : gpu_targets()) {
        buffers.emplace_back(70);
        steps.emplace_back(two_kernels(target))(ones(70), buffers.back());
        CHECK(buffers.back().device_dirty());
    }
}

TEST_CASE("a static Buffer on the device lets the process exit cleanly") {
    require_clean_process("in a child: static objects hold device memory and kernels");
}

TEST_CASE("in a child: a fork after work on the CPU", "[.]") {
    Func f("f");
    f(x) = 3;
    f.parallel(x);
    const auto works_on_cpu = [&] { return Buffer<int>(f.realize({70}, host())).all_equal(3); };
    CHECK(works_on_cpu());
    CHECK(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) == nullptr);
    const pid_t child = fork();
    if (child == 0) {
        const Buffer<int> out(70);
        two_kernels(gpu_targets().back())(ones(70), out);
        _exit(out.all_equal(3) && works_on_cpu() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}

TEST_CASE("work on the CPU opens no driver, so a forked process can use the GPU") {
    require_clean_process("in a child: a fork after work on the CPU");
}

} // namespace
} // namespace heddle::test
