// Compiled pipelines, as C programs use them.
#include "checks.h"
#include "support/c_program.h"

namespace heddle::test {

namespace {

const Var x("x"), y("y");
const Target host("host");

struct Library : CProgram {
    ImageParam input{Int(32), 1, "input"};
    Param<int> gain{"gain"};
    Func scaled{"scaled"}, f{"sums"};

    Library() {
        scaled(x) = input(x) * gain;
        f(x) = scaled(x) + scaled(x + 1);
    }
    void schedule_for_cpu() {
        scaled.compute_root().store_in(MemoryType::Heap);
        f.vectorize(x, 8).parallel(x);
    }
};

constexpr const char *sums_program = R"(
    #include "sums.h"
    int main(void) {
        int in[20], out[19];
        for (int i = 0; i < 20; i++) in[i] = i;
        const int status = sums(&buffer_of(in, 0, 20, 1), 3, &buffer_of(out, 0, 19, 1));
        printf("%d %d %d\n", status, out[0], out[18]);
    })";

} // namespace

TEST_CASE_METHOD(Library, "a static library links into a small C program, which needs only the system's libraries") {
    schedule_for_cpu();
    f.compile_to_static_library(path("sums"), {input, gain}, "sums", host);
    REQUIRE(run(sums_program, "sums.a -s") == "0 3 111\n");
    CHECK(std::filesystem::file_size(path("program")) < 150000);
    CHECK(shell("ldd program | grep -vcE 'vdso|ld-linux|lib(c|m|dl|pthread)[.]'; true") == "0\n");
}

TEST_CASE_METHOD(Library, "an object holds the runtime, and assembly links with the runtime alone") {
    schedule_for_cpu();
    f.compile_to_file(path("sums"), {input, gain}, "sums", host);
    CHECK(run(sums_program, "sums.o") == "0 3 111\n");
    CHECK(run(sums_program, "sums.o -Wl,--gc-sections") == "0 3 111\n");
    CHECK(shell("cc -shared sums.o -o libsums.so").empty());
    CHECK(run(sums_program, "./libsums.so") == "0 3 111\n");

    const Target bare = host.with_feature(Target::NoRuntime);
    f.compile_to_object(path("bare.o"), {input, gain}, "sums", bare);
    f.compile_to_assembly(path("bare.s"), {input, gain}, "sums", bare);
    CHECK_THAT(run(sums_program, "bare.o"), ContainsSubstring("heddle_rt_call"));
    compile_standalone_runtime(path("runtime.o"), host);
    compile_standalone_runtime({{OutputFileType::static_library, path("runtime.a")}}, host);
    CHECK(run(sums_program, "bare.o runtime.o") == "0 3 111\n");
    CHECK(run(sums_program, "bare.s runtime.a") == "0 3 111\n");
}

TEST_CASE_METHOD(Library, "bitcode can be compiled by LLVM's own tools") {
    schedule_for_cpu();
    f.compile_to_header(path("sums.h"), {input, gain}, "sums", host);
    f.compile_to_bitcode(path("sums.bc"), {input, gain}, "sums", host);
    CHECK(read("sums.bc").starts_with("BC\xC0\xDE"));
    if (shell("llc-22 --version").ends_with("failed\n")) SKIP("there is no llc-22");
    CHECK(shell("llc-22 -filetype=obj -relocation-model=pic sums.bc").empty());
    compile_standalone_runtime(path("runtime.o"), host);
    CHECK(run(sums_program, "sums.o runtime.o") == "0 3 111\n");
}

