// What the reference evaluator says of one Func at some points, and how far a run has borne that out.
#pragma once

#include "evaluate/evaluator.h"

#include <heddle/check_schedule.h>

namespace heddle::driver {

class Expectation {
public:
    struct Difference {
        const lang::Function *function;
        reference::Point point;
        std::string text; ///< "f(1, 2) is 3, but its definition gives 4"
        size_t wrong, checked;
    };

    /// `points` are in order, with dimension 0 varying fastest.
    Expectation(reference::Evaluator &evaluator, const lang::Function &function, std::vector<reference::Point> points,
                const Tolerance &tolerance);

    const lang::Function &function() const { return *function_; }
    const std::vector<reference::Point> &points() const { return points_; }

    /// The run stored the value at `address`. A point is right if any of its stores is: the others may be an update's
    /// steps, or those of a tile that overshoots.
    void observe(const reference::Point &point, size_t element, const void *address);
    void observe(size_t element, const Runtime::Buffer<const void> &buffer);

    std::optional<Difference> first_difference() const;

private:
    struct Cell {
        reference::Scalar expected;
        std::optional<reference::Scalar> last;
        bool agrees = false;
    };

    void observe(Cell &cell, size_t element, const void *address) const;

    const lang::Function *function_;
    std::vector<reference::Point> points_;
    Tolerance tolerance_;
    std::vector<Cell> cells_;                     ///< For each point, each Tuple element.
    std::vector<long double> typical_magnitudes_; ///< By element.
};

std::vector<reference::Point> points_of(const Runtime::Buffer<const void> &buffer);

} // namespace heddle::driver
