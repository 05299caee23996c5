// What became of one case.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

namespace heddle::fuzz {

enum class Verdict : uint8_t {
    Passed,
    Undefined,      ///< int32 arithmetic overflowed in every run, so there was no right answer.
    RefusedRightly, ///< Past a device limit, or every run broke the demand of a named tail strategy.
    Refused,        ///< Although it ought to work.
    Mismatched,     ///< A wrong value, a store outside an output, or a fault that the device reported.
    InternalError,
    Crashed,
    Hung,
};

inline constexpr std::array verdict_names{"passed",     "undefined",      "refused rightly", "refused",
                                          "mismatched", "internal error", "crashed",         "hung"};

struct Outcome {
    Verdict verdict = Verdict::Passed;
    int fast_runs = 0, general_runs = 0; ///< Those that were compared with the evaluator, by the variant that ran.
    std::string message;
    std::string check; ///< For a wrong value: a C++ condition that holds once the fault is mended.

    bool failed() const { return verdict >= Verdict::Refused; }
    /// The same for two failures that seem to have one cause.
    std::string signature() const;
};

/// Runs `work` in a child process, so that a crash or a hang is just another outcome. The calling process must have
/// started no threads and touched no GPU.
Outcome isolated(const std::function<Outcome()> &work, unsigned timeout_seconds);

} // namespace heddle::fuzz
