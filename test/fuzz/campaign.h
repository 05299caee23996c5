// Runs a range of seeds and reports on them.
#pragma once

#include "fuzz/draw.h"
#include "fuzz/outcome.h"

#include <iosfwd>
#include <map>

namespace heddle::fuzz {

struct Campaign {
    uint64_t first_seed = 0;
    int count = 100;
    std::string target = "host";
    std::set<std::string> features{optional_features.begin(), optional_features.end()};
    bool autoschedules = false;
    bool verbose = false;
    bool in_process = false; ///< For a debugger: a crash ends the campaign.
    int most_shrunk = 3;     ///< How many kinds of failure get a small program. Shrinking one takes many compilations.
    unsigned timeout_seconds = 60;
};

struct Summary {
    std::array<int, verdict_names.size()> verdicts{};
    int fast_runs = 0, general_runs = 0;
    std::map<std::string, std::vector<uint64_t>> failures; ///< Seeds, by signature.

    int count(Verdict verdict) const { return verdicts[static_cast<size_t>(verdict)]; }
};

/// Writes each failure to `log` as it is found, and then the summary.
Summary run_campaign(const Campaign &campaign, std::ostream &log);

/// The case that the campaign draws from `seed`.
Case case_of(const Campaign &campaign, uint64_t seed);

} // namespace heddle::fuzz
