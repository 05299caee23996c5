#include "bench/compile_times.h"

#include "bench/process.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace apps {

namespace {

struct Command {
    std::string cache_folder;
    std::vector<std::string> words;
};

/// The last time that it prints.
double time_of(const Command &command) {
    std::vector<std::string> words{"env", "HEDDLE_CACHE_DIR=" + command.cache_folder};
    words.insert(words.end(), command.words.begin(), command.words.end());
    const Finished finished = run_program(words);
    if (!finished.succeeded) throw std::runtime_error(command.words[0] + " failed on " + command.words.back());
    std::istringstream lines(finished.output);
    double last = 0;
    for (double time = 0; lines >> time;) last = time;
    return last;
}

std::vector<double> medians(const std::vector<Command> &commands, int rounds) {
    std::vector<std::vector<double>> samples(commands.size());
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < commands.size(); i++) samples[i].push_back(time_of(commands[i]));
    std::vector<double> result;
    for (std::vector<double> &times : samples) {
        std::ranges::sort(times);
        result.push_back(times[times.size() / 2]);
    }
    return result;
}

} // namespace

Result CompileTimers::first_compile() const {
    const std::vector<double> times =
        medians({{"", {heddle, "host", "one_line"}}, {"", {halide, "host", "one_line"}}}, 7);
    return {"compile:one_line", "cpu", times[0], times[0], "halide", times[1]};
}

std::vector<Result> CompileTimers::app(const std::string &name, bool cuda) const {
    std::string folder = std::filesystem::temp_directory_path() / "heddle-bench-XXXXXX";
    if (!mkdtemp(folder.data())) throw std::runtime_error("cannot make " + folder);
    const std::string target = cuda ? "host-cuda" : "host", fast = target + "-fast_math", on = cuda ? "cuda" : "cpu";
    const std::vector<Command> cached{{folder, {heddle, fast, name}}, {folder, {heddle, target, name}}};
    medians(cached, 1);
    const std::vector<double> times = medians({{"", {heddle, fast, "one_line", name}},
                                               {"", {heddle, target, "one_line", name}},
                                               {"", {halide, target, "one_line", name}},
                                               cached[0],
                                               cached[1],
                                               {"", {halide, target, name}}},
                                              3);
    std::filesystem::remove_all(folder);
    return {{"compile:" + name, on, times[0], times[1], "halide", times[2]},
            {"cached:" + name, on, times[3], times[4], "halide", times[5]}};
}

} // namespace apps
