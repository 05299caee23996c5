// Each limit of docs/limits.md, reached and passed in a process that has 2 GB and 10 seconds.
#include "driver/checks.h"
#include "support/c_program.h"
#include "support/targets.h"

#include <heddle/image_io.h>

#include <sys/resource.h>
#include <sys/wait.h>

namespace heddle::test {
namespace {

#if defined(__SANITIZE_ADDRESS__)
constexpr bool can_cap = false;
#else
constexpr bool can_cap = true;
#endif

struct Capped {
    Capped() {
        if (!can_cap) SKIP("AddressSanitizer needs more address space than the cap leaves");
    }
};

/// The text of the error, or "done".
template <typename Action>
std::string outcome_of(Action action) {
    const CProgram folder;
    if (fork() == 0) {
        const rlimit memory{rlim_t{2} << 30, rlim_t{2} << 30}, seconds{10, 10};
        setrlimit(RLIMIT_AS, &memory);
        setrlimit(RLIMIT_CPU, &seconds);
        std::string outcome = "done";
        try {
            action();
        } catch (const std::exception &error) {
            outcome = error.what();
        }
        std::ofstream(folder.path("outcome")) << outcome;
        _exit(0);
    }
    wait(nullptr);
    return folder.read("outcome");
}

void check_refusal(const std::string &outcome, const char *limit) {
    CHECK_THAT(outcome, ContainsSubstring("limits.cpp:") && ContainsSubstring(limit));
}

const Var x("x"), y("y"), xi("xi"), yi("yi");

TEST_CASE_METHOD(Capped, "the limit on dimensions") {
    auto func_of = [](int count) {
        const std::vector<Var> variables(count);
        Func f;
        f(variables) = variables.front() + variables.back();
        f.realize(std::vector<int>(count, 1), host());
    };
    auto domain_of = [](int count) {
        const RDom r(Region(count, {0, 1}));
        evaluate<int>(sum(r[0] + r[count - 1]));
    };
    CHECK(outcome_of([&] { func_of(32); }) == "done");
    CHECK(outcome_of([&] { domain_of(32); }) == "done");
    for (const int count : {33, 100000}) {
        check_refusal(outcome_of([&] { func_of(count); }), "32");
        check_refusal(outcome_of([&] { domain_of(count); }), "32");
        check_refusal(outcome_of([&] { ImageParam(Int(32), count); }), "32");
        CHECK_THAT(outcome_of([&] { Buffer<int>(std::vector<int>(count, 1)); }), ContainsSubstring("32"));
    }
}

TEST_CASE_METHOD(Capped, "the limit on lanes") {
    auto vectors_of = [](int across, int down) {
        return outcome_of([&] {
            Func f = lambda(x, y, x * y);
            f.tile(x, y, xi, yi, across, down).vectorize(xi).vectorize(yi).realize({1024, 32}, host());
        });
    };
    CHECK(vectors_of(1024, 1) == "done");
    CHECK(vectors_of(32, 32) == "done");
    check_refusal(vectors_of(1025, 1), "1024");
    check_refusal(vectors_of(INT32_MAX, 1), "1024");
    check_refusal(vectors_of(1024, 1024), "1024");
}

TEST_CASE_METHOD(Capped, "the limits on unrolling") {
    auto unrolled = [](int across, int down) {
        return outcome_of([&] {
            Func f = lambda(x, y, x + y);
            f.tile(x, y, xi, yi, across, down).unroll(xi).unroll(yi).compile_jit(host());
        });
    };
    CHECK(unrolled(4096, 1) == "done");
    check_refusal(unrolled(4097, 1), "4096");
    check_refusal(unrolled(4096, 4096), "50000");
}

TEST_CASE_METHOD(Capped, "the limits on sizes") {
    auto reading = [](int reach, MemoryType memory) {
        return outcome_of([&] {
            Func f = lambda(x, y, x + y), g = lambda(x, y, f(-reach, -reach) + f(reach, reach));
            f.compute_root().store_in(memory);
            g.realize({1, 1}, host());
        });
    };
    CHECK(reading(300, MemoryType::Stack) == "done");
    check_refusal(reading(400, MemoryType::Stack), "stack");
    CHECK_THAT(reading(1 << 23, MemoryType::Heap), ContainsSubstring("2^48"));
    check_refusal(reading(1 << 30, MemoryType::Heap), "32 bits");
    CHECK_THAT(outcome_of([] { lambda(x, y, x).realize({1 << 20, 1 << 20}, host()); }), ContainsSubstring("memory"));
}

TEST_CASE_METHOD(Capped, "the limit on an image file") {
    const CProgram folder;
    const std::string path = folder.path("../heddle-huge-" + std::to_string(getpid()) + ".pgm");
    std::ofstream(path) << "P5 32768 16385 255\n";
    CHECK_THAT(outcome_of([&] { const Buffer<> image = Tools::load_image(path); }), ContainsSubstring("pixels"));
    std::filesystem::remove(path);
}

TEST_CASE("compiling and running again and again does not grow memory") {
    const char *asked = std::getenv("HEDDLE_TEST_CYCLES"); // NOLINT(concurrency-mt-unsafe)
    const int cycles = asked ? std::stoi(asked) : 300;
    auto resident_bytes = [] {
        int64_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages >> pages;
        return pages * getpagesize();
    };
    auto cycle = [](int i) {
        const Var v, w;
        Func f = lambda(v, v * i), g = lambda(v, f(v) + f(v + 1));
        const bool on_gpu = i % 4 == 0;
        f.compute_at(on_gpu ? g.gpu_tile(v, w, 4) : g.parallel(v, 4), v);
        return Buffer<int>(g.realize({8}, on_gpu ? emulator() : host()))(1) == 3 * i;
    };
    int right = 0;
    int64_t settled = 0;
    for (int i = -50; i < cycles; i++) {
        if (i == 0) settled = resident_bytes();
        right += cycle(i);
    }
    CHECK(right == 50 + cycles);
    if (!can_cap) SKIP("AddressSanitizer holds on to what is freed");
    CHECK(resident_bytes() - settled < 1 << 20);
}

} // namespace
} // namespace heddle::test
