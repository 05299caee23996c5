// Timing a piece of code. Times are in seconds. GPU work must be waited for, with device_sync, inside the operation.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>

namespace heddle::Tools {

inline std::chrono::steady_clock::time_point benchmark_now() {
    return std::chrono::steady_clock::now();
}

inline double benchmark_duration_seconds(std::chrono::steady_clock::time_point start,
                                         std::chrono::steady_clock::time_point end) {
    return std::chrono::duration<double>(end - start).count();
}

/// The time of one iteration in the fastest of `samples` runs of `iterations` each.
inline double benchmark(uint64_t samples, uint64_t iterations, const std::function<void()> &operation) {
    double fastest = std::numeric_limits<double>::infinity();
    for (; samples > 0; --samples) {
        const auto start = benchmark_now();
        for (uint64_t left = iterations; left > 0; --left) operation();
        fastest = std::min(fastest, benchmark_duration_seconds(start, benchmark_now()));
    }
    return fastest / static_cast<double>(iterations);
}

struct BenchmarkConfig {
    double min_time = 0.1; ///< Measure for at least this long.
    double max_time = 0.4; ///< Give up on `accuracy` after this long. There are always three samples.
    uint64_t max_iters_per_sample = 1000000;
    double accuracy = 0.03; ///< How much slower than the fastest sample the third fastest may be.
};

struct BenchmarkResult {
    double wall_time = 0; ///< Of one iteration in the fastest sample.
    uint64_t samples = 0;
    uint64_t iterations = 0; ///< In all of the samples.
    double accuracy = 0;     ///< What was reached.

    operator double() const { return wall_time; }
};

/// Chooses the numbers of samples and iterations by itself.
inline BenchmarkResult benchmark(const std::function<void()> &operation, const BenchmarkConfig &config = {}) {
    // Lengthen a sample until the clock's grain cannot matter. This also warms up.
    const double sample_time = config.min_time / 10;
    uint64_t iterations = 1;
    for (benchmark(1, 1, operation); iterations < config.max_iters_per_sample;) {
        if (benchmark(1, iterations, operation) * static_cast<double>(iterations) >= sample_time) break;
        iterations = std::min(iterations * 2, config.max_iters_per_sample);
    }

    BenchmarkResult result;
    double fastest[4]; // In order; the last place takes each new sample.
    std::fill_n(fastest, 4, std::numeric_limits<double>::infinity());
    const auto start = benchmark_now();
    for (bool enough = false; !enough;) {
        fastest[3] = benchmark(1, iterations, operation);
        for (int i = 3; i > 0 && fastest[i] < fastest[i - 1]; --i) std::swap(fastest[i], fastest[i - 1]);
        result = {fastest[0], result.samples + 1, result.iterations + iterations, fastest[2] / fastest[0] - 1};
        const double spent = benchmark_duration_seconds(start, benchmark_now());
        enough = result.samples >= 3 && spent >= config.min_time &&
                 (result.accuracy <= config.accuracy || spent >= config.max_time);
    }
    return result;
}

} // namespace heddle::Tools
