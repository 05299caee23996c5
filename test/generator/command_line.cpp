// The generator executable's flags and files.
#include "executable.h"

#include <sys/wait.h>

#include <thread>

namespace heddle::test {
namespace {

struct Stuck : Generator<Stuck> {
    void generate() { std::this_thread::sleep_for(std::chrono::minutes(1)); }
};
HEDDLE_REGISTER_GENERATOR(Stuck, stuck)

constexpr const char *caller = R"(
    #include "out/files.h"
    int main(void) {
        int in[] = {1, 2, 3, 4, 5}, out = 0;
        const int status = sums(&buffer_of(in, 0, 5, 1), 3, &buffer_of(&out, 0, 1, 1));
        const halide_filter_argument_t *gain = &sums_metadata()->arguments[1];
        printf("%d %d %d %d\n", status, out, gain->scalar_def->u.i32, gain->scalar_min->u.i32);
    })";

TEST_CASE_METHOD(Executable, "a generator executable writes a library, its header and its registration") {
    CHECK(generate("-g window target=host").empty());
    CHECK(files() == "window.a window.h window.registration.cpp\n");
    CHECK(generate("-g window -f sums -n files -e h,a -v 1 target=host radius=2") ==
          path("out/files.h") + '\n' + path("out/files.a") + '\n');
    CHECK(run(caller, "out/files.a") == "0 45 2 -10\n");
}

TEST_CASE_METHOD(Executable, "a generator executable writes each kind of file, and the runtime alone") {
    CHECK(generate(
              "-g window -f sums -n files -r runtime target=host-no_runtime -p /none/libautoschedule_adams2019.so -e "
              "c_header,object,assembly,llvm_assembly,bitcode,stmt,stmt_html,schedule")
              .empty());
    CHECK(files() ==
          "files.bc files.h files.ll files.o files.s files.schedule.h files.stmt files.stmt.html runtime.o\n");
    CHECK(run(caller, "out/files.o out/runtime.o") == "0 18 2 -10\n");
    CHECK_THAT(read("out/files.schedule.h"), ContainsSubstring("apply_schedule_sums"));
}

TEST_CASE_METHOD(Executable, "a bad command line is explained, and leaves no file") {
    const auto [line, words] = GENERATE(table<std::string, std::string>({
        {"-g windows target=host", "wide_window, window"},
        {"target=host", "Pass -g and one of"},
        {"-g window", "target=host"},
        {"-g window target=host-avx3", "avx2"},
        {"-g window target=host diameter=3", "It has: radius."},
        {"-g window target=host radius=9", "from 0 to 8"},
        {"-g window target=host radius", "NAME=VALUE"},
        {"-g window target=host -f a::b", "not a C identifier"},
        {"-g window target=host -f malloc", "the runtime uses"},
        {"-g window target=host -e c_header,c_source", "stmt, stmt_html."},
        {"-g window target=host -x 1", "-g -f -n"},
        {"-g window target=host -n", "needs a value"},
        {"-g window target=host -d 1", "differentiate"},
        {"-g window target=host -p absent.so", "absent.so"},
        {"-g window target=host autoscheduler=Nobody", "Adams2019"},
        {"-g window target=host -r runtime -e stmt", "-r has no file"},
        {"-r runtime target=wasm-32-wasmrt", "arm-64-linux"},
        {"-g window target=x86-64-linux,x86-64-linux-avx2", "most demanding target first"},
        {"-g window target=x86-64-linux-avx2,arm-64-linux", "cannot share a function"},
    }));
    CHECK_THAT(generate(line), ContainsSubstring(words) && Catch::Matchers::EndsWith("failed\n"));
    CHECK(file_count() == 0);
}

TEST_CASE_METHOD(Executable, "a generator that fails leaves the old files as they were") {
    CHECK(generate("-g window target=host").empty());
    const std::string library = read("out/window.a");
    std::filesystem::create_directory(path("out/window.stmt"));
    CHECK_THAT(generate("-g window target=host radius=3 -e a,stmt"), ContainsSubstring("window.stmt"));
    CHECK((read("out/window.a") == library));
    CHECK(files() == "window.a window.h window.registration.cpp window.stmt\n");
}

TEST_CASE_METHOD(Executable, "a generator gives up at its time limit") {
    const pid_t child = fork();
    if (child == 0) _exit(generate("-g stuck target=host -t 1").empty() ? 0 : 2);
    int status = 0;
    waitpid(child, &status, 0);
    CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 1));
    CHECK(file_count() == 0);
}

} // namespace
} // namespace heddle::test
