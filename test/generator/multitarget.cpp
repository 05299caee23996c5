// One function for several levels of processor.
#include "executable.h"

#include <heddle/target_choice.h>

namespace heddle::test {
namespace {

/// Tells which target runs, and uses that target's instructions.
struct Level : Generator<Level> {
    Input<int> offset{"offset"};
    Output<Buffer<int, 1>> output{"output"};

    void generate() {
        const int level = get_target().has_feature(Target::CUDA)
                              ? 1000
                              : natural_vector_size<float>() + get_target().has_feature(Target::SSE41);
        output(x) = level + x * offset;
        output.vectorize(x, natural_vector_size<float>());
    }
};
HEDDLE_REGISTER_GENERATOR(Level, level)

constexpr const char *caller = R"(
    #include "out/level.h"
    int main(void) {
        int out[32], offset = 100;
        void *args[] = {&offset, &buffer_of(out, 0, 32, 1)};
        if (level(1, args[1]) || level_with_context(NULL, 2, args[1]) || level_argv(args)) return puts(heddle_last_error()) < 0;
        printf("%s %d\n", level_metadata()->name, out[31]);
    })";

struct OnX86 : Executable {
    OnX86() {
        if (get_host_target().arch != Target::X86) SKIP("the host is not x86");
    }
    std::string run_on(const std::string &processor) const {
        return shell("qemu-x86_64 -cpu " + processor + " ./program 2>/dev/null");
    }
};

TEST_CASE_METHOD(OnX86, "a library for several x86 levels runs the best that the processor has") {
    CHECK(generate("-g level target=x86-64-linux-avx512_skylake,x86-64-linux-avx2,x86-64-linux-sse41,x86-64-linux")
              .empty());
    const Target host = get_host_target();
    CHECK(run(caller, "out/level.a") == (host.has_feature(Target::AVX512_Skylake) ? "level 3116\n"
                                         : host.has_feature(Target::AVX2)         ? "level 3108\n"
                                                                                  : "level 3105\n"));
    need("qemu-x86_64");
    CHECK(run_on("Haswell") == "level 3108\n");
    CHECK(run_on("Haswell,-bmi2") == "level 3105\n");
    CHECK(run_on("Nehalem") == "level 3105\n");
    CHECK(run_on("core2duo") == "level 3104\n");
}

TEST_CASE_METHOD(OnX86, "objects for several targets link together, and say when none can run") {
    CHECK(generate("-g level -e object,c_header,stmt target=x86-64-linux-avx2,x86-64-linux-sse41").empty());
    CHECK(files() == "level-x86-64-linux-avx2.o level-x86-64-linux-avx2.stmt level-x86-64-linux-sse41.o "
                     "level-x86-64-linux-sse41.stmt level.h level_runtime.o level_wrapper.o\n");
    CHECK(build(caller, "out/*.o").empty());
    need("qemu-x86_64");
    CHECK(run_on("Nehalem") == "level 3105\n");
    CHECK_THAT(run_on("core2duo"), ContainsSubstring("none of the 2 targets that \"level\""));
}

TEST_CASE_METHOD(OnX86, "a cuda target is chosen only where there is a GPU") {
    CHECK(generate("-g level target=x86-64-linux-cuda,x86-64-linux").empty());
    CHECK(run(caller, "out/level.a") ==
          (host_supports_target_device(Target("host-cuda")) ? "level 4100\n" : "level 3104\n"));
}

TEST_CASE_METHOD(CProgram, "the program's handler chooses among a Func's targets, once") {
    Func f = lambda(x, x);
    const Target plain("host-user_context");
    f.compile_to_multitarget_static_library(path("count"), {}, {plain.with_feature(Target::TraceStores), plain});
    f.compile_to_multitarget_object_files(path("parts"), {}, {plain.with_feature(Target::NoAsserts), plain},
                                          {"quick", "plain"});
    CHECK(shell("LC_ALL=C ls parts* | xargs") ==
          "parts-plain.o parts-quick.o parts.h parts_runtime.o parts_wrapper.o\n");
    CHECK(run(R"(
        #include "count.h"
        static int asked;
        static int no_tracing(int count, const uint64_t *features) {
            const int bit = halide_target_feature_trace_stores;
            asked++;
            return !(features[bit / 64] >> bit % 64 & 1) && halide_default_can_use_target_features(count, features);
        }
        int main(void) {
            int out[2];
            void *user = NULL, *args[] = {&user, &buffer_of(out, 0, 2, 1)};
            halide_set_custom_can_use_target_features(no_tracing);
            const int status = count(user, args[1]) || count_argv(args);
            printf("%d %d %d\n", status, out[1], asked);
        })",
              "count.a -I'" + (include_folder() / "halide").string() + "'") == "0 1 2\n");
}

TEST_CASE("the runtime finds each feature of the processor that the compiler finds") {
    uint64_t words[(Target::FeatureEnd + 63) / 64] = {};
    for (int i = 0; i < Target::FeatureEnd; i++)
        words[i / 64] |= uint64_t{get_host_target().get_features_bitset()[i]} << i % 64;
    CHECK(heddle_default_can_use_target_features(std::size(words), words) == 1);
}

} // namespace
} // namespace heddle::test
