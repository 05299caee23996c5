#include "bench/measure.h"

#include "bench/contenders.h"
#include "common/cuda_driver.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <thread>

namespace apps {

namespace {

constexpr int rounds = 25;
constexpr double batch_us = 15'000;          // Long enough to hide the one wait for the device at its end.
constexpr size_t rotation_bytes = 256 << 20; // Several times the largest cache, so no call finds its data there.
constexpr size_t most_sets = 16;

/// The median of each sampler. They take turns, and a different one starts each round.
std::vector<double> interleaved_medians(const std::vector<std::function<double()>> &samplers, int count) {
    std::vector<std::vector<double>> samples(samplers.size());
    for (int round = 0; round < count; round++) {
        for (size_t i = 0; i < samplers.size(); i++) {
            size_t turn = (round + i) % samplers.size();
            samples[turn].push_back(samplers[turn]());
        }
    }
    std::vector<double> medians;
    for (std::vector<double> &times : samples) {
        std::ranges::sort(times);
        medians.push_back(times[times.size() / 2]);
    }
    return medians;
}

std::vector<double> time_contenders(const std::vector<Contender> &contenders, const Trial &trial) {
    size_t next_set = 0;
    auto per_call = [&](const Contender &contender, size_t calls) {
        auto start = std::chrono::steady_clock::now();
        for (size_t i = 0; i < calls; i++) contender.run(next_set++ % trial.sets.size());
        if (trial.cuda) cuda::synchronize();
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
    };
    std::vector<std::function<double()>> samplers;
    for (const Contender &contender : contenders) {
        per_call(contender, trial.sets.size()); // Uploads, loads modules and touches every page.
        auto calls = static_cast<size_t>(batch_us / per_call(contender, 2 * trial.sets.size())) + 1;
        samplers.emplace_back([&, calls, timed = &contender] {
            // The last contender's threads may still be spinning: let them sleep, then wake this one's.
            if (!trial.cuda) std::this_thread::sleep_for(std::chrono::milliseconds(3));
            per_call(*timed, 2);
            return per_call(*timed, calls);
        });
    }
    return interleaved_medians(samplers, rounds);
}

/// Runs a program that prints one number.
double number_from(const std::string &program) {
    std::array<int, 2> channel{};
    if (pipe(channel.data()) != 0) throw std::runtime_error("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO);
    std::array<char *, 2> arguments = {const_cast<char *>(program.c_str()), nullptr};
    pid_t child = 0;
    int status = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(channel[1]);
    std::array<char, 64> text{};
    if (status == 0 && waitpid(child, &status, 0) != child) status = 1;
    bool printed = status == 0 && read(channel[0], text.data(), text.size() - 1) > 0;
    close(channel[0]);
    if (!printed) throw std::runtime_error(program + " failed");
    return std::stod(text.data());
}

} // namespace

bool measure(const Workload &workload, bool cuda, bool all_variants, const std::string &halide_library,
             const Report &report) {
    Trial trial{workload, cuda, halide_library, {}};
    const Setting &setting = trial.setting();
    if (setting.variants.empty()) return true;
    if (cuda) cuda::context();
    size_t sets = std::min(rotation_bytes / bytes_moved(setting) + 1, most_sets);
    for (size_t seed = 0; seed < sets; seed++) trial.sets.emplace_back(setting, seed);
    std::vector<double> expected = workload.reference(setting, trial.sets[0].input_data());

    const char *target = cuda ? "cuda" : "cpu";
    bool all_ran = true;
    for (const Variant &variant : setting.variants) {
        std::string name = all_variants ? workload.name + "/" + variant.name : workload.name;
        try {
            std::vector<Contender> contenders = {heddle_contender(trial, variant, true),
                                                 heddle_contender(trial, variant, false)};
            for (const std::string &peer : setting.peers) contenders.push_back(peer_contender(peer, trial, variant));
            for (const Contender &contender : contenders)
                if (contender.writes_result) verify(contender, trial, expected);
            std::vector<double> times = time_contenders(contenders, trial);
            for (size_t i = 2; i < contenders.size(); i++)
                report({name, target, times[0], times[1], contenders[i].name, times[i]});
        } catch (const std::exception &error) {
            std::cerr << "bench: " << name << " on " << target << ": " << error.what() << '\n';
            all_ran = false;
        }
        if (!all_variants) break;
    }
    return all_ran;
}

Result measure_first_compile(const std::string &heddle_program, const std::string &halide_program) {
    setenv("HEDDLE_CACHE_DIR", "", 1);
    std::vector<std::function<double()>> samplers = {[&] { return number_from(heddle_program); },
                                                     [&] { return number_from(halide_program); }};
    interleaved_medians(samplers, 1); // Brings both libraries into the page cache.
    std::vector<double> times = interleaved_medians(samplers, 7);
    return {"compile:one_line", "cpu", times[0], times[0], "halide", times[1]};
}

} // namespace apps
