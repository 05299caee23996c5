#include "fuzz/campaign.h"

#include "fuzz/check.h"
#include "fuzz/print.h"
#include "fuzz/shrink.h"

#include <fmt/format.h>
#include <ostream>

namespace heddle::fuzz {
namespace {

Outcome run_case(const Campaign &campaign, const Case &c) {
    const auto work = [&] { return check(c, campaign.target); };
    return campaign.in_process ? work() : isolated(work, campaign.timeout_seconds);
}

void report_small_program(const Campaign &campaign, Case c, Outcome outcome, std::ostream &log) {
    const std::string signature = outcome.signature();
    // Each step of shrinking a hang would take the whole time limit.
    if (outcome.verdict != Verdict::Hung) {
        c = shrink(std::move(c), [&](const Case &smaller) {
            Outcome next = run_case(campaign, smaller);
            if (next.signature() != signature) return false;
            outcome = std::move(next);
            return true;
        });
    }
    log << "Shrunk: " << outcome.message << "\n\n" << to_program(c, campaign.target, outcome.check) << '\n';
}

void report_summary(const Campaign &campaign, const Summary &summary, std::ostream &log) {
    log << fmt::format("{} cases from seed {} on {}\n", campaign.count, campaign.first_seed, campaign.target);
    for (size_t i = 0; i < verdict_names.size(); i++) {
        log << fmt::format("{:7} {}\n", summary.verdicts[i], verdict_names[i]);
    }
    log << fmt::format("Runs compared: {} of the fast variant, {} of a general one\n", summary.fast_runs,
                       summary.general_runs);
    for (const auto &[signature, seeds] : summary.failures) {
        const auto shown = seeds.begin() + static_cast<std::ptrdiff_t>(std::min<size_t>(seeds.size(), 8));
        log << fmt::format("{:7} x {}\n          seeds {}\n", seeds.size(), signature,
                           fmt::join(seeds.begin(), shown, " "));
    }
}

} // namespace

Case case_of(const Campaign &campaign, uint64_t seed) {
    return draw_case(seed,
                     {campaign.target.find("cuda") != std::string::npos, campaign.features, campaign.autoschedules});
}

Summary run_campaign(const Campaign &campaign, std::ostream &log) {
    Summary summary;
    for (uint64_t seed = campaign.first_seed; seed < campaign.first_seed + campaign.count; seed++) {
        const Case c = case_of(campaign, seed);
        const Outcome outcome = run_case(campaign, c);
        const auto verdict = static_cast<size_t>(outcome.verdict);
        summary.verdicts[verdict]++;
        summary.fast_runs += outcome.fast_runs;
        summary.general_runs += outcome.general_runs;
        if (campaign.verbose || outcome.failed()) {
            log << fmt::format("Seed {} {}. {}\n", seed, verdict_names[verdict], outcome.message) << std::flush;
        }
        if (!outcome.failed()) continue;
        std::vector<uint64_t> &seeds = summary.failures[outcome.signature()];
        seeds.push_back(seed);
        if (seeds.size() == 1 && std::ssize(summary.failures) <= campaign.most_shrunk) {
            report_small_program(campaign, c, outcome, log);
        }
    }
    report_summary(campaign, summary, log);
    return summary;
}

} // namespace heddle::fuzz
