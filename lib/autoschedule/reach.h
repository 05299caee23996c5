// Where a coordinate can point, in numbers. The search asks this many thousands of times, so it is a linear estimate
// and not the compiler's bounds inference: a wrong answer costs only speed.
//
//   clamp(2 * x + r - 1, 0, width - 1)   ->   slopes {x: 2, r: 1}, offset -1, limits [0, 1535]
#pragma once

#include "plan/program.h"

#include <heddle/runtime.h>

#include <cmath>

namespace heddle::autoschedule {

/// A stage's axes are its Func's dimensions and, from this number on, its RVars.
inline constexpr int first_rvar = HEDDLE_MAX_DIMENSIONS;
using Axes = uint64_t;

inline Axes bit(int axis) {
    return axis < 0 ? 0 : Axes{1} << axis;
}

/// Stands for no bound.
inline constexpr double far = 1 << 30;

struct Span {
    double min = 0, max = 0;
    bool is_steady = true; ///< The compiler can bound its extent by a constant.
    bool is_fixed = true;  ///< Both ends are constants.
    /// It is whole periods, or part of one, so a quotient of it need not allow for any other start.
    bool is_in_phase = false;

    double extent() const { return std::max(1.0, std::floor(max - min + 1.001)); }
};

Span hull(const Span &a, const Span &b);

using Region = llvm::SmallVector<Span, 4>;

double points_in(const Region &region);
/// An empty `region` becomes `more`.
void include(Region &region, const Region &more);

/// The points that a stage visits.
struct Box {
    Region dimensions, rvars;

    Span &operator[](int axis) { return axis < first_rvar ? dimensions[axis] : rvars[axis - first_rvar]; }
    const Span &operator[](int axis) const { return axis < first_rvar ? dimensions[axis] : rvars[axis - first_rvar]; }
};

struct Reach {
    struct Slope {
        int axis;
        double step;

        bool operator==(const Slope &) const = default;
    };

    llvm::SmallVector<Slope, 2> slopes; ///< In order of axis.
    double low = 0, high = 0;           ///< What is added to their sum.
    double floor = -far, ceiling = far;
    Axes scrambled = 0; ///< Those that move it in some other way.
    Axes inexact = 0;   ///< Those that move it through floats, where the compiler cannot tell by how much.
    bool has_parameter = false, has_parameter_limit = false;
    const ir::Symbol *unknown = nullptr; ///< A parameter that it needs, and that has no estimate.

    bool is_constant() const { return slopes.empty() && low == high; }
    bool is_clamped() const { return floor > -far || ceiling < far; }
    double step_along(int axis) const;
    Span over(const Box &box) const;
    /// Also covers `other`, which has the same slopes.
    void widen(const Reach &other);
};

using Reaches = llvm::SmallVector<Reach, 3>;

Region over(const Reaches &coordinates, const Box &box);

class ReachAnalysis {
public:
    explicit ReachAnalysis(const plan::Program &program);

    /// Before any expression that uses the symbol is analysed.
    void set_estimate(const ir::Symbol *parameter, double value) { estimates_[parameter] = value; }

    Reach operator()(ir::Expr e);
    Reaches operator()(llvm::ArrayRef<ir::Expr> coordinates);
    Axes axes_of(ir::Expr e) const;
    const ir::Symbol *symbol_of(int axis) const;

private:
    Reach analyse(ir::Expr e) const;
    Reach of_symbol(const ir::Symbol *symbol) const;
    Reach anywhere(ir::Expr e) const;
    Reach product(ir::Expr e) const;
    Reach quotient(ir::Expr e) const;
    Reach choice(ir::Expr e) const;
    const Reach &operand(ir::Expr e, size_t position) const { return reaches_.find(e[position])->second; }

    const plan::Program &program_;
    llvm::DenseMap<const ir::Symbol *, int> axes_;
    llvm::DenseMap<const ir::Symbol *, double> estimates_;
    llvm::DenseMap<ir::Expr, Reach> reaches_;
};

} // namespace heddle::autoschedule
