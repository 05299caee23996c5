// The benchmark's results, and the forms that they are written in.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace apps {

/// Microseconds per call.
struct Result {
    std::string name, target;
    double heddle_us = 0;         ///< With fast_math, which is Halide's default.
    double heddle_default_us = 0; ///< With Heddle's default arithmetic.
    std::string peer;
    double peer_us = 0; ///< 0 if the peer was not timed.
};

/// As one line, which is how a worker hands it over.
std::ostream &operator<<(std::ostream &stream, const Result &result);
std::istream &operator>>(std::istream &stream, Result &result);

/// One line for each name and target, with all its peers.
void print_table(const std::vector<Result> &results);
/// A peer that was not timed has a null time.
void write_json(const std::string &path, const std::vector<Result> &results);

} // namespace apps
