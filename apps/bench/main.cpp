// The program behind tools/bench, which passes it the paths of Halide's side.
#include "bench/measure.h"
#include "common/cuda_driver.h"

#include <heddle/runtime.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

namespace apps {

namespace {

constexpr const char *usage = "usage: tools/bench [--json FILE] [--target cpu|cuda] [--variants] [NAME...]";
constexpr const char *first_compile = "compile:one_line";

struct Options {
    std::string json, target, halide_library, halide_first_compile;
    bool all_variants = false;
    std::set<std::string> names;

    bool wants(const std::string &name, const std::string &on) const {
        return (names.empty() || names.contains(name)) && (target.empty() || target == on);
    }
};

Options parse(const std::vector<std::string> &words) {
    Options options;
    const std::map<std::string, std::string *> valued = {{"--json", &options.json},
                                                         {"--target", &options.target},
                                                         {"--halide", &options.halide_library},
                                                         {"--halide-first-compile", &options.halide_first_compile}};
    std::set<std::string> known = {first_compile};
    for (const Workload &workload : workloads()) known.insert(workload.name);
    for (size_t i = 0; i < words.size(); i++) {
        const std::string &word = words[i];
        if (word == "--variants") {
            options.all_variants = true;
        } else if (valued.contains(word) && i + 1 < words.size()) {
            *valued.at(word) = words[++i];
        } else if (known.contains(word)) {
            options.names.insert(word);
        } else if (word.starts_with('-')) {
            throw std::invalid_argument(usage);
        } else {
            std::string choices;
            for (const std::string &name : known) choices += " " + name;
            throw std::invalid_argument("no workload is named " + word + "; there are:" + choices);
        }
    }
    if (!options.target.empty() && options.target != "cpu" && options.target != "cuda")
        throw std::invalid_argument(usage);
    return options;
}

void write_json(const std::string &path, const std::vector<Result> &results) {
    std::ofstream file(path);
    const char *separator = "\n";
    file << '[';
    for (const Result &result : results) {
        file << separator << R"(  {"name": ")" << result.name << R"(", "target": ")" << result.target
             << R"(", "heddle_us": )" << result.heddle_us << R"(, "heddle_default_us": )" << result.heddle_default_us
             << R"(, "peer": ")" << result.peer << R"(", "peer_us": )" << result.peer_us << '}';
        separator = ",\n";
    }
    if (!(file << "\n]\n" << std::flush)) throw std::runtime_error("cannot write " + path);
}

bool run(const Options &options) {
    bool has_gpu = options.target != "cpu" && Halide::host_supports_target_device(Halide::Target("host-cuda"));
    if (options.target == "cuda" && !has_gpu) throw std::runtime_error("this machine has no CUDA device");
    if (!options.json.empty() && !std::ofstream(options.json, std::ios::app))
        throw std::runtime_error("cannot write " + options.json);
    std::printf("cpu: %s, %d threads\n", Halide::get_host_target().to_string().c_str(), heddle_get_num_threads());
    if (options.target != "cpu")
        std::printf("cuda: %s\n", has_gpu ? cuda::device_name().c_str() : "no device, so its rows are skipped");
    std::printf("\n%-24s %-6s %12s %12s  %-14s %12s %7s\n", "name", "target", "fast_math us", "default us", "peer",
                "peer us", "ratio");

    std::vector<Result> results;
    auto report = [&](const Result &result) {
        std::printf("%-24s %-6s %12.1f %12.1f  %-14s %12.1f %7.3f\n", result.name.c_str(), result.target.c_str(),
                    result.heddle_us, result.heddle_default_us, result.peer.c_str(), result.peer_us,
                    result.heddle_us / result.peer_us);
        std::fflush(stdout);
        results.push_back(result);
    };
    bool all_ran = true;
    for (const Workload &workload : workloads()) {
        if (options.wants(workload.name, "cpu"))
            all_ran &= measure(workload, false, options.all_variants, options.halide_library, report);
        if (options.wants(workload.name, "cuda") && has_gpu)
            all_ran &= measure(workload, true, options.all_variants, options.halide_library, report);
    }
    if (options.wants(first_compile, "cpu")) {
        auto heddle_program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("heddle_first_compile");
        if (options.halide_first_compile.empty())
            std::printf("%s is skipped: Halide's compiler is not here\n", first_compile);
        else
            report(measure_first_compile(heddle_program, options.halide_first_compile));
    }
    if (!options.json.empty()) write_json(options.json, results);
    return all_ran;
}

} // namespace

} // namespace apps

int main(int argc, char **argv) try {
    return apps::run(apps::parse({argv + 1, argv + argc})) ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 1;
}
