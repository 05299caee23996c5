// A quick slice of the fuzzer, and checks of the fuzzer itself. Nothing here compiles or runs a pipeline in this
// process, which has to stay fit to fork.
#include "fuzz/campaign.h"
#include "fuzz/print.h"
#include "fuzz/shrink.h"
#include "support/catch.h"

#include <csignal>
#include <sstream>
#include <unistd.h>

using namespace heddle::fuzz;

namespace {

void require_clean(const Campaign &campaign) {
    std::ostringstream log;
    const Summary summary = run_campaign(campaign, log);
    INFO(log.str());
    CHECK(summary.failures.empty());
    CHECK(summary.count(Verdict::Passed) >= campaign.count * 2 / 3);
    CHECK(summary.fast_runs > 0);
    CHECK(summary.general_runs > 0);
}

} // namespace

TEST_CASE("fuzzed CPU schedules agree with the evaluator") {
    require_clean({.count = 60, .target = "host", .most_shrunk = 1});
}

TEST_CASE("fuzzed GPU schedules agree with the evaluator on the emulator") {
    require_clean({.first_seed = 1000, .count = 40, .target = "host-cuda-emulate", .most_shrunk = 1});
}

TEST_CASE("fuzzed patches agree with the evaluator") {
    require_clean({.count = 12, .target = "host", .features = {"patch"}, .most_shrunk = 1});
    require_clean({.count = 8, .target = "host-cuda-emulate", .features = {"patch"}, .most_shrunk = 1});
}

TEST_CASE("fuzzed scans, products and rings agree with the evaluator") {
    require_clean({.count = 12, .target = "host", .features = {"scan"}, .most_shrunk = 1});
    require_clean({.count = 9,
                   .target = "host-cuda-emulate",
                   .features = {GENERATE("scan", "tensor_core", "ring")},
                   .most_shrunk = 1});
}

TEST_CASE("autoscheduled pipelines agree with the evaluator") {
    require_clean(
        {.count = 20, .target = GENERATE("host", "host-cuda-emulate"), .autoschedules = true, .most_shrunk = 0});
}

TEST_CASE("a seed always gives the same case") {
    const auto program = [](uint64_t seed) { return to_program(case_of({}, seed), "host", ""); };
    CHECK(program(7) == program(7));
    CHECK(program(7) != program(8));
}

TEST_CASE("the fuzzer draws every directive") {
    const Campaign gpu{.target = "host-cuda-emulate"};
    std::set<std::string> drawn;
    for (uint64_t seed = 0; seed < 300; seed++) {
        for (const Directive &directive : case_of(seed % 2 == 0 ? gpu : Campaign{}, seed).schedule) {
            drawn.insert({directive.verb, directive.option});
        }
    }
    for (const char *name : {"split",        "tile",
                             "fuse",         "reorder",
                             "vectorize",    "unroll",
                             "parallel",     "compute_root",
                             "compute_at",   "store_root",
                             "store_at",     "bound",
                             "gpu_tile",     "gpu_blocks",
                             "gpu_threads",  "gpu_lanes",
                             "store_in",     "align_storage",
                             "atomic",       "rfactor",
                             "RoundUp",      "GuardWithIf",
                             "Predicate",    "ShiftInwards",
                             "specialize",   "reorder_storage",
                             "fold_storage", "align_bounds",
                             "scan",         "tensor_core",
                             "ring_buffer",  "never_partition_all"}) {
        INFO(name);
        CHECK(drawn.contains(name));
    }
}

TEST_CASE("the fuzzer survives a case that crashes or hangs") {
    const auto crash = []() -> Outcome {
        std::raise(SIGSEGV);
        return {};
    };
    const auto hang = []() -> Outcome {
        while (true) pause();
    };
    CHECK(isolated(crash, 10).verdict == Verdict::Crashed);
    CHECK(isolated(hang, 1).verdict == Verdict::Hung);
    const Outcome refusal = isolated([] { return Outcome{Verdict::Refused, 1, 2, "cause\nremedy", "a == b"}; }, 10);
    CHECK(refusal.verdict == Verdict::Refused);
    CHECK(refusal.general_runs == 2);
    CHECK(refusal.message == "cause\nremedy");
    CHECK(refusal.check == "a == b");
}

TEST_CASE("shrinking keeps only what a failure needs") {
    const auto vectorizes = [](const Case &c) {
        return std::ranges::count(c.schedule, "vectorize", &Directive::verb) > 0;
    };
    uint64_t seed = 0;
    while (!vectorizes(case_of({}, seed)) || case_of({}, seed).schedule.size() < 8) seed++;
    const Case small = shrink(case_of({}, seed), vectorizes);
    CHECK(small.runs.size() == 1);
    REQUIRE(small.schedule.size() <= 2);
    CHECK(vectorizes(small));
}
