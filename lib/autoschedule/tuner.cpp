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
#include <deque>
#include <future>
#include <mutex>

namespace heddle::autoschedule {

namespace {

constexpr int most_repeats = 300;    ///< Candidates in a row that were all tried before.
constexpr double rivals_share = 0.3; ///< Of the time.
constexpr size_t most_rivals = 24;
constexpr int most_compilers = 12;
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

        // It is destroyed before the bench, which its threads use.
        std::deque<Attempt> pending;
        if (stored) submit(bench, pending, *stored, design_);
        submit(bench, pending, first, design_);
        judge_some(bench, pending);
        if (has_time_for(0)) llvm::append_range(urgent_, candidates_.openings(design_, plain));
        while (has_time_for(0)) {
            while (pending.size() < width_ && repeats_ < most_repeats && has_time_for(longest_attempt_)) {
                const Design design = next_design();
                repeats_ = submit(bench, pending, write_script(scheduler_.space(), design), design) ? 0 : repeats_ + 1;
            }
            if (pending.empty()) break;
            judge_some(bench, pending);
        }
        return scheduler_.with_source(script_);
    }

private:
    /// A candidate that is being compiled, and the best one when it was made.
    struct Attempt {
        Script script;
        Design design, parent;
        double parent_microseconds, started;
        std::future<TestBench::Prepared> prepared;
    };

    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

    bool has_time_for(double more) const {
        return !is_stopped_ && interrupts == 0 && seconds() + more < options_.seconds;
    }

    Design next_design() {
        turn_++;
        if (!urgent_.empty()) return urgent_.pop_back_val();
        if (seconds_on_rivals_ < rivals_share * seconds() && rivals_.size() < most_rivals) {
            const double started = seconds();
            rivals_.push_back(candidates_.rival());
            seconds_on_rivals_ += seconds() - started;
            return rivals_.back();
        }
        if (turn_ % 4 == 0 && !rivals_.empty()) return candidates_.blend(design_, rivals_[turn_ / 4 % rivals_.size()]);
        return candidates_.neighbour(design_);
    }

    /// False if it has been tried before.
    bool submit(const TestBench &bench, std::deque<Attempt> &pending, const Script &script, const Design &design) {
        if (!tried_.insert(script).second) return false;
        pending.push_back({script, design, design_, best_microseconds_, seconds(),
                           std::async([&bench, script] { return bench.prepare(script); })});
        return true;
    }

    /// A GPU is timed while other candidates compile. A CPU needs all its cores to itself.
    void judge_some(TestBench &bench, std::deque<Attempt> &pending) {
        auto is_ready = [](const Attempt &attempt) {
            return attempt.prepared.wait_for(std::chrono::milliseconds(1)) != std::future_status::timeout;
        };
        const bool takes_all = !scheduler_.space().has_gpu() || !best_code_;
        if (takes_all)
            for (const Attempt &attempt : pending) attempt.prepared.wait();
        do {
            auto next = pending.end();
            while (next == pending.end()) next = llvm::find_if(pending, is_ready);
            judge(bench, *next);
            pending.erase(next);
        } while (takes_all && !pending.empty() && has_time_for(0));
    }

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

    void judge(TestBench &bench, Attempt &attempt) {
        const Script &script = attempt.script;
        TuningProgress progress{.candidate = ++judged_};
        bool is_best = false, is_refused = false;
        try {
            const Tentative tentative;
            const TestBench::Prepared prepared = attempt.prepared.get();
            const TestBench::Code &code = prepared.code;
            bench.check(script, prepared);
            const double ratio = best_code_ ? contest(bench, code) : 0;
            progress.microseconds =
                best_code_ ? ratio * best_microseconds_
                           : median_of({bench.microseconds(code), bench.microseconds(code), bench.microseconds(code)});
            is_best = ratio < clear_gain;
            if (is_best && !scheduler_.accepts(script))
                throw CompileError(ErrorKind::Schedule, "It would not compile for every size.", where_);
            // What it gained over its parent may add to what the best has gained since.
            if (attempt.parent != design_ && progress.microseconds < clear_gain * attempt.parent_microseconds)
                urgent_.push_back(candidates_.merge(design_, attempt.parent, attempt.design));
            if (is_best)
                std::tie(best_code_, best_microseconds_, script_, design_) =
                    std::tuple(code, progress.microseconds, script, attempt.design);
        } catch (const Error &error) {
            progress = {.candidate = progress.candidate, .failure = error.what()};
            is_best = false;
            is_refused = dynamic_cast<const CompileError *>(&error) != nullptr;
        }
        if (is_best && !options_.results_file.empty())
            store_result(options_.results_file, key_, scheduler_.request().name, script_, best_microseconds_, where_);
        progress.seconds = seconds();
        progress.best_microseconds = best_microseconds_;
        longest_attempt_ = std::max(0.9 * longest_attempt_, progress.seconds - attempt.started);
        is_stopped_ = !(options_.progress ? options_.progress(progress) : print(progress, is_best, is_refused));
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
    const size_t width_ = std::clamp(heddle_get_num_threads(), 1, most_compilers);
    std::set<Script> tried_;
    llvm::SmallVector<Design, 4> urgent_;
    std::vector<Design> rivals_;
    double seconds_on_rivals_ = 0;
    int turn_ = 0, repeats_ = 0, judged_ = 0;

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
