// What the whole programs share. They are written as a Halide user would write them, and checked against plain C++.
#pragma once

#include "Halide.h"
#include "support/catch.h"
#include "support/targets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace programs {

using namespace Halide;
using namespace Halide::ConciseCasts;

inline const Var x{"x"}, y{"y"}, c{"c"}, xo{"xo"}, yo{"yo"}, xi{"xi"}, yi{"yi"};

/// Runs the test case once for each target.
inline Target each_target() {
    return GENERATE(from_range(heddle::test::all_targets()));
}

/// Fills `buffer` with values in [0, limit) that are the same in every run.
template <typename T>
Buffer<T> with_noise(Buffer<T> buffer, double limit) {
    std::minstd_rand engine(buffer.number_of_elements());
    std::uniform_real_distribution<double> distribution(0, limit);
    buffer.for_each_value([&](T &value) { value = static_cast<T>(distribution(engine)); });
    return buffer;
}

/// The number of elements that are further than `tolerance` from their counterparts.
template <typename T>
int mismatches(const Buffer<T> &actual, const Buffer<T> &expected, double tolerance = 0) {
    int count = 0;
    expected.for_each_element([&](const int *position) {
        const bool is_near = std::abs(static_cast<double>(actual(position)) - expected(position)) <= tolerance;
        if (!is_near) count++;
    });
    return count;
}

} // namespace programs
