// From a seed to a case whose schedule ought to be legal.
#pragma once

#include "fuzz/case.h"
#include "fuzz/random.h"

#include <set>

namespace heddle::fuzz {

/// Parts of the language that can be left out, to narrow a search.
inline constexpr std::array optional_features{"half",          "lanes",  "store_in",   "in",       "rfactor",
                                              "align_storage", "atomic", "reductions", "sizes",    "specialize",
                                              "compute_with",  "async",  "memoize",    "prefetch", "scan",
                                              "tensor_core",   "ring",   "patch"};

struct DrawOptions {
    bool gpu = false;
    std::set<std::string> features;
    bool autoschedules = false;

    bool has(const std::string &feature) const { return feature.empty() || features.contains(feature); }
};

Case draw_case(uint64_t seed, const DrawOptions &options);

// The parts of draw_case(), in order.
void draw_pipeline(Random &random, const DrawOptions &options, Case &c);
void draw_schedule(Random &random, const DrawOptions &options, Case &c);

} // namespace heddle::fuzz
