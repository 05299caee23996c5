// The benchmark's command line.
#pragma once

#include "workload.h"

#include <set>

namespace apps {

inline constexpr const char *first_compile = "compile:one_line";
inline constexpr const char *auto_prefix = "auto:", *tuned_prefix = "tuned:";

struct Options {
    std::string json, target, tune_seconds = "60";
    bool all_variants = false, no_peers = false, with_profile = false, prints_schedules = false;
    std::set<std::string> names; ///< Each is WORKLOAD or WORKLOAD/VARIANT.

    // Where the peers are, which tools/bench says.
    std::string halide_library, adams_library, halide_compile_time, peer_sources;
    // What the benchmark tells the copy of itself that times one workload.
    bool is_worker = false;
    std::string cub_library, openblas_library;

    bool wants(const std::string &name, const std::string &on) const;
    /// Those to time, each named as its results will be.
    std::vector<std::pair<std::string, Variant>> variants(const Workload &workload, bool cuda) const;
};

Options parse_options(const std::vector<std::string> &words);

} // namespace apps
