#include "checks.h"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include <unistd.h>

namespace heddle::test {

namespace {

const Var x("x"), xi("xi");

struct Written {
    ImageParam input{Float(32), 1, "input"};
    Func f{"written"};
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("heddle-driver-" + std::to_string(getpid()));
    const std::string file = folder / "listing";

    Written() {
        f(x) = input(x) * 2 + 1;
        std::filesystem::create_directory(folder);
    }
    ~Written() { std::filesystem::remove_all(folder); }

    std::string text() const { return (std::ostringstream() << std::ifstream(file).rdbuf()).str(); }
    std::string assembly(const char *target) {
        f.compile_to_assembly(file, {input}, "entry", Target(target));
        return text();
    }
};

std::string jit_refusal(const Target &target) {
    return message_of<CompileError>(ErrorKind::Target, [&] { lambda(x, x).compile_jit(target); });
}

} // namespace

TEST_CASE("a target that cannot be honoured is refused") {
    CHECK_THAT(jit_refusal(Target("host-opencl")), ContainsSubstring("no back end for opencl"));
    CHECK_THAT(jit_refusal(Target("host-debug")), ContainsSubstring("does not support the feature debug"));
    CHECK_THAT(jit_refusal(Target("x86-32-linux")), ContainsSubstring("no back end"));
    CHECK_THAT(jit_refusal(Target(get_host_target().arch == Target::X86 ? "arm-64-linux" : "x86-64-linux")),
               ContainsSubstring("cannot run on this machine"));
    CHECK_THAT(jit_refusal(Target("host-cuda-emulate-cuda_capability_100")), ContainsSubstring("the device has 9.0"));
}

TEST_CASE("permissions and a baseline processor are accepted") {
    const Target baseline(Target::Linux, get_host_target().arch, 64, {Target::NoAsserts, Target::LargeBuffers});
    CHECK(values_of(lambda(x, cast<int>(floor(x / 2.0F))).realize({3}, baseline)) == std::vector{0, 0, 1});
}

TEST_CASE("cuda without a driver mentions emulate") {
    if (host_supports_target_device(Target("host-cuda"))) SKIP("this machine has a GPU");
    CHECK_THAT(message_of(ErrorKind::Device, [] { lambda(x, x).realize({1}, Target("host-cuda")); }),
               ContainsSubstring("emulate"));
}

TEST_CASE_METHOD(Written, "assembly is for the target's processor") {
    f.vectorize(x, 8);
    CHECK_THAT(assembly("x86-64-linux-avx2"), ContainsSubstring("entry:") && ContainsSubstring("ymm"));
    CHECK_THAT(assembly("x86-64-linux"), ContainsSubstring("xmm") && !ContainsSubstring("ymm"));
    CHECK_THAT(assembly("arm-64-linux"), ContainsSubstring(".4s"));
}

TEST_CASE_METHOD(Written, "listings for cuda show the PTX, with no device present") {
    f.gpu_tile(x, xi, 32);
    CHECK_THAT(assembly("x86-64-linux-cuda-cuda_capability_80"), ContainsSubstring("\n## .target sm_80"));
    f.compile_to_llvm_assembly(file, {input}, Target("host-cuda-emulate"));
    CHECK_THAT(text(), ContainsSubstring("define ") && ContainsSubstring("\n; .target sm_90"));
    CHECK_THAT(driver::ptx(f, Target("host-cuda")), ContainsSubstring(".entry"));
}

TEST_CASE_METHOD(Written, "the lowered code and the loop nest can be read") {
    f.split(x, x, xi, 4).parallel(x);
    f.compile_to_lowered_stmt(file, {input}, Text, Target("host"));
    CHECK_THAT(text(), ContainsSubstring(f.name()) && ContainsSubstring("parallel"));

    const std::ostringstream printed;
    std::streambuf *const original = std::cout.rdbuf(printed.rdbuf());
    f.print_loop_nest();
    std::cout.rdbuf(original);
    CHECK_THAT(printed.str(), ContainsSubstring(f.name()) && ContainsSubstring("xi"));
}

TEST_CASE_METHOD(Written, "a refused listing leaves the old file whole") {
    const Target host("host");
    std::ofstream(file) << "old";
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { f.compile_to_assembly(file, {input}, "a b", host); }),
               ContainsSubstring("not a C identifier"));
    CHECK_THAT(message_of(ErrorKind::File, [&] { f.compile_to_assembly(folder / "no" / "file", {input}, host); }),
               ContainsSubstring("no/file"));
    CHECK_THAT(message_of(ErrorKind::File, [&] { f.compile_to_assembly(folder, {input}, host); }),
               ContainsSubstring("directory"));
    CHECK(text() == "old");
}

} // namespace heddle::test
