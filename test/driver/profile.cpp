#include "driver/checks.h"
#include "driver/inspect.h"
#include "support/c_program.h"
#include "support/targets.h"

#include <heddle/profile.h>

#include <regex>
#include <set>
#include <sstream>
#include <thread>

namespace heddle::test {
namespace {

std::string printed;

/// Without the suffixes that make the names of Funcs unique.
std::string as_written(const std::string &text) {
    return std::regex_replace(text, std::regex(R"(\$\d+)"), "");
}

/// out <- light <- heavy <- first, of which heavy is far the slowest.
struct Profiled {
    Profiled() {
        heddle_profile_reset();
        printed.clear();
        in.fill([](int x, int y) { return static_cast<float>(x + y); });
        first(x, y) = in(x, y) + 1;
        Expr value = first(x, y);
        for (int i = 0; i < 24; i++) value = sin(value) + first(x, y);
        heavy(x, y) = value;
        light(x, y) = heavy(x, y) * 2;
        out(x, y) = light(x, y) + light(x, y + 2);
        out.jit_handlers().custom_print = [](JITUserContext *, const char *text) { printed += as_written(text); };
    }
    ~Profiled() { heddle_profile_reset(); }

    void run(const Target &target, double seconds = 0) {
        out.compile_jit(target.with_feature(Target::Profile));
        const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
        do out.realize({size, size});
        while (std::chrono::steady_clock::now() < end);
    }

    /// All zeros if there is none.
    static heddle_profile_row row(const std::string &name, int kind = HEDDLE_PROFILE_FUNC) {
        heddle_profile_row wanted{.name = name.c_str(), .kind = kind};
        heddle_profile_rows(
            [](void *user, const heddle_profile_row *each) {
                auto &found = *static_cast<heddle_profile_row *>(user);
                if (each->kind == found.kind && as_written(each->name) == found.name) found = *each;
            },
            &wanted);
        return wanted;
    }

