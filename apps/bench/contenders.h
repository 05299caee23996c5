// Heddle and its peers, each reduced to "run once on this data". All of them work on the very same memory.
#pragma once

#include "bench/options.h"
#include "common/data.h"

namespace apps {

struct Contender {
    std::string name;
    /// Runs on one of the trial's data sets. On a GPU it only enqueues the work.
    std::function<void(size_t set)> run;
    bool writes_result = true; ///< False for a floor such as `copy`, whose output is not checked.
};

/// One workload on one kind of target.
struct Trial {
    const Workload &workload;
    bool cuda;
    const Options &options;
    std::vector<DataSet> sets;

    const Setting &setting() const { return cuda ? workload.cuda : workload.cpu; }
};

Contender heddle_contender(Trial &trial, const Variant &variant, bool fast_math);
/// Nothing if the peer is not here, cannot run this variant, or is timed by pytorch.py.
std::optional<Contender> peer_contender(const std::string &peer, Trial &trial, const Variant &variant);

/// Runs the contender on the first data set, and throws unless its output is the reference's.
void verify(const Contender &contender, Trial &trial, const Expected &expected);

} // namespace apps