TEST_CASE_METHOD(Library, "a compiled pipeline takes every shape, answers queries, and refuses bad buffers") {
    schedule_for_cpu();
    f.compile_to_static_library(path("sums"), {input, gain}, "sums", host);
    CHECK(run(R"(
        #include "sums.h"
        int main(void) {
            int in[64], out[20], wrong = 0, gain = 2;
            for (int i = 0; i < 64; i++) in[i] = i;
            for (int stride = 1; stride <= 3; stride++) for (int size = 0; size < 20; size++) {
                const int min = stride == 3 ? 1 << 30 : -4;
                memset(out, 0, sizeof out);
                void *args[] = {&buffer_of(in, min, size + 1, stride), &gain, &buffer_of(out, min, size, 1)};
                wrong += sums_argv(args) != 0;
                for (int i = 0; i < 20; i++) wrong += out[i] != (i < size ? 2 * stride * (2 * i + 1) : 0);
            }
            printf("%d wrong\n", wrong);

            halide_buffer_t query = buffer_of(NULL, 0, 0, 0), output = buffer_of(out, 5, 10, 1);
            out[0] = 77;
            int status = sums(&query, 1, &output);
            printf("%d [%d %d %d]\n", status, query.dim->min, query.dim->extent, query.dim->stride);

            status = sums(&buffer_of(in, 0, 15, 1), 1, &output);
            printf("%d %d\n", status == HEDDLE_ERROR_BOUNDS, strstr(heddle_last_error(), "needs [5, 15]") != NULL);
            status = sums(NULL, 1, &output);
            printf("%d %d\n", status == HEDDLE_ERROR_ARGUMENT, strstr(heddle_last_error(), "is null") != NULL);
            output.type.code = halide_type_float;
            status = sums(&buffer_of(in, 0, 64, 1), 1, &output);
            printf("%d %d\n", status == HEDDLE_ERROR_ARGUMENT, out[0]);
        })",
              "sums.a") == "0 wrong\n0 [5 11 1]\n1 1\n1 1\n1 77\n");
}

TEST_CASE_METHOD(Library, "the answer to a bounds query meets the buffers' constraints") {
    ImageParam image(Int(32), 2, "image");
    Func out("out");
    out(x, y) = image(x + 3, y) + image(x + 4, y);
    image.dim(0).set_min(0).set_stride(gain);
    image.dim(1).set_bounds(0, 3).set_stride(1);
    OutputImageParam result = out.output_buffer();
    result.dim(0).set_extent((result.width() + 7) / 8 * 8);
    result.dim(1).set_extent(image.height());
    out.compile_to_static_library(path("out"), {image, gain}, "out", host);
    CHECK(run(R"(
        #include "out.h"
        int main(void) {
            halide_dimension_t from[2] = {{0}}, to[2] = {{2, 5, 1, 0}, {0, 1, 5, 0}};
            halide_buffer_t image = {.type = {halide_type_int, 32, 1}, .dimensions = 2, .dim = from}, result = image;
            result.dim = to;
            if (out(&image, 3, &result)) return 1;
            for (int d = 0; d < 2; d++) printf("[%d %d %d] ", from[d].min, from[d].extent, from[d].stride);
            for (int d = 0; d < 2; d++) printf("[%d %d %d] ", to[d].min, to[d].extent, to[d].stride);
            image.host = calloc(42, 4);
            result.host = calloc(24, 4);
            printf("%d\n", out(&image, 3, &result));
        })",
              "out.a") == "[0 14 3] [0 3 1] [2 8 1] [0 3 8] 0\n");
}

TEST_CASE_METHOD(Library, "a compiled pipeline runs with the caller's context") {
    schedule_for_cpu();
    f.compile_to_static_library(path("sums"), {input, gain}, "sums", host.with_feature(Target::UserContext));
    CHECK(run(R"(
        #include "sums.h"
        static void *allocate(heddle_context *context, size_t bytes) {
            printf("%s %zu\n", (char *)context->user, bytes);
            return NULL;
        }
        static void on_error(heddle_context *context, int status, const char *message) {
            printf("%s %d %.13s\n", (char *)context->user, status == HEDDLE_ERROR_RESOURCE, message);
        }
        int main(void) {
            int in[] = {1, 2}, out = 0, gain = 7;
            halide_buffer_t input = buffer_of(in, 0, 2, 1), output = buffer_of(&out, 0, 1, 1);
            heddle_context context = {.user = "mine", .allocate = allocate, .on_error = on_error};
            sums_with_context(&context, &input, 2, &output);
            sums(in, &input, 2, &output);
            printf("%d ", out);
            void *user = NULL, *args[] = {&user, &input, &gain, &output};
            if (sums_argv(args) != 0 || sums_argv(NULL) != HEDDLE_ERROR_ARGUMENT) return 1;
            printf("%d %s\n", out, sums_metadata()->arguments[0].name);
        })",
              "sums.a") == "mine 8\nmine 1 Out of memory\n6 21 __user_context\n");
}

