#include "driver/checks.h"

#include <heddle/tune.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <regex>
#include <unistd.h>

using namespace heddle;
using namespace heddle::test;

namespace {

const Target host("host");

struct Smooth {
    ImageParam in{Int(32), 2};
    Func across, out;

    explicit Smooth(int width = 300) {
        const Var x("x"), y("y");
        across(x, y) = in(x, y) + in(x + 1, y) * 3;
        out(x, y) = across(x, y) + across(x, y + 1);
        out.set_estimates({{0, width}, {0, 200}});
    }

    bool is_right() {
        Buffer<int> ones(41, 31);
        in.set(ones.fill(1));
        return values_of(out.realize({40, 30})) == std::vector(1200, 8);
    }
};

struct ResultsFile {
    const std::string path = std::filesystem::temp_directory_path() / ("heddle-tuned-" + std::to_string(getpid()));
    ~ResultsFile() { std::filesystem::remove(path); }

    std::string text() const { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }
    void write(const std::string &contents) const { std::ofstream(path) << contents; }
    std::string apply(const Smooth &smooth) const {
        return Pipeline(smooth.out).apply_autoscheduler(host, {"Heddle", {{"results_file", path}}}).schedule_source;
    }
};

/// Stops after so many candidates.
TuningOptions trying(int count, std::vector<TuningProgress> &reports, const std::string &file = "") {
    return {600, file, [count, &reports](const TuningProgress &progress) {
                reports.push_back(progress);
                return progress.candidate < count;
            }};
}

/// Without the names, which count up.
std::string directives_in(const std::string &source) {
    return std::regex_replace(source, std::regex(R"(\bf\d*\b)"), "f");
}

std::atomic<int> extern_calls;

int unsteady(int /*x*/) {
    return extern_calls++;
}

} // namespace

TEST_CASE_METHOD(ResultsFile, "the tuner applies its fastest candidate, and stores it for another copy") {
    Smooth smooth;
    std::vector<TuningProgress> reports;
    const std::string tuned = tune_schedule(smooth.out, host, trying(8, reports, path)).schedule_source;
    REQUIRE(reports.size() == 8);
    for (const TuningProgress &report : reports) {
        CHECK(report.failure.empty());
        CHECK(reports.back().best_microseconds <= report.microseconds * 1.02);
    }
    CHECK_FALSE(smooth.in.get().defined());
    CHECK(smooth.is_right());

    tune_schedule(Smooth(64).out, host, trying(1, reports, path));
    Smooth again;
    CHECK(directives_in(apply(again)) == directives_in(tuned));
    CHECK(again.is_right());
    const std::string stored = text();
    CHECK(std::ranges::count(stored, '{') == 3);
}

TEST_CASE("the tuner keeps to its budget") {
    std::vector<TuningProgress> reports;
    TuningOptions options = trying(1 << 30, reports);
    options.seconds = 1;
    tune_schedule(Smooth().out, host, options);
    // None starts after the time is spent, however busy the machine.
    CHECK((reports.size() == 1 || reports[reports.size() - 2].seconds < 1));
    options.seconds = 0;
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { tune_schedule(Smooth().out, host, options); }),
               ContainsSubstring("0 seconds"));
    CHECK_THAT(message_of(ErrorKind::Target, [&] { tune_schedule(Smooth().out, Target("host-cuda-emulate")); }),
               ContainsSubstring("emulator"));
}

TEST_CASE_METHOD(ResultsFile, "an interrupt ends tuning with the best result kept") {
    Smooth smooth;
    int last = 0;
    const auto handler = std::signal(SIGINT, SIG_DFL);
    tune_schedule(smooth.out, host, {600, path, [&](const TuningProgress &progress) {
                                         last = progress.candidate;
                                         return last != 3 || std::raise(SIGINT) == 0;
                                     }});
    CHECK(std::signal(SIGINT, handler) == SIG_DFL);
    CHECK(last == 3);
    CHECK(smooth.is_right());
    CHECK_THAT(text(), ContainsSubstring("vectorize"));
}

TEST_CASE_METHOD(ResultsFile, "the tuner outlives a candidate that fails") {
    std::vector<TuningProgress> reports;
    tune_schedule(Smooth().out, host, trying(1, reports, path));
    const std::string illegal = GENERATE("f2.0 vectorize d0", "f9.0 unroll d0", "f2.0 split d0", "f2.3 parallel r0");
    write(std::regex_replace(text(), std::regex(R"("schedule": \[[^\]]*\])"), R"("schedule": [")" + illegal + "\"]"));
    reports.clear();
    Smooth smooth;
    tune_schedule(smooth.out, host, trying(2, reports, path));
    CHECK_FALSE(reports.at(0).failure.empty());
    CHECK(reports.at(1).failure.empty());
    CHECK(smooth.is_right());
}

