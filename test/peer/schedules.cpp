// Tries random schedules. It builds against Halide or Heddle; tools/lib/compare_schedules.py compares the two.
#include "schedule.h"

#include <sys/time.h>
#include <unistd.h>

namespace {

using namespace peer;

/// Neighbouring seeds share an algorithm, so that few unscheduled pipelines need compiling.
constexpr unsigned seeds_per_algorithm = 8;

/// A warning counts as a refusal. It is only noted, since it may come from a destructor.
class Reporter : public CompileTimeErrorReporter {
public:
    struct Refusal : std::runtime_error {
        using std::runtime_error::runtime_error;
    };

    void warning(const char *message) override { warned = message; }
    void error(const char *message) override { throw Refusal(message); }

    std::string warned;
};

/// Signals end a seed that compiles for too long, or that deadlocks.
void limit_time() {
    const itimerval processor_time{{0, 0}, {5, 0}};
    setitimer(ITIMER_PROF, &processor_time, nullptr);
    alarm(40);
}

std::vector<uint32_t> values_of(const Algorithm &algorithm) {
    const Realization outputs = algorithm.output().realize({output_width, output_height}, get_host_target());
    std::vector<uint32_t> values;
    for (size_t i = 0; i < outputs.size(); i++) {
        const Buffer<> output = outputs[i];
        for (int y = 0; y < output_height; y++)
            for (int x = 0; x < output_width; x++)
                values.push_back(output.type() == UInt(16) ? output.as<uint16_t>()(x, y) : output.as<uint32_t>()(x, y));
    }
    return values;
}

const std::vector<uint32_t> &unscheduled_values(unsigned algorithm) {
    static std::map<unsigned, std::vector<uint32_t>> known;
    if (known.count(algorithm) == 0) known.emplace(algorithm, values_of(Algorithm(algorithm)));
    return known.at(algorithm);
}

/// Gives a verdict and its details.
std::pair<std::string, std::string> try_seed(unsigned seed, bool run) {
    Algorithm algorithm(seed / seeds_per_algorithm);
    for (const Step &step : Schedule(algorithm, seed).steps) step.apply();
    if (!run) {
        algorithm.output().compile_to_module({algorithm.input, algorithm.flag}, "fuzzed", get_host_target());
        return {"ok", ""};
    }
    const std::vector<uint32_t> values = values_of(algorithm);
    const std::vector<uint32_t> &expected = unscheduled_values(seed / seeds_per_algorithm);
    const auto [got, wanted] = std::mismatch(values.begin(), values.end(), expected.begin());
    if (got == values.end()) return {"ok", ""};
    const auto index = got - values.begin();
    return {"wrong", std::to_string(*got) + " for " + std::to_string(*wanted) + " at (" +
                         std::to_string(index % output_width) + ", " +
                         std::to_string(index / output_width % output_height) + ")"};
}

void report(unsigned seed, bool run, Reporter &reporter) {
    limit_time();
    reporter.warned.clear();
    std::pair<std::string, std::string> result;
    try {
        result = try_seed(seed, run);
    } catch (const std::exception &error) {
        std::string text = error.what();
        std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
        result = {text.find("internal error") == std::string::npos ? "refused" : "internal", error.what()};
    }
    if (result.first == "ok" && !reporter.warned.empty()) result = {"warned", reporter.warned};
    std::replace(result.second.begin(), result.second.end(), '\n', '\t');
    std::cout << seed << '\t' << result.first << '\t' << result.second << '\n' << std::flush;
}

void print(unsigned seed) {
    Algorithm algorithm(seed / seeds_per_algorithm);
    std::cout << "// Seed " << seed << '\n' << algorithm.text;
    for (const Step &step : Schedule(algorithm, seed).steps) std::cout << step.text << ";\n";
}

} // namespace

int main(int argc, char **argv) {
    const std::string mode = argc > 2 ? argv[1] : "";
    const auto is_seed = [](const std::string &word) {
        return !word.empty() && word.size() < 10 && word.find_first_not_of("0123456789") == std::string::npos;
    };
    if ((mode != "--run" && mode != "--lower" && mode != "--print") || !std::all_of(argv + 2, argv + argc, is_seed)) {
        std::cerr << "usage: " << argv[0] << " --run|--lower|--print SEED...\n";
        return 2;
    }
    Reporter reporter;
    set_custom_compile_time_error_reporter(&reporter);
    for (int i = 2; i < argc; i++) {
        const unsigned seed = std::strtoul(argv[i], nullptr, 10);
        mode == "--print" ? print(seed) : report(seed, mode == "--run", reporter);
    }
    set_custom_compile_time_error_reporter(nullptr);
}
