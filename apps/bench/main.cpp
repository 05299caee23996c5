// The program behind tools/bench, which passes it the paths of the peers. Each workload is timed by a new copy of it,
// so that one that crashes, or leaves the GPU's context unusable, does not take the others with it.
#include "bench/compile_times.h"
#include "bench/growth.h"
#include "bench/large_programs.h"
#include "bench/measure.h"
#include "bench/process.h"
#include "common/cuda_driver.h"
#include "kernels/kernels.h"

#include <heddle/profile.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <map>
#include <sstream>

namespace apps {

namespace {

namespace fs = std::filesystem;

class Benchmark {
public:
    explicit Benchmark(Options options) : options_(std::move(options)) {}
    Benchmark(const Benchmark &) = delete;
    Benchmark &operator=(const Benchmark &) = delete;
    ~Benchmark() {
        std::error_code ignored;
        if (!scratch_.empty()) fs::remove_all(scratch_, ignored);
    }

    bool run() {
        bool has_gpu = options_.target != "cpu" && Halide::host_supports_target_device(Halide::Target("host-cuda"));
        if (options_.target == "cuda" && !has_gpu) throw std::runtime_error("this machine has no CUDA device");
        if (!options_.json.empty() && !std::ofstream(options_.json, std::ios::app))
            throw std::runtime_error("cannot write " + options_.json);
        std::cout << "cpu: " << Halide::get_host_target().to_string() << ", " << heddle_get_num_threads()
                  << " threads\n";
        if (options_.target != "cpu")
            std::cout << "cuda: " << (has_gpu ? cuda::device_name() : "no device, so its rows are skipped") << '\n';
        std::cout.flush();

        if (has_gpu && !options_.no_peers && !options_.peer_sources.empty()) {
            auto cub_is_built = std::async(std::launch::async, [this] { return build_cub(); });
            time_torch();
            if (!cub_is_built.get()) failures_.emplace_back("cub");
        }
        for (const Workload &workload : workloads_) {
            time_workload(workload, false);
            if (has_gpu) time_workload(workload, true);
        }
        for (const Workload &app : automatic_workloads()) {
            time_automatic(app, false);
            if (has_gpu) time_automatic(app, true);
        }
        time_compilation(has_gpu);
        for (const std::string &name : large_programs())
            if (options_.wants(name, "cpu") && !run_worker({.name = name}, false, {name})) failures_.push_back(name);
        for (const Workload &app : portable_workloads()) {
            const std::string name = growth_prefix + app.name;
            if (options_.wants(name, "cpu") && !run_worker(app, false, {name})) failures_.push_back(name);
        }

        print_table(results_);
        for (const std::string &failure : failures_) std::cout << "FAILED, as reported above: " << failure << '\n';
        if (!options_.json.empty()) write_json(options_.json, results_);
        return failures_.empty();
    }

private:
    bool needs(const Workload &workload, const std::string &peer) const {
        return std::ranges::count(workload.cuda.peers, peer) > 0 && !options_.variants(workload, true).empty();
    }

    /// False if nvcc is there, and fails.
    bool build_cub() {
        if (std::ranges::none_of(workloads_, [&](const Workload &each) { return needs(each, "cub"); })) return true;
        std::string folder = fs::temp_directory_path() / "heddle-bench-XXXXXX";
        if (!mkdtemp(folder.data())) throw std::runtime_error("cannot make " + folder);
        scratch_ = folder;
        std::string library = scratch_ / "cub.so";
        for (const char *nvcc : {"nvcc", "/usr/local/cuda/bin/nvcc"}) {
            Finished built = run_program({nvcc, "-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-o", library,
                                          options_.peer_sources + "/cub.cu"});
            if (built.succeeded) options_.cub_library = library;
            if (built.started) return built.succeeded;
        }
        std::cerr << "bench: the peer cub is skipped: nvcc is not installed\n";
        return true;
    }

    void time_torch() {
        std::vector<std::string> jobs;
        for (const Workload &workload : workloads_) {
            for (const char *peer : {"torch", "torch.compile", "cudnn"}) {
                if (!needs(workload, peer)) continue;
                std::string &job = jobs.emplace_back(workload.name + "," + peer);
                for (int extent : workload.cuda.inputs[0].extents) job += "," + std::to_string(extent);
            }
        }
        if (jobs.empty()) return;
        jobs.insert(jobs.begin(), {"python3", options_.peer_sources + "/pytorch.py"});
        Finished script = run_program(jobs);
        if (!script.succeeded) failures_.emplace_back("PyTorch");
        std::istringstream lines(script.output);
        for (std::string name, peer; lines >> name >> peer;) lines >> torch_us_[{name, peer}];
    }

