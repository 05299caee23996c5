// Checks what a scheduled pipeline computes against what its definitions mean. docs/debugging.md is the reference.
#pragma once

#include <heddle/pipeline.h>

#include <optional>

namespace heddle {

/// Two values agree if they differ by at most `absolute`, plus for floats `relative` times the expected magnitude. Near
/// zero, the Func's median magnitude is taken instead, since rounding errors do not shrink when terms cancel.
struct Tolerance {
    double absolute = 0;
    std::optional<double> relative; ///< By default 1e-2 for 16-bit floats, 1e-4 for float and 1e-10 for double.
};

/// The first Func, producers before consumers, that has a wrong value, and its first such point.
class HEDDLE_EXPORT ScheduleMismatch : public RuntimeError {
public:
    ScheduleMismatch(const std::string &message, SourceLocation where, std::string func, std::vector<int32_t> point)
        : RuntimeError(ErrorKind::Schedule, message, where), func_(std::move(func)), point_(std::move(point)) {}

    const std::string &func() const noexcept { return func_; }
    const std::vector<int32_t> &point() const noexcept { return point_; }

private:
    std::string func_;
    std::vector<int32_t> point_;
};

/// Realizes the pipeline on the inputs that are bound now, evaluates its definitions with no schedule, and throws a
/// ScheduleMismatch if the two differ. A Target with unknowns means get_jit_target_from_environment().
HEDDLE_EXPORT void check_schedule(const Pipeline &pipeline, const std::vector<int32_t> &sizes,
                                  const Target &target = Target(), const Tolerance &tolerance = {},
                                  SourceLocation where = SourceLocation::here());
/// The same, into the caller's buffers.
HEDDLE_EXPORT void check_schedule(const Pipeline &pipeline, const RealizationArg &outputs,
                                  const Target &target = Target(), const Tolerance &tolerance = {},
                                  SourceLocation where = SourceLocation::here());

} // namespace heddle
