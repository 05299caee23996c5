// Each app gives the same bytes from a static library as from the JIT.
#include "common/data.h"
#include "kernels/kernels.h"
#include "runtime/device_interface.h"
#include "support/c_program.h"

using namespace heddle;

namespace {

/// Reads each buffer's shape and data from standard input, and writes the output's data to standard output.
constexpr const char *caller = R"(
    #include "app.h"
    int main(void) {
        const halide_filter_metadata_t *app = app_metadata();
        halide_buffer_t buffers[8];
        halide_dimension_t shapes[8][8];
        void *args[8];
        size_t bytes = 0;
        for (int i = 0; i < app->num_arguments; i++) {
            const halide_filter_argument_t *argument = &app->arguments[i];
            if (fread(shapes[i], sizeof(halide_dimension_t), argument->dimensions, stdin) != (size_t)argument->dimensions) return 1;
            bytes = (argument->type.bits + 7) / 8;
            for (int d = 0; d < argument->dimensions; d++) bytes *= shapes[i][d].extent;
            buffers[i] = (halide_buffer_t){.host = malloc(bytes), .type = argument->type, .dimensions = argument->dimensions, .dim = shapes[i]};
            if (fread(buffers[i].host, 1, bytes, stdin) != bytes) return 1;
            args[i] = &buffers[i];
        }
        halide_buffer_t *output = &buffers[app->num_arguments - 1];
        if (app_argv(args) || heddle_halide_copy(output, HEDDLE_HOST, NULL)) return fputs(heddle_last_error(), stderr), 1;
        return fwrite(output->host, 1, bytes, stdout) != bytes;
    })";

std::string bytes_of(Buffer<> &buffer) {
    buffer.copy_to_host();
    return {static_cast<const char *>(buffer.data()), buffer.size_in_bytes()};
}

struct Apps : test::CProgram {
    void compare(const Target &jit, const Target &library, const std::string &compiler,
                 const std::string &launcher) const {
        for (const apps::Workload &workload : apps::all_workloads()) {
            const apps::Setting &setting = jit.has_gpu_feature() ? workload.cuda : workload.cpu;
            if (setting.variants.empty()) continue;
            INFO(workload.name);
            apps::Program program = setting.variants[0].build(library);
            const Callable callable = program.output.compile_to_callable(program.inputs, jit);
            program.output.compile_to_static_library(path("app"), program.inputs, "app", library);
            REQUIRE(build(caller, launcher.empty() ? "app.a" : "app.a -static -Wl,--no-fatal-warnings 2>/dev/null",
                          compiler)
                        .empty());
            for (const auto &[width, height] : {std::pair(5, 3), std::pair(256, 32), std::pair(301, 70)}) {
                apps::DataSet data(workload.sized(width, height), width);
                data.poison_output();
                std::ofstream input(path("input"));
                for (Buffer<> &array : data.arrays()) {
                    input.write(reinterpret_cast<const char *>(array.raw_buffer()->dim),
                                array.dimensions() * sizeof(halide_dimension_t));
                    input << bytes_of(array);
                }
                input.close();
                CHECK(shell(launcher + " ./program <input >output").empty());
                data.run(callable);
                CHECK((read("output") == bytes_of(data.output())));
            }
        }
    }
};

} // namespace

TEST_CASE_METHOD(Apps, "Every app's library gives what the JIT gives") {
    compare(Target("host"), Target("host"), "cc", "");
}

TEST_CASE_METHOD(Apps, "Every app's library gives what the JIT gives on a GPU") {
    if (!host_supports_target_device(Target("host-cuda"))) SKIP("no CUDA device");
    heddle_context context{};
    heddle_device_limits limits{};
    REQUIRE(heddle_cuda_interface()->get_limits(&context, &limits) == HEDDLE_OK);
    const Target target("host-cuda-cuda_capability_" + std::to_string(limits.capability));
    compare(target, target, "cc", "");
}

TEST_CASE_METHOD(Apps, "Every app's AArch64 library gives what the JIT gives") {
    need("qemu-aarch64");
    need("aarch64-linux-gnu-gcc");
    compare(Target("host-strict_float"), Target("arm-64-linux-strict_float"), "aarch64-linux-gnu-gcc", "qemu-aarch64");
}
