// Symbolic bounds of an expression while some of its symbols range over intervals.
//
// Bounds inference asks at several loop levels, and inner answers must lie within outer ones. So narrower symbols never
// give a wider result: a rule may look at the node's constant range, but any choice that depends on the intervals is a
// select. Only a symbol whose bounds are one expression gets a better answer, so it must stay so in inner questions.
#pragma once

#include "arith/linear.h"

#include <llvm/ADT/DenseMap.h>

#include <functional>

namespace heddle::ir {

/// Inclusive. Bounds of any integer are indices, and bounds of a float have its type. Null means no bound.
struct Interval {
    Expr min, max;

    bool bounded() const { return min && max; }
    bool operator==(const Interval &) const = default;
};

using SymbolIntervals = llvm::DenseMap<const Symbol *, Interval>;

class IntervalAnalysis {
public:
    /// Symbols that are not listed stay as they are. Without `values_of_call`, nothing is believed about what is
    /// read from memory beyond its type, nor about floats computed from it, whose rounding may differ.
    explicit IntervalAnalysis(SymbolIntervals symbols, std::function<Interval(Expr call)> values_of_call = {})
        : symbols_(std::move(symbols)), values_of_call_(std::move(values_of_call)) {}

    Interval operator()(Expr e);

private:
    struct Result {
        Expr point; ///< Of the node's own type, if it has one value.
        Interval interval;
    };

    bool varies(Expr e) const;
    Expr point_of(Expr e) const;
    Interval interval_of(Expr e) const;
    Result analyse(Expr e);
    Interval sum_rule(const Linear &e, Arena &arena, int depth);
    Interval integer_rule(Expr e);
    Interval float_rule(Expr e);
    Interval choice_rule(Expr e);

    SymbolIntervals symbols_;
    std::function<Interval(Expr)> values_of_call_;
    llvm::DenseMap<Expr, Result> results_;
};

/// What the type alone says. The 32- and 64-bit signed types, which must not overflow, say nothing.
Interval interval_of_type(Type type, Arena &arena);

} // namespace heddle::ir