    static constexpr int size = 64;
    Buffer<float> in{size, size + 2, "in"};
    Var x{"x"}, y{"y"}, xi{"xi"}, yi{"yi"};
    Func first{"first"}, heavy{"heavy"}, light{"light"}, out{"out"};
};

TEST_CASE_METHOD(Profiled, "the profiler finds the slow stage, wherever it is computed") {
    SECTION("at the root") {
        for (Func func : {first, heavy, light}) func.compute_root();
    }
    SECTION("in parallel strips") {
        out.split(y, y, yi, 8).parallel(y);
        for (Func func : {first, heavy, light}) func.compute_at(out, y);
    }
    SECTION("for each point") {
        for (Func func : {first, heavy, light}) func.compute_at(out, x);
    }
    SECTION("for each vector") {
        out.vectorize(x, 4);
        for (Func func : {first, heavy, light}) func.compute_at(out, x).vectorize(x);
    }
    SECTION("on a thread of its own, which its consumer waits for") {
        first.compute_root();
        heavy.store_root().compute_at(out, y).async();
        light.compute_at(out, y);
    }
    run(host(), 0.3);
    for (const char *other : {"first", "light", "out"}) CHECK(row("heavy").seconds > 2 * row(other).seconds);
    CHECK(row("heavy").seconds < row("out", HEDDLE_PROFILE_PIPELINE).seconds);
    CHECK(row("heavy").threads >= 1);
}

TEST_CASE_METHOD(Profiled, "one call of a profiled pipeline with long rows shows its slow stage") {
    const int width = GENERATE(1 << 20, 1 << 13), height = (1 << 20) / width;
    Func line("line");
    line(x, y) = light(x % size, 0) + 1;
    for (Func func : {heavy, light}) func.compute_at(line, x);
    line.jit_handlers() = out.jit_handlers();
    const Buffer<float> profiled = line.realize({width, height}, host().with_feature(Target::Profile));
    CHECK(row("heavy").seconds > 2 * (row("light").seconds + row("line").seconds));
    const Buffer<float> plain = line.realize({size, 1}, host());
    int differences = 0;
    profiled.for_each_element(
        [&](int i, int j) { differences += std::abs(profiled(i, j) - plain(i % size, 0)) > 1e-3F; });
    CHECK(differences == 0);
}

TEST_CASE("a profiled loop that computes a Func for each vector has a copy with no bookkeeping") {
    const ImageParam in(Float(32), 1, "in");
    const Var x("x");
    Func gain("gain"), out("out");
    gain(x) = in(x) + 1;
    out(x) = in(x) / gain(x);
    gain.compute_at(out.vectorize(x, 8), x).vectorize(x);
    std::istringstream code(driver::host_assembly(out, Target("x86-64-linux-avx2-profile")));
    std::set<int> scalar_stores_in_loops;
    std::string label = "none";
    int scalar_stores = 0;
    bool divides = false;
    for (std::string line; std::getline(code, line);) {
        if (line.starts_with(".LBB")) {
            label = line.substr(0, line.find(':'));
            scalar_stores = 0;
            divides = false;
        }
        scalar_stores += std::regex_search(line, std::regex(R"(^\s(mov|add|inc)q\s.*\)$)"));
        divides |= line.starts_with("\tvdivps");
        if (divides && line.ends_with("\t" + label)) scalar_stores_in_loops.insert(scalar_stores);
    }
    CHECK(scalar_stores_in_loops == std::set{0, 2});
}

TEST_CASE_METHOD(Profiled, "the profiler counts recomputation and peak memory") {
    const double rows = size + 2;
    double recomputation = 1;
    int64_t bytes = 0;
    SECTION("at the root") {
        light.compute_root();
        bytes = int64_t{4} * size * (size + 2);
    }
    SECTION("for each row") {
        light.compute_at(out, y);
        recomputation = 3 * size / rows;
        bytes = int64_t{4} * size * 3;
    }
    SECTION("for each point of a tile") {
        light.compute_at(out.tile(x, y, xi, yi, 4, 2), xi);
        recomputation = 3 * size / rows;
        bytes = int64_t{4} * 3;
    }
    SECTION("for each point, behind a guard") {
        light.compute_at(out.split(x, x, xi, 5, TailStrategy::GuardWithIf), xi);
        recomputation = 3 * size / rows;
        bytes = int64_t{4} * 3;
    }
    SECTION("in a sliding window") {
        light.store_root().compute_at(out, y);
        bytes = int64_t{4} * size * 4;
    }
    SECTION("in the lanes of a vector with a tail") {
        light.compute_at(out.split(x, x, xi, 5, TailStrategy::GuardWithIf).vectorize(xi), xi);
        recomputation = 3 * size / rows;
        bytes = int64_t{4} * 5 * 3;
    }
    run(host());
    run(host());
    CHECK(row("light").count == 2);
    CHECK(std::abs(row("light").recomputation - recomputation) < 1e-9);
    CHECK(row("light").bytes == bytes);
    CHECK(row("out").recomputation == 1);
    CHECK(row("out").bytes == 0);
}

TEST_CASE_METHOD(Profiled, "realize prints the profile, and a failed call leaves the profiler usable") {
    Param<bool> is_allowed("is_allowed", false);
    Func checked("checked");
    checked(x, y) = require(is_allowed || y < 9, out(x, y));
    checked.parallel(y).jit_handlers() = out.jit_handlers();
    heavy.compute_root();
    const Target target = host().with_feature(Target::Profile);
    CHECK_THROWS_AS(checked.realize({size, size}, target), RuntimeError);
    is_allowed.set(true);
    checked.realize({size, size}, target);
    CHECK_THAT(printed, ContainsSubstring("Profile of checked: 2 calls") && ContainsSubstring("  heavy\n"));
    CHECK(row("heavy").bytes == int64_t{4} * size * (size + 2));
}

TEST_CASE_METHOD(Profiled, "a profiled pipeline may be called from many threads") {
    heavy.compute_at(out.parallel(y), y);
    const Callable call = out.compile_to_callable({}, host().with_feature(Target::Profile));
    std::vector<std::jthread> callers;
    callers.reserve(4);
    for (int i = 0; i < 4; i++)
        callers.emplace_back([&] {
            for (int n = 0; n < 5; n++) call(Buffer<float>(size, size));
        });
    callers.clear();
    CHECK(printed.empty());
    CHECK(row("out").count == 20);
    CHECK(row("out").recomputation == 1);
}

TEST_CASE_METHOD(Profiled, "the profiler times kernels and copies") {
    first.compute_root();
    heavy.compute_root().gpu_tile(x, y, xi, yi, 32, 2);
    out.gpu_tile(x, y, xi, yi, 32, 4);
    light.compute_at(out, x).gpu_threads(x, y);
    for (const Target &target : gpu_targets()) {
        run(target);
        heddle_profile_reset();
        run(target, 0.1);
        const int64_t calls = row("out", HEDDLE_PROFILE_PIPELINE).count;
        CHECK(row("heavy", HEDDLE_PROFILE_KERNEL).count == calls);
        CHECK(row("heavy", HEDDLE_PROFILE_KERNEL).seconds > 0);
        CHECK(row("first to the device", HEDDLE_PROFILE_COPY).bytes == calls * 4 * size * (size + 2));
        CHECK(row("light").in_kernel);
        CHECK(std::abs(row("light").recomputation - 6.0 / 4 * size / (size + 2)) < 1e-9);
    }
}

TEST_CASE_METHOD(Profiled, "the profiler finds the slow kernel") {
    Func slow("slow"), last("last");
    Param<int> steps("steps");
    const RDom r(0, steps);
    slow(x, y) = first(x, y);
    slow(x, y) = sqrt(slow(x, y) + r);
    last(x, y) = slow(x, y) + 1;
    for (Func func : {first, slow, last}) func.compute_root().gpu_tile(x, y, xi, yi, 32, 2);
    slow.update().gpu_tile(x, y, xi, yi, 32, 2);
    for (const Target &target : gpu_targets()) {
        const Callable call = last.compile_to_callable({steps}, target.with_feature(Target::Profile));
        call(1, Buffer<float>(32, 4));
        heddle_profile_reset();
        // On a GPU it must outlast the turns that other processes take there.
        for (int i = 0; i < 5; i++) call(target.has_feature(Target::Emulate) ? 2000 : 2'000'000, Buffer<float>(32, 4));
        for (const char *other : {"first", "slow", "last"})
            CHECK(row("slow.update(0)", HEDDLE_PROFILE_KERNEL).seconds > 3 * row(other, HEDDLE_PROFILE_KERNEL).seconds);
    }
}

TEST_CASE_METHOD(Profiled, "kernels that are only sampled are all counted") {
    first.gpu_tile(x, y, xi, yi, 32, 2);
    for (const Target &target : gpu_targets()) {
        const Callable call = first.compile_to_callable({}, target.with_feature(Target::Profile));
        heddle_profile_reset();
        for (int i = 0; i < 100; i++) call(Buffer<float>(32, i < 90 ? 4 : 8));
        CHECK(row("first", HEDDLE_PROFILE_KERNEL).count == 100);
        CHECK(row("first", HEDDLE_PROFILE_KERNEL).seconds > 100 * 1e-7);
    }
}

TEST_CASE_METHOD(Profiled, "the emulator counts uncoalesced accesses and bank conflicts") {
    Func tile("tile"), turned("turned");
    tile(x, y) = in(x, y);
    turned(x, y) = tile(y, x);
    turned.gpu_tile(x, y, xi, yi, 32, 32).jit_handlers() = out.jit_handlers();
    double reads = 1, conflicts = 0;
    SECTION("reading down columns") {
        reads = 8;
    }
    SECTION("through shared memory") {
        tile.compute_at(turned, x).gpu_threads(x, y);
        conflicts = (1 + 32) / 2.0;
    }
    SECTION("through padded shared memory") {
        tile.compute_at(turned, x).gpu_threads(x, y).bound_storage(x, 33);
        conflicts = 1;
    }
    turned.realize({size, size}, emulator().with_feature(Target::Profile));
    auto excess = [](const heddle_profile_row &of) {
        return of.count ? static_cast<double>(of.transactions) / static_cast<double>(of.least_transactions) : 0;
    };
    CHECK(excess(row("in, by kernel turned", HEDDLE_PROFILE_GLOBAL_ACCESSES)) == reads);
    CHECK(excess(row("turned, by kernel turned", HEDDLE_PROFILE_GLOBAL_ACCESSES)) == 1);
    CHECK(excess(row("tile, by kernel turned", HEDDLE_PROFILE_SHARED_ACCESSES)) == conflicts);
}

TEST_CASE_METHOD(Profiled, "the trace is JSON, whatever the Funcs are called") {
    const CProgram folder;
    folder.need("python3");
    Func odd("a \"b\"\\\n\u00e9");
    odd(x, y) = out(x, y);
    odd.jit_handlers() = out.jit_handlers();
    heavy.compute_root();
    odd.realize({size, size}, host().with_feature(Target::Profile));
    REQUIRE(heddle_profile_write_trace(nullptr, folder.path("trace.json").c_str()) == HEDDLE_OK);
    std::ofstream(folder.path("names.py"))
        << "import json\nevents = json.load(open('trace.json', 'rb'))['traceEvents']\n"
           "print(ascii([e['name'] for e in events if e['pid'] == 1 and 'dur' in e]))";
    CHECK(folder.shell("python3 names.py") == R"(['heavy', 'a "b"\\\n\xe9', 'a "b"\\\n\xe9'])"
                                              "\n");
    CHECK(heddle_profile_write_trace(nullptr, folder.path("no/trace.json").c_str()) == HEDDLE_ERROR_FILE);
}

TEST_CASE("a library that was compiled with profile reports when its program ends") {
    const CProgram program;
    const Var x;
    Func squares("squares"), sums("sums");
    squares(x) = x * x;
    sums(x) = squares(x) + squares(x + 1);
    squares.compute_at(sums, x);
    sums.compile_to_static_library(program.path("sums"), {}, "sums", host().with_feature(Target::Profile));
    REQUIRE(program
                .build(R"(#include "sums.h"
        int main(void) { int out[99]; return sums(&buffer_of(out, 0, 99, 1)) || sums(&buffer_of(out, 0, 99, 1)); })",
                       "sums.a")
                .empty());
    CHECK_THAT(program.shell("HEDDLE_PROFILE_TRACE=trace.json ./program"),
               ContainsSubstring("Profile of sums: 2 calls") && ContainsSubstring("1.98  squares\n"));
    CHECK_THAT(program.read("trace.json"), ContainsSubstring(R"("name": "sums")"));
}

} // namespace
} // namespace heddle::test