    void time_workload(const Workload &workload, bool cuda) {
        std::vector<std::string> names;
        for (const auto &[name, variant] : options_.variants(workload, cuda)) names.push_back(name);
        if (names.empty()) return;
        size_t before = results_.size();
        if (run_worker(workload, cuda, names)) return;
        failures_.push_back(workload.name + (cuda ? " on cuda" : " on cpu"));
        if (results_.size() > before || names.size() == 1) return;
        std::cerr << "bench: trying each variant of " << workload.name << " alone\n";
        for (const std::string &name : names) run_worker(workload, cuda, {name});
    }

    /// Tuning takes long, so it is done only by name.
    void time_automatic(const Workload &app, bool cuda) {
        const std::string on = cuda ? "cuda" : "cpu", tuned = tuned_prefix + app.name;
        std::vector<std::string> names;
        if (options_.wants(auto_prefix + app.name, on)) names.push_back(auto_prefix + app.name);
        if (options_.names.contains(tuned) && options_.wants(tuned, on)) names.push_back(tuned);
        if (!names.empty() && !run_worker(app, cuda, names)) failures_.push_back(names[0] + " on " + on);
    }

    bool run_worker(const Workload &workload, bool cuda, std::vector<std::string> words) {
        words.insert(words.begin(),
                     {self_, "--worker", "--target", cuda ? "cuda" : "cpu", "--halide", options_.halide_library,
                      "--adams", options_.adams_library, "--cub", options_.cub_library, "--openblas",
                      options_.openblas_library, "--tune-seconds", options_.tune_seconds});
        if (options_.prints_schedules) words.emplace_back("--schedules");
        if (options_.no_peers) words.emplace_back("--no-peers");
        if (options_.with_profile) words.emplace_back("--profile");
        Finished worker = run_program(words);
        std::istringstream lines(worker.output);
        for (Result result; lines >> result;) {
            if (auto timed = torch_us_.find({workload.name, result.peer}); timed != torch_us_.end())
                result.peer_us = timed->second;
            results_.push_back(result);
            // So that a run that is cut short leaves what it had.
            if (!options_.json.empty()) write_json(options_.json, results_);
        }
        return worker.succeeded;
    }

    void time_compilation(bool has_gpu) {
        const CompileTimers timers{fs::path(self_).replace_filename("heddle_compile_time"),
                                   options_.halide_compile_time};
        auto is_timed = [&](const std::string &name, bool cuda) {
            if (!options_.wants(name, cuda ? "cuda" : "cpu") || (cuda && !has_gpu)) return false;
            if (!timers.halide.empty() && !options_.no_peers) return true;
            std::cout << name << " is skipped: it needs Halide's compiler\n";
            return false;
        };
        if (is_timed(first_compile, false)) results_.push_back(timers.first_compile());
        for (const Workload &app : portable_workloads()) {
            for (const bool cuda : {false, true})
                if (is_timed("compile:" + app.name, cuda))
                    std::ranges::copy(timers.app(app.name, cuda), std::back_inserter(results_));
        }
    }

    Options options_;
    const std::vector<Workload> workloads_ = all_workloads();
    const std::string self_ = fs::read_symlink("/proc/self/exe");
    fs::path scratch_;
    std::map<std::pair<std::string, std::string>, double> torch_us_; ///< By workload and peer.
    std::vector<Result> results_;
    std::vector<std::string> failures_;
};

bool work(const Options &options) {
    std::vector<Result> results;
    bool all_ran = true;
    for (const Workload &workload : all_workloads())
        all_ran &= measure(workload, options.target == "cuda", options, results);
    for (const Workload &app : automatic_workloads())
        all_ran &= measure_automatic(app, options.target == "cuda", options, results);
    for (const std::string &name : large_programs())
        if (options.names.contains(name)) results.push_back(measure_large_program(name));
    for (const Workload &app : portable_workloads())
        if (options.names.contains(growth_prefix + app.name)) measure_growth(app, options);
    heddle_profile_reset(); // Or its tables would be printed among the results.
    for (const Result &result : results) std::cout << result;
    std::cout.flush();
    return all_ran;
}

} // namespace

} // namespace apps

int main(int argc, char **argv) try {
    setenv("HEDDLE_CACHE_DIR", "", 1);
    apps::Options options = apps::parse_options({argv + 1, argv + argc});
    return (options.is_worker ? apps::work(options) : apps::Benchmark(options).run()) ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 1;
}
