#include "bench/growth.h"

#include "bench/contenders.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace apps {

namespace {

struct Cost {
    double milliseconds, megabytes;
};

double peak_megabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

/// The median call, and the resident memory that the calls add to a new process: caches, stacks and code included.
Cost cost_of(const Contender &contender, size_t sets) {
    auto *shared =
        static_cast<Cost *>(mmap(nullptr, sizeof(Cost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    const pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        const double before = peak_megabytes();
        std::array<double, 9> times{};
        for (size_t set = 0; set < sets; set++) contender.run(set);
        for (size_t call = 0; double &time : times) {
            const auto start = std::chrono::steady_clock::now();
            contender.run(call++ % sets);
            time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
        }
        std::ranges::sort(times);
        *shared = {times[times.size() / 2], peak_megabytes() - before};
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        throw std::runtime_error(contender.name + " failed");
    const Cost cost = *shared;
    munmap(shared, sizeof(Cost));
    return cost;
}

} // namespace

void measure_growth(const Workload &workload, const Options &options) {
    constexpr int factor = 10;
    const size_t first = workload.layout == Layout::Features ? 1 : 0;
    const std::vector<int> &usual = workload.cpu.output.extents;
    for (const int pixels : {1, factor}) {
        // Rows are a whole number of vectors at both sizes.
        const Setting setting = pixels == 1 ? workload.sized(usual[first], usual[first + 1])
                                            : workload.sized(usual[first] * 5 / 2, usual[first + 1] * 4);
        Trial trial{workload, false, options, {}};
        // As many bytes at both sizes, or the smaller would be read from a cache.
        for (int seed = 0; seed < factor / pixels; seed++) trial.sets.emplace_back(setting, seed).poison_output();
        const Variant &variant = workload.cpu.variants[0];
        std::vector contenders{heddle_contender(trial, variant, true)};
        if (auto peer = options.no_peers ? std::nullopt : peer_contender("halide", trial, variant))
            contenders.push_back(*peer);
        std::fprintf(stderr, "%s%s, %2dx:", growth_prefix, workload.name.c_str(), pixels);
        for (const Contender &contender : contenders) {
            const Cost cost = cost_of(contender, trial.sets.size());
            std::fprintf(stderr, "  %s %.2f ms, %.1f MB", contender.name.c_str(), cost.milliseconds, cost.megabytes);
        }
        std::fprintf(stderr, "\n");
    }
}

} // namespace apps
