// heddle_fuzz: compares random scheduled pipelines with the reference evaluator.
#include "fuzz/campaign.h"
#include "fuzz/print.h"

#include <charconv>
#include <fmt/format.h>
#include <iostream>
#include <sstream>

namespace heddle::fuzz {
namespace {

constexpr const char *usage = R"(Usage: heddle_fuzz [OPTION]...
Exits with 0 if no case failed, 1 if one did, and 2 for a bad command line.

  --seed N         the first seed (0)
  --count N        how many cases (100)
  --target T       host, host-cuda-emulate or host-cuda (host)
  --features A,B   of these, draw only the ones named (all): {}
  --shrink N       print a small program for the first N kinds of failure (3)
  --timeout S      seconds after which a case has hung (60)
  --autoschedule   let the autoscheduler make the schedules
  --verbose        a line for every case
  --in-process     do not run each case in a child process; for a debugger
  --print          print each case as a program, and run nothing
)";

template <typename Number>
Number parse_number(const std::string &text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || text.starts_with('-')) {
        throw std::invalid_argument(text + " is not a count");
    }
    return number;
}

std::set<std::string> parse_features(const std::string &text) {
    std::set<std::string> known(optional_features.begin(), optional_features.end());
    if (text == "all") return known;
    std::set<std::string> features;
    std::istringstream names(text);
    for (std::string name; std::getline(names, name, ',');) {
        if (!known.contains(name)) throw std::invalid_argument("there is no feature " + name);
        features.insert(name);
    }
    return features;
}

int run(const std::vector<std::string> &arguments) {
    setenv("HEDDLE_WARNINGS", "0", 1); // NOLINT(concurrency-mt-unsafe): random schedules waste work all the time.
    Campaign campaign;
    bool only_print = false;
    for (auto next = arguments.begin(); next != arguments.end(); ++next) {
        const std::string &flag = *next;
        const auto value = [&] {
            if (++next == arguments.end()) throw std::invalid_argument(flag + " needs a value");
            return *next;
        };
        if (flag == "--seed") {
            campaign.first_seed = parse_number<uint64_t>(value());
        } else if (flag == "--count") {
            campaign.count = parse_number<int>(value());
        } else if (flag == "--target") {
            campaign.target = value();
        } else if (flag == "--features") {
            campaign.features = parse_features(value());
        } else if (flag == "--shrink") {
            campaign.most_shrunk = parse_number<int>(value());
        } else if (flag == "--timeout") {
            campaign.timeout_seconds = parse_number<unsigned>(value());
        } else if (flag == "--autoschedule") {
            campaign.autoschedules = true;
        } else if (flag == "--verbose") {
            campaign.verbose = true;
        } else if (flag == "--in-process") {
            campaign.in_process = true;
        } else if (flag == "--print") {
            only_print = true;
        } else {
            throw std::invalid_argument("there is no option " + flag);
        }
    }
    if (!only_print) return run_campaign(campaign, std::cout).failures.empty() ? 0 : 1;
    for (int i = 0; i < campaign.count; i++) {
        std::cout << to_program(case_of(campaign, campaign.first_seed + i), campaign.target, "");
    }
    return 0;
}

} // namespace
} // namespace heddle::fuzz

int main(int argc, char **argv) {
    using namespace heddle::fuzz;
    setenv("HEDDLE_CACHE_DIR", "", 0);
    try {
        return run({argv + 1, argv + argc});
    } catch (const std::exception &error) {
        std::cerr << "heddle_fuzz: " << error.what() << "\n\n"
                  << fmt::format(fmt::runtime(usage), fmt::join(optional_features, ", "));
        return 2;
    }
}