TEST_CASE_METHOD(Library, "a compiled pipeline runs with the process's handlers, under Halide's names") {
    schedule_for_cpu();
    f.compile_to_file(path("sums"), {input, gain}, "sums", host.with_feature(Target::UserContext));
    CHECK(run(R"(
        #include "sums.h"
        static void on_error(void *user, const char *message) {
            printf("%s %d\n", (char *)user, strstr(message, "is null") != NULL);
        }
        int main(void) {
            halide_set_error_handler(on_error);
            return sums("mine", NULL, 2, NULL) == halide_error_code_success;
        })",
              "sums.o -I'" + (include_folder() / "halide").string() + "'") == "mine 1\n");
}

TEST_CASE_METHOD(Library, "several pipelines link into one program, and share its runtime") {
    schedule_for_cpu();
    f.compile_to_static_library(path("first"), {input, gain}, "first", host);
    Func negated, counted, offset;
    negated(x) = -input(x);
    counted(x) = x;
    offset(x) = x + 100;
    negated.parallel(x).compile_to_file(path("second"), {input}, "second", host);
    counted.compile_to_file(path("third"), {}, "third", host);
    link_modules("both", {counted.compile_to_module({}, "fourth", host), offset.compile_to_module({}, "fifth", host)})
        .compile({{OutputFileType::static_library, path("both.a")}, {OutputFileType::c_header, path("both.h")}});
    CHECK(run(R"(
        #include "first.h"
        #include "second.h"
        #include "third.h"
        #include "both.h"
        int main(void) {
            int in[] = {4, 5}, out = 0;
            halide_buffer_t input = buffer_of(in, 2, 2, 1), output = buffer_of(&out, 2, 1, 1);
            printf("%d ", first(&input, 1, &output) ? -1 : out);
            printf("%d ", second(&input, &output) ? -1 : out);
            printf("%d ", third(&output) ? -1 : out);
            printf("%d ", fifth(&output) ? -1 : out);
            printf("%d ", fourth(&output) ? -1 : out);
            first(NULL, 1, &output);
            printf("%d ", strstr(heddle_last_error(), "Input") != NULL);
            third(NULL);
            printf("%d\n", strstr(heddle_last_error(), "Output") != NULL);
        })",
              "first.a second.o third.o both.a") == "9 -4 2 102 2 1 1\n");
}

TEST_CASE_METHOD(Library, "scalars of every type are passed, and Buffers are built in as they were") {
    Param<bool> flag("int");
    Param<int8_t> tiny("a b");
    Param<uint16_t> small("a_b");
    Param<float16_t> half("*/ 1\n#error");
    Param<float> single;
    Param<double> wide;
    Param<int64_t> large;
    Param<void *> unused;
    Buffer<int> table = Buffer<int>::make_interleaved(2, 1, 3);
    table.set_min(5, 0, 0);
    table.fill([](int i, int /*j*/, int c) { return 10 * i + c; });
    Func all;
    all(x) =
        Tuple(select(flag, 1, 2) + cast<int>(tiny) + small + cast<int>(half + single + wide) + cast<int>(large >> 40),
              table(6, 0, x));
    const Module module = all.compile_to_module({flag, tiny, small, half, single, wide, unused, large}, "all", host);
    table.fill(0);
    module.compile({{OutputFileType::object, path("all.o")}, {OutputFileType::c_header, path("all.h")}});
    CHECK(run(R"(
        #include "all.h"
        int main(void) {
            int total = 0, entry = 0;
            all(true, -20, 60000, 0x3E00, 0.25F, 300.25, &total, 4000LL << 40, &buffer_of(&total, 2, 1, 1),
                &buffer_of(&entry, 2, 1, 1));
            printf("%d %d\n", total, entry);
        })",
              "all.o") == "64283 62\n");
}

