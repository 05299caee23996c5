// What is known of an integer without any proof: constant bounds and a congruence. Every node carries both.
#pragma once

#include "ir/type.h"

#include <cstdint>
#include <limits>

namespace heddle::ir {

/// Inclusive bounds. The extreme values of int64 stand for "no bound".
struct Range {
    static constexpr int64_t no_min = std::numeric_limits<int64_t>::min();
    static constexpr int64_t no_max = std::numeric_limits<int64_t>::max();

    int64_t min = no_min;
    int64_t max = no_max;

    static Range of(Type type);
    bool has_min() const { return min != no_min; }
    bool has_max() const { return max != no_max; }
    bool bounded() const { return has_min() && has_max(); }
    bool within(Range other) const { return min >= other.min && max <= other.max; }
    /// Whether every value is one of `type`'s.
    bool fits(Type type) const { return bounded() && within(of(type)); }
};

Range operator+(Range a, Range b);
Range operator*(Range a, Range b);
Range hull(Range a, Range b);
Range intersect(Range a, Range b);

/// The value is modulus * k + remainder for some k. Modulus 0 means a constant; otherwise 0 <= remainder < modulus.
struct Congruence {
    int64_t modulus = 1;
    int64_t remainder = 0;

    bool is_multiple_of(int64_t n) const { return modulus % n == 0 && remainder % n == 0; }
};

Congruence operator+(Congruence a, Congruence b);
Congruence operator*(Congruence a, Congruence b);
Congruence hull(Congruence a, Congruence b);

/// Op::Div and Op::Mod on index values.
int64_t euclidean_div(int64_t a, int64_t b);
int64_t euclidean_mod(int64_t a, int64_t b);

} // namespace heddle::ir
