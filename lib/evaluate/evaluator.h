// The reference evaluator: what a Func means, with no schedule, no bounds inference and no code from the compiler.
//
// A point is computed when it is first asked for, and remembered. An update is run, over its whole domain, for just
// the pure coordinates that are asked for: with f(x, r) = f(x, r - 1) + 1, asking for f(3, 0) runs all r for x = 3.
// Each point of the domain reads everything before it stores anything. Nothing here recurses, so expressions and
// chains of Funcs may have any depth.
#pragma once

#include "evaluate/scalar.h"
#include "lang/function.h"

#include <heddle/runtime_buffer.h>

#include <optional>

namespace heddle::reference {

using Point = std::vector<int32_t>;

/// Inclusive corners.
struct Region {
    Point min, max;
};

/// Parameters have the values that they are set to. They, the Funcs and the inputs' memory must outlive the evaluator,
/// and stay as they are once it has read them.
class Evaluator {
public:
    /// `outputs` are those of the pipeline, which its random values depend on.
    explicit Evaluator(const std::vector<const lang::Function *> &outputs);
    ~Evaluator();
    Evaluator(const Evaluator &) = delete;
    Evaluator &operator=(const Evaluator &) = delete;

    /// For a definition that mentions the shape of an output, or keeps its contents by undef.
    void bind(const lang::Parameter &output, const Runtime::Buffer<const void> &buffer);

    /// One value for each tuple element. Throws a RuntimeError for an unbound input or a read outside one.
    std::vector<Scalar> value_at(const lang::Function &function, const Point &point);

    /// The points of `function` that have been read so far, or stored on the way; dimension 0 varies fastest.
    std::vector<Point> points_evaluated(const lang::Function &function) const;

    /// The smallest box around what has been read of `input`; nothing if none of it has.
    std::optional<Region> region_read(const lang::Parameter &input) const;

    /// Whether int32 arithmetic has overflowed where the language leaves the outcome undefined: the wrapped value went
    /// on to a coordinate, a comparison, or another operation that tells it from the exact one, such as a division.
    bool overflowed() const;

private:
    class Machine;
    std::unique_ptr<Machine> machine_;
};

} // namespace heddle::reference