TEST_CASE_METHOD(Library, "metadata describes the arguments") {
    Param<float> weight("say \"w\"", 2.5F, -1, 4.5F);
    gain.set(-3);
    gain.set_estimate(9);
    input.dim(0).set_estimate(-2, 640);
    Func pair("pair");
    pair(x, y) = Tuple(f(x) * weight, cast<uint8_t>(y));
    pair.set_estimate(y, 0, 480);
    pair.compile_to_static_library(path("pair"), {weight, gain, input}, "described", Target("host-no_asserts"));
    const std::string outputs = pair.name() + ".0 2 2 2:32 ? ? 0 480\n" + pair.name() + ".1 2 2 1:8 ? ? 0 480\n";
    CHECK(run(R"(
        #include "pair.h"
        int main(void) {
            const halide_filter_metadata_t *data = described_metadata();
            printf("%d %s %d\n", data->version, data->name, strstr(data->target, "no_asserts") != NULL);
            for (const halide_filter_argument_t *a = data->arguments; a < data->arguments + data->num_arguments; a++) {
                printf("%s %d %d %d:%d", a->name, a->kind, a->dimensions, a->type.code, a->type.bits);
                const halide_scalar_value_t *values[] = {a->scalar_def, a->scalar_min, a->scalar_max, a->scalar_estimate};
                for (int i = 0; i < 4 && a->kind == halide_argument_kind_input_scalar; i++) {
                    values[i] ? printf(" %g", a->type.code ? values[i]->u.f32 : values[i]->u.i32) : printf(" ?");
                }
                for (int i = 0; a->buffer_estimates && i < 2 * a->dimensions; i++) {
                    a->buffer_estimates[i] ? printf(" %d", (int)*a->buffer_estimates[i]) : printf(" ?");
                }
                puts("");
            }
        })",
              "pair.a") ==
          "1 described 1\nsay \"w\" 0 0 2:32 2.5 -1 4.5 ?\ngain 0 0 0:32 -3 ? ? 9\ninput 1 1 0:32 -2 640\n" + outputs);
}

TEST_CASE_METHOD(Library, "a compiled pipeline checks requirements, and calls the program and its own Module") {
    Func source, stage, outer;
    source(x) = call_extern(Int(32), "tripled", {user_context_value(), x}, {Handle(), Int(32)});
    source.compute_root();
    stage.define_extern("sums", {user_context_value(), source, 2}, Int(32), 1);
    stage.compute_root();
    outer(x) = stage(x) + gain;
    Pipeline pipeline(outer);
    pipeline.add_requirement(gain > 0, "the gain is", gain);
    const Target target = host.with_feature(Target::UserContext);
    link_modules("outer", {pipeline.compile_to_module({gain}, "outer", target),
                           Pipeline(f).compile_to_module({input, gain}, "sums", target, LinkageType::Internal)})
        .compile({{OutputFileType::object, path("outer.o")}, {OutputFileType::c_header, path("outer.h")}});
    CHECK(run(R"(
        #include "outer.h"
        int sums; // The Module's own is not visible.
        int tripled(const int *user, int x) { return *user * x; }
        int main(void) {
            int out[2], three = 3;
            int status = outer(&three, 100, &buffer_of(out, 1, 2, 1));
            printf("%d %d %d\n", status, out[0], out[1]);
            status = outer(&three, -1, &buffer_of(out, 1, 2, 1));
            printf("%d %d\n", status < 0, strstr(heddle_last_error(), "the gain is -1") != NULL);
        })",
              "outer.o") == "0 118 130\n1 1\n");
}

