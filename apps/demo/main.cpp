// The program behind tools/demo: one algorithm under three schedules.
#include "common/cuda_driver.h"
#include "demo/picture.h"
#include "workload.h"

#include <heddle/image_io.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>

namespace apps {

namespace {

using namespace heddle;

/// A message about the user's file should not point at a line of this one.
constexpr SourceLocation nowhere;

template <typename Work>
double milliseconds(const Work &work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Compiles and runs the program, and prints its row. The time is the best of a few runs, without copies to a GPU.
Buffer<float> sharpen(const std::string &label, Program program, const Target &target, Buffer<float> &input) {
    Buffer<float> output(input.width(), input.height(), 3);
    Callable callable;
    double compile = milliseconds([&] { callable = program.output.compile_to_callable(program.inputs, target); });
    double best = INFINITY, spent = 0;
    bool is_gpu = target.has_gpu_feature() && !target.has_feature(Target::Emulate);
    for (int runs = 0; runs < 10 && (spent < 500 || is_gpu); runs++) {
        double time = milliseconds([&] {
            callable(input, output);
            output.device_sync();
        });
        best = std::min(best, time);
        spent += time;
    }
    output.copy_to_host();
    std::printf("  %10.1f %10.3f  %s\n", compile, best, label.c_str());
    std::fflush(stdout);
    return output;
}

/// Schedules may differ by rounding alone, as they fuse different multiplications and additions.
void check_agreement(const char *schedule, const Buffer<float> &actual, const Buffer<float> &expected) {
    auto close = [tolerance = unsharp().tolerance.relative](float a, float b) { return std::abs(a - b) <= tolerance; };
    if (!std::equal(actual.data(), actual.data() + actual.number_of_elements(), expected.data(), close))
        throw std::runtime_error(std::string("the ") + schedule + " schedule changed the result");
}

bool is_png(const std::string &path) {
    std::string extension = std::filesystem::path(path).extension();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return extension == ".png";
}

Buffer<> load(const std::string &path) {
    return Tools::load_image(path, nowhere);
}

void run(const std::vector<std::string> &arguments) {
    const char *usage = "usage: tools/demo [IN [OUT]], where IN is a PNG or JPEG file";
    if (arguments.size() == 1 && (arguments[0] == "--help" || arguments[0] == "-h")) {
        std::puts(usage);
        return;
    }
    if (arguments.size() > 2 || (!arguments.empty() && arguments[0].starts_with('-')))
        throw std::invalid_argument(usage);
    std::string destination = arguments.size() == 2 ? arguments[1] : "sharpened.png";
    if (!is_png(destination)) throw std::invalid_argument(destination + ": the result is a PNG, so name it *.png");

    Buffer<> picture = arguments.empty() ? draw_test_picture() : load(arguments[0]);
    Buffer<float> input = colour_planes(picture);
    std::printf("Sharpening %s, %d x %d\n\n  %10s %10s  schedule\n",
                arguments.empty() ? "a test picture" : arguments[0].c_str(), input.width(), input.height(),
                "compile ms", "run ms");

    Workload app = unsharp();
    Target cpu = get_host_target(), gpu = cpu.with_feature(Target::CUDA);
    bool has_gpu = host_supports_target_device(gpu);
    gpu.set_feature(Target::Emulate, !has_gpu);
    Buffer<float> plain = sharpen("none", generated("unsharp", "none", {{"plan", "none"}}).build(cpu), cpu, input);
    Buffer<float> on_cpu = sharpen("CPU: vectors and threads", app.cpu.variants[0].build(cpu), cpu, input);
    std::string device = has_gpu ? cuda::device_name() : "emulated on the CPU, as there is no CUDA device";
    Buffer<float> on_gpu = sharpen("GPU: " + device, app.cuda.variants[0].build(gpu), gpu, input);
    check_agreement("CPU", on_cpu, plain);
    check_agreement("GPU", on_gpu, plain);

    Tools::save_image(with_colours(picture, on_gpu), destination, nowhere);
    std::printf("\nAll three agree. Wrote %s\n", destination.c_str());
}

} // namespace

} // namespace apps

int main(int argc, char **argv) try { apps::run({argv + 1, argv + argc}); } catch (const std::exception &error) {
    std::string message = error.what();
    std::ranges::replace(message, '\n', ' ');
    std::fprintf(stderr, "demo: %s\n", message.c_str());
    return 1;
}