TEST_CASE_METHOD(ResultsFile, "the tuner drops a candidate whose output differs") {
    const Var x("x");
    Func out;
    out(x) = call_extern(Int(32), "unsteady", {x}, {Int(32)}, true);
    out.set_estimate(x, 0, 1000);
    Pipeline pipeline(out);
    pipeline.set_jit_externs({{"unsteady", JITExtern(&unsteady)}});
    std::vector<TuningProgress> reports;
    tune_schedule(pipeline, host, trying(1, reports, path));
    CHECK_THAT(reports.at(0).failure, ContainsSubstring("differs"));
    CHECK(text().empty());
}

TEST_CASE_METHOD(ResultsFile, "a damaged results file is reported and left as it is") {
    std::vector<TuningProgress> reports;
    tune_schedule(Smooth().out, host, trying(1, reports, path));
    const std::string good = text();
    auto changed = [&](const char *from, const char *to) { return std::regex_replace(good, std::regex(from), to); };
    for (const std::string &bad : {good.substr(0, good.size() / 2), changed("\"version\": 1", "\"version\": 2"),
                                   changed("vectorize", "vaporize"), changed("\"device\"", "\"gadget\""),
                                   std::string("[1, 2]"), std::string(100'000, '['), std::string("\xff\xfe{")}) {
        write(bad);
        CHECK_THAT(message_of(ErrorKind::File, [&] { tune_schedule(Smooth().out, host, trying(1, reports, path)); }),
                   ContainsSubstring(path));
        CHECK_THAT(message_of(ErrorKind::File, [&] { apply(Smooth()); }), ContainsSubstring("left as it is"));
        CHECK(text() == bad);
    }
    write("\xEF\xBB\xBF" + changed("\n", "\r\n"));
    CHECK_THAT(apply(Smooth()), ContainsSubstring("vectorize"));
}

TEST_CASE_METHOD(ResultsFile, "results of version 1 still fit their pipeline") {
    std::vector<TuningProgress> reports;
    tune_schedule(Smooth().out, host, trying(1, reports, path));
    const std::string now = text();
    std::smatch device;
    REQUIRE(std::regex_search(now, device, std::regex(R"("device": "[^"]*")")));
    write(R"({"format": "heddle tuning results", "version": 1, )"
          R"("results": [{"pipeline": "d7840e4586f571ead566b46eca3e1561", )" +
          device.str() +
          R"(, "schedule": ["f2.0 split d1 d1 d1i 7 guarded", "f2.0 parallel d1", "f1.0 compute_at f2.0 d1i"]}]})");
    Smooth smooth;
    const std::string source = apply(smooth);
    INFO(now);
    CHECK_THAT(source, ContainsSubstring(".split(y, y, yi, 7, TailStrategy::GuardWithIf).parallel(y);"));
    CHECK_THAT(source, ContainsSubstring(", yi);"));
    CHECK(smooth.is_right());
}

TEST_CASE_METHOD(ResultsFile, "a stored schedule can name a Func's wrapper") {
    std::vector<TuningProgress> reports;
    tune_schedule(Smooth().out, host, trying(1, reports, path));
    write(std::regex_replace(text(), std::regex(R"("schedule": \[[^\]]*\])"),
                             R"("schedule": ["w1.0 compute_root", "f1.0 compute_at w1.0 d1"])"));
    Smooth smooth;
    CHECK(std::regex_search(apply(smooth), std::regex(R"((\w+)\.compute_at\(\1\.in\(\), y\))")));
    CHECK(smooth.is_right());
}

TEST_CASE("the tuner times kernels on a GPU while it compiles others") {
    if (!host_supports_target_device(Target("host-cuda"))) SKIP("no CUDA device");
    const Target target("host-cuda");
    const Var x("x");
    const RDom r(0, 1000);
    ImageParam in(Int(32), 2);
    Func out;
    out(x) += in(x, r) * r;
    out.set_estimate(x, 0, 5000);
    std::vector<TuningProgress> reports;
    tune_schedule(out, target, trying(20, reports));
    CHECK(reports.size() == 20);
    for (const TuningProgress &report : reports) CHECK_THAT(report.failure, !ContainsSubstring("differs"));
    Buffer<int> ones(7, 1000);
    in.set(ones.fill(1));
    CHECK(values_of(out.realize({7}, target)) == std::vector(7, 499500));
}
