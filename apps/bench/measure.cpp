#include "bench/measure.h"

#include "bench/contenders.h"
#include "common/cuda_driver.h"
#include "common/parallel.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <iostream>
#include <map>
#include <thread>

namespace apps {

namespace {

/// How many batches are timed, and how long each is. On a GPU, that hides the one wait for the device at its end.
struct Plan {
    int rounds;
    double batch_us;
};

// peers/pytorch.py repeats those that apply to a GPU.
constexpr Plan cpu_plan{25, 15'000}, gpu_plan{11, 8'000};
constexpr int rounds_of_long_calls = 9;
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
    auto [rounds, batch_us] = trial.cuda ? gpu_plan : cpu_plan;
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
        const double estimate = per_call(contender, trial.sets.size());
        auto calls = static_cast<size_t>(batch_us / estimate) + 1;
        if (estimate > 4 * batch_us) rounds = std::min(rounds, rounds_of_long_calls);
        samplers.emplace_back([&, calls, timed = &contender] {
            // The last contender's threads may still be spinning: let them sleep, then wake this one's.
            if (!trial.cuda) std::this_thread::sleep_for(std::chrono::milliseconds(3));
            if (calls > 1) per_call(*timed, 2);
            return per_call(*timed, calls);
        });
    }
    return interleaved_medians(samplers, rounds);
}

/// The contenders of one trial that have been shown to be right, and their times.
class Field {
public:
    explicit Field(Trial &trial)
        : trial_(trial), expected_(trial.workload.reference(trial.setting(), trial.sets[0].input_data())) {}

    bool all_ran() const { return all_ran_; }
    bool has(const std::string &key) const { return positions_.contains(key); }
    /// 0 for one that is not in the field.
    double time_of(const std::string &key) const { return has(key) ? times_[positions_.at(key)] : 0; }

    void enter(const std::string &key, const std::function<std::optional<Contender>()> &make) {
        try {
            std::optional<Contender> contender = make();
            if (!contender) return;
            if (contender->writes_result) verify(*contender, trial_, expected_);
            positions_[key] = contenders_.size();
            contenders_.push_back(*contender);
        } catch (const std::exception &error) {
            std::cerr << "bench: " << key << " on " << (trial_.cuda ? "cuda" : "cpu") << ": " << error.what() << '\n';
            all_ran_ = false;
            // After a faulting kernel this throws too, since nothing more can run in this process.
            if (trial_.cuda) cuda::synchronize();
        }
    }

    void time() { times_ = time_contenders(contenders_, trial_); }

private:
    Trial &trial_;
    Expected expected_;
    std::vector<Contender> contenders_;
    std::map<std::string, size_t> positions_;
    std::vector<double> times_;
    bool all_ran_ = true;
};

Trial make_trial(const Workload &workload, bool cuda, const Options &options) {
    Trial trial{workload, cuda, options, {}};
    if (cuda) cuda::context();
    size_t sets = std::min(rotation_bytes / bytes_moved(trial.setting()) + 1, most_sets);
    for (size_t seed = 0; seed < sets; seed++) trial.sets.emplace_back(trial.setting(), seed);
    return trial;
}

/// A library's time does not depend on the variant.
std::string peer_key(const std::string &peer, const Workload &workload, const std::string &name) {
    return (peer == "halide" || peer == "profiled" ? name : workload.name) + ", " + peer;
}

std::string default_key(const std::string &name) {
    return name + " without fast_math";
}

} // namespace

bool measure_automatic(const Workload &app, bool cuda, const Options &options, std::vector<Result> &results) {
    std::vector<std::string> names{auto_prefix + app.name, tuned_prefix + app.name};
    std::erase_if(names, [&](const std::string &name) { return !options.names.contains(name); });
    if (names.empty()) return true;
    Trial trial = make_trial(app, cuda, options);
    Field field(trial);
    for (const std::string &name : names) {
        Halide::AutoschedulerParams params{"Heddle", {{"parallelism", std::to_string(heddle_get_num_threads())}}};
        if (name.starts_with(tuned_prefix)) params.extra["tune_seconds"] = options.tune_seconds;
        auto build = [&](const Halide::Target &target) {
            std::string source;
            const auto start = std::chrono::steady_clock::now();
            Program program = autoscheduled(app, trial.setting(), target, params, &source);
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            std::cerr << name << " was scheduled in " << taken.count() << " s\n"
                      << (options.prints_schedules ? source : "");
            return program;
        };
        field.enter(name, [&] { return heddle_contender(trial, {name, build}, true); });
    }
    std::vector<std::string> peers{"hand"};
    if (!cuda && !options.adams_library.empty() && !app.cpu.peers.empty()) peers.emplace_back("adams2019");
    for (const std::string &peer : peers)
        field.enter(peer, [&] { return peer_contender(peer, trial, trial.setting().variants[0]); });
    field.time();
    for (const std::string &name : names)
        for (const std::string &peer : field.has(name) ? peers : std::vector<std::string>())
            results.push_back({name, cuda ? "cuda" : "cpu", field.time_of(name), 0, peer, field.time_of(peer)});
    return field.all_ran();
}

bool measure(const Workload &workload, bool cuda, const Options &options, std::vector<Result> &results) {
    const auto variants = options.variants(workload, cuda);
    if (variants.empty()) return true;
    Trial trial = make_trial(workload, cuda, options);
    const Setting &setting = trial.setting();

    // Each variant with fast_math, and then without. A future keeps a compile error until its turn.
    std::vector<std::future<Contender>> compiled(2 * variants.size());
    in_parallel(compiled.size(), 1, [&](size_t i, size_t) {
        compiled[i] = std::async(std::launch::deferred,
                                 [&, i] { return heddle_contender(trial, variants[i / 2].second, i % 2 == 0); });
        compiled[i].wait();
    });

    Field field(trial);
    std::vector<std::string> peers = options.no_peers ? std::vector<std::string>() : setting.peers;
    const bool meets_halide = std::ranges::count(peers, "halide") > 0;
    if (meets_halide && !cuda && !options.adams_library.empty()) peers.emplace_back("adams2019");
    if (options.with_profile) peers.emplace_back("profiled");
    for (size_t i = 0; i < variants.size(); i++) {
        const std::string &name = variants[i].first;
        field.enter(name, [&] { return compiled[2 * i].get(); });
        if (!field.has(name)) continue;
        field.enter(default_key(name), [&] { return compiled[2 * i + 1].get(); });
        for (const std::string &peer : peers)
            if (std::string key = peer_key(peer, workload, name); !field.has(key))
                field.enter(key, [&] { return peer_contender(peer, trial, variants[i].second); });
    }
    field.time();

    Result best{.name = workload.name, .target = cuda ? "cuda" : "cpu", .peer = "halide-best"};
    auto keep_least = [](double &least, double time) {
        least = least > 0 && (time == 0 || least < time) ? least : time;
    };
    for (const auto &[name, variant] : variants) {
        if (!field.has(default_key(name))) continue;
        keep_least(best.heddle_us, field.time_of(name));
        keep_least(best.heddle_default_us, field.time_of(default_key(name)));
        keep_least(best.peer_us, field.time_of(peer_key("halide", workload, name)));
        Result result{name, cuda ? "cuda" : "cpu", field.time_of(name), field.time_of(default_key(name))};
        if (peers.empty()) results.push_back(result);
        for (const std::string &peer : peers) {
            result.peer = peer;
            result.peer_us = field.time_of(peer_key(peer, workload, name));
            results.push_back(result);
        }
    }
    if (meets_halide && best.heddle_us > 0) results.push_back(best);
    return field.all_ran();
}

} // namespace apps
