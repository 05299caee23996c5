// Catch2's runner, compiled once, and the skipped tests that version 2 lacks.
#include "main/run_tests.h"

#define CATCH_CONFIG_RUNNER
#include "support/catch.h"

#include <iostream>
#include <set>

namespace heddle::test {

constexpr int all_skipped = 77;

#if CATCH_VERSION_MAJOR >= 3

int run_tests(int argc, char **argv) {
    constexpr int catch_all_skipped = 4;
    int status = Catch::Session().run(argc, argv);
    return status == catch_all_skipped ? all_skipped : status;
}

#else

namespace {

std::set<std::string> skipped_cases;
bool tests_ran = false;
Catch::Counts cases;

/// The console reporter, with a summary that does not count skipped cases as passed.
class Reporter : public Catch::ConsoleReporter {
public:
    using ConsoleReporter::ConsoleReporter;

    void testCaseEnded(const Catch::TestCaseStats &stats) override {
        if (!stats.totals.assertions.allOk()) skipped_cases.erase(stats.testInfo.name);
        ConsoleReporter::testCaseEnded(stats);
    }

    void testRunEnded(const Catch::TestRunStats &stats) override {
        tests_ran = true;
        cases = stats.totals.testCases;
        if (skipped_cases.empty()) {
            ConsoleReporter::testRunEnded(stats);
            return;
        }
        const Catch::Counts &assertions = stats.totals.assertions;
        stream << "test cases: " << cases.total() << " | " << cases.total() - cases.failed - skipped_cases.size()
               << " passed | " << cases.failed << " failed | " << skipped_cases.size() << " skipped\n"
               << "assertions: " << assertions.total() << " | " << assertions.failed << " failed\n";
    }
};

} // namespace

void skip(const std::string &reason) {
    std::string name = Catch::getResultCapture().getCurrentTestName();
    if (skipped_cases.insert(name).second) std::cout << "SKIPPED: " << name << ": " << reason << '\n';
    throw Catch::TestFailureException(); // Catch2 takes this to mean "stop here", and records no failure.
}

int run_tests(int argc, char **argv) {
    Catch::ReporterRegistrar<Reporter> registrar("heddle");
    Catch::Session session;
    session.configData().reporterName = "heddle";
    int status = session.run(argc, argv);
    if (!tests_ran) return status; // A listing, whose status is a count.
    if (status != 0 || cases.total() == 0) return 1;
    return skipped_cases.size() == cases.total() ? all_skipped : 0;
}

#endif

} // namespace heddle::test
