// The tuner's loop: which candidate comes next, which is the best, and when to stop.
#include "autoschedule/candidates.h"
#include "autoschedule/results_file.h"
#include "autoschedule/test_bench.h"
#include "autoschedule/write_script.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>

namespace heddle::autoschedule {

namespace {

constexpr int most_repeats = 300;    ///< Candidates in a row that were all tried before.
constexpr double rivals_share = 0.3; ///< Of the time, at its start.
constexpr int contests = 9;
constexpr double clear_gain = 0.99;

std::atomic<int> interrupts;

/// While any lives, the first interrupt only asks the tuners to stop. A second one has its usual effect.
class InterruptWatch {
public:
    InterruptWatch() {
        const std::lock_guard lock(mutex);
        if (watchers++ > 0) return;
        interrupts = 0;
        struct sigaction action = {};
        action.sa_handler = [](int) {
            interrupts++;
            sigaction(SIGINT, &previous, nullptr);
        };
        action.sa_flags = SA_RESTART;
        sigaction(SIGINT, &action, &previous);
    }
    ~InterruptWatch() {
        const std::lock_guard lock(mutex);
        if (--watchers == 0) sigaction(SIGINT, &previous, nullptr);
    }
    InterruptWatch(const InterruptWatch &) = delete;
    InterruptWatch &operator=(const InterruptWatch &) = delete;

private:
    static inline std::mutex mutex;
    static inline int watchers = 0;
    static inline struct sigaction previous = {};
};

double median_of(std::vector<double> values) {
    llvm::sort(values);
    return values[values.size() / 2];
}

class Tuner {
public:
    Tuner(const Pipeline &pipeline, const Target &target, const TuningOptions &options, SourceLocation where)
        : pipeline_(pipeline), target_(target), options_(options), where_(where),
          scheduler_(pipeline, target, {.parallelism = heddle_get_num_threads()}, where),
          key_{fingerprint(scheduler_.request()), describe_device(target)}, candidates_(scheduler_.space()) {}

    Chosen run() {
        const InterruptWatch watch;
        const std::optional<Script> stored =
            options_.results_file.empty() ? std::nullopt : load_result(options_.results_file, key_, where_);
        design_ = Search(scheduler_.space()).run();
        const Script first = scheduler_.legal_script(design_);
        Design plain = scheduler_.made_plain(design_);
        script_ = scheduler_.legal_script(plain);
        TestBench bench(pipeline_, scheduler_, target_, script_, where_);

        if (stored) attempt(bench, *stored, design_);
        if (!stored || goes_on()) attempt(bench, first, design_);
        std::vector<Design> rivals;
        for (int repeats = 0, turn = 0; repeats < most_repeats && goes_on(); turn++) {
            const bool is_early = seconds() < rivals_share * options_.seconds && repeats < 8;
            Design design = is_early ? rivals.emplace_back(candidates_.rival())
                            : turn % 4 == 0 && !rivals.empty()
                                ? candidates_.blend(design_, rivals[turn / 4 % rivals.size()])
                                : candidates_.neighbour(design_);
            repeats = attempt(bench, write_script(scheduler_.space(), design), design) ? 0 : repeats + 1;
        }
        return scheduler_.with_source(script_);
    }

private:
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

    bool goes_on() const { return !is_stopped_ && interrupts == 0 && seconds() + longest_attempt_ < options_.seconds; }

    /// The machine's speed drifts, so the two take turns. Gives the challenger's time over the best one's.
    double contest(TestBench &bench, const TestBench::Code &code) {
        std::vector<double> ratios, times;
        while (std::ssize(ratios) < contests) {
            const double challenger = bench.microseconds(code);
            times.push_back(bench.microseconds(best_code_));
            ratios.push_back(challenger / times.back());
            const double least = std::ranges::min(ratios), doubt = 0.3 / double(ratios.size() * ratios.size());
            if (least > 1 + doubt || (ratios.size() >= 3 && std::ranges::max(ratios) < 0.9)) break;
            if (ratios.size() >= 5 && median_of(ratios) > clear_gain) break;
        }
        return median_of(ratios);
    }

    /// False if it has been tried before.
    bool attempt(TestBench &bench, const Script &script, const Design &design) {
        if (!tried_.insert(script).second) return false;
        const double started = seconds();
        TuningProgress progress{.candidate = int(tried_.size())};
        bool is_best = false, is_refused = false;
        try {
            const Tentative tentative;
            const TestBench::Code code = bench.check(script);
            const double ratio = best_code_ ? contest(bench, code) : 0;
            progress.microseconds =
                best_code_ ? ratio * best_microseconds_
                           : median_of({bench.microseconds(code), bench.microseconds(code), bench.microseconds(code)});
            is_best = ratio < clear_gain;
            if (is_best && !scheduler_.accepts(script))
                throw CompileError(ErrorKind::Schedule, "It would not compile for every size.", where_);
            if (is_best)
                std::tie(best_code_, best_microseconds_, script_, design_) =
                    std::tuple(code, progress.microseconds, script, design);
        } catch (const Error &error) {
            progress = {.candidate = progress.candidate, .failure = error.what()};
            is_best = false;
            is_refused = dynamic_cast<const CompileError *>(&error) != nullptr;
        }
        if (is_best && !options_.results_file.empty())
            store_result(options_.results_file, key_, scheduler_.request().name, script_, best_microseconds_, where_);
        progress.seconds = seconds();
        progress.best_microseconds = best_microseconds_;
        longest_attempt_ = std::max(0.9 * longest_attempt_, progress.seconds - started);
        is_stopped_ = !(options_.progress ? options_.progress(progress) : print(progress, is_best, is_refused));
        return true;
    }

    /// A line for each new best, and otherwise one every few seconds. That the compiler refuses a variation is no news.
    bool print(const TuningProgress &progress, bool is_best, bool is_refused) {
        if (!progress.failure.empty() && (!is_refused || !best_code_))
            fmt::print(stderr, "Candidate {} is dropped: {}\n", progress.candidate, progress.failure);
        if (!is_best && progress.seconds < printed_at_ + 5) return true;
        printed_at_ = progress.seconds;
        fmt::print(stderr, "Tuning {}: {:.0f} of {:.0f} s, candidate {}, best {:.1f} us\n", scheduler_.request().name,
                   progress.seconds, options_.seconds, progress.candidate, progress.best_microseconds);
        return true;
    }

    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    const Pipeline &pipeline_;
    Target target_;
    const TuningOptions &options_;
    SourceLocation where_;
    Scheduler scheduler_;
    ResultKey key_;
    Candidates candidates_;
    std::set<Script> tried_;

    Design design_; ///< The best so far, and its script and code.
    Script script_;
    TestBench::Code best_code_;
    double best_microseconds_ = 0, longest_attempt_ = 0, printed_at_ = 0;
    bool is_stopped_ = false;
};

} // namespace

Chosen tune(const Pipeline &pipeline, const Target &target, const TuningOptions &options, SourceLocation where) {
    const Target known = target.has_unknowns() ? get_jit_target_from_environment(where) : target;
    if (!(options.seconds > 0))
        refuse(ErrorKind::Argument, where, fmt::format("The tuner is given {} seconds.", options.seconds),
               "Give it more than 0.");
    if (known.has_feature(Target::Emulate))
        refuse(ErrorKind::Target, where, "The tuner cannot time kernels on the emulator, which says nothing of speed.",
               "Tune on a GPU, or use apply_autoscheduler(), which runs nothing.");
    return Tuner(pipeline, known, options, where).run();
}

} // namespace heddle::autoschedule