TEST_CASE_METHOD(Library, "a library for cuda holds its PTX, and needs the driver only to run") {
    const Buffer<int> table = ramp(19);
    Func on_gpu;
    on_gpu(x) = f(x) + table(x);
    on_gpu.gpu_tile(x, Var(), 8);
    on_gpu.compile_to({{OutputFileType::static_library, path("gpu.a")},
                       {OutputFileType::c_header, path("gpu.h")},
                       {OutputFileType::device_code, path("gpu.ptx")}},
                      {input, gain}, "on_gpu", Target("host-cuda"));
    CHECK_THAT(read("gpu.ptx"), ContainsSubstring(".entry"));
    CHECK(read("gpu.a").find(read("gpu.ptx")) != std::string::npos);
    const std::string output = run(R"(
        #include "gpu.h"
        int main(void) {
            int in[20], out[19];
            for (int i = 0; i < 20; i++) in[i] = i;
            halide_buffer_t output = buffer_of(out, 0, 19, 1);
            int status = on_gpu(&buffer_of(in, 0, 20, 1), 3, &output);
            if (!status) status = heddle_halide_copy(&output, HEDDLE_HOST, NULL);
            status ? puts(heddle_status_text(status)) : printf("%d %d\n", out[0], out[18]);
        })",
                                   "gpu.a");
    CHECK(output == (host_supports_target_device(Target("host-cuda")) ? "3 129\n" : "device error\n"));
}

TEST_CASE_METHOD(Library, "a pipeline for cuda links beside one for the CPU, and replays from a CUDA graph") {
    Func first, second;
    first(x) = input(x) * gain;
    second(x) = first(x) + first(x + 1);
    first.compute_root().gpu_tile(x, Var(), 32);
    second.gpu_tile(x, Var(), 32).compile_to_static_library(path("gpu"), {input, gain}, "on_gpu", Target("host-cuda"));
    schedule_for_cpu();
    f.compile_to_static_library(path("cpu"), {input, gain}, "on_cpu", host);
    REQUIRE(build(R"(
        #include "cpu.h"
        #include "gpu.h"
        #include <dlfcn.h>
        #define DRIVER(name, ...) if (((int (*)())dlsym(driver, #name))(__VA_ARGS__)) return puts(#name), 1
        #define CHECK(call) if (call) return puts(heddle_last_error()), 1
        int main(void) {
            static int in[1001], expected[1000], out[1000];
            halide_buffer_t input = buffer_of(in, 0, 1001, 1), output = buffer_of(out, 0, 1000, 1);
            CHECK(on_gpu(&input, 3, &output));
            void *driver = dlopen("libcuda.so.1", RTLD_NOW), *graph, *executable;
            heddle_context context = {0};
            DRIVER(cuStreamCreate, &context.stream, 0);
            CHECK(on_gpu_with_context(&context, &input, 3, &output));
            DRIVER(cuStreamBeginCapture_v2, context.stream, 0);
            CHECK(on_gpu_with_context(&context, &input, 3, &output));
            DRIVER(cuStreamEndCapture, context.stream, &graph);
            DRIVER(cuGraphInstantiateWithFlags, &executable, graph, 0ULL);
            for (int round = 1; round <= 3; round++) {
                for (int i = 0; i < 1001; i++) in[i] = i * round;
                input.flags |= halide_buffer_flag_host_dirty;
                CHECK(heddle_halide_copy(&input, HEDDLE_DEVICE, NULL));
                DRIVER(cuGraphLaunch, executable, context.stream);
                output.flags = halide_buffer_flag_device_dirty;
                CHECK(heddle_halide_copy(&output, HEDDLE_HOST, NULL));
                CHECK(on_cpu(&buffer_of(in, 0, 1001, 1), 3, &buffer_of(expected, 0, 1000, 1)));
                printf("%d %d\n", out[999], memcmp(out, expected, sizeof out));
            }
        })",
                  "cpu.a gpu.a")
                .empty());
    CHECK(shell("ldd program | grep -vcE 'vdso|ld-linux|lib(c|m|dl|pthread)[.]'; true") == "0\n");
    if (!host_supports_target_device(Target("host-cuda"))) SKIP("no CUDA device");
    CHECK(shell("./program") == "5997 0\n11994 0\n17991 0\n");
}

} // namespace heddle::test
