#include "bench/options.h"

#include "bench/growth.h"
#include "bench/large_programs.h"
#include "kernels/kernels.h"

#include <map>

namespace apps {

namespace {

constexpr const char *usage =
    "usage: tools/bench [--json FILE] [--chart FILE] [--target cpu|cuda] [--variants] "
    "[--no-peers] [--adams2019] [--profile] [--tune-seconds S] [--schedules] [NAME[/VARIANT]...]";

void check_name(const std::string &name) {
    std::set<std::string> known = {first_compile};
    for (const std::string &program : large_programs()) known.insert(program);
    for (const Workload &app : portable_workloads()) known.insert({"compile:" + app.name, growth_prefix + app.name});
    for (const Workload &app : automatic_workloads()) known.insert({auto_prefix + app.name, tuned_prefix + app.name});
    std::string kind = "workload";
    for (const Workload &workload : all_workloads()) {
        known.insert(workload.name);
        if (!name.starts_with(workload.name + "/")) continue;
        kind = "variant";
        known.clear();
        for (const Setting *setting : {&workload.cpu, &workload.cuda})
            for (const Variant &variant : setting->variants) known.insert(workload.name + "/" + variant.name);
        break;
    }
    if (known.contains(name)) return;
    std::string choices;
    for (const std::string &choice : known) choices += " " + choice;
    throw std::invalid_argument("no " + kind + " is named " + name + "; there are:" + choices);
}

} // namespace

bool Options::wants(const std::string &name, const std::string &on) const {
    return (names.empty() || names.contains(name)) && (target.empty() || target == on);
}

std::vector<std::pair<std::string, Variant>> Options::variants(const Workload &workload, bool cuda) const {
    const char *on = cuda ? "cuda" : "cpu";
    std::vector<std::pair<std::string, Variant>> chosen;
    const std::vector<Variant> &listed = (cuda ? workload.cuda : workload.cpu).variants;
    for (const Variant &variant : listed) {
        std::string name = workload.name + "/" + variant.name;
        if (all_variants ? wants(name, on) || wants(workload.name, on) : !names.empty() && wants(name, on))
            chosen.emplace_back(name, variant);
        else if (&variant == listed.data() && wants(workload.name, on))
            chosen.emplace_back(workload.name, variant);
        else if (variant.is_finalist && wants(workload.name, on))
            chosen.emplace_back(name, variant);
    }
    return chosen;
}

Options parse_options(const std::vector<std::string> &words) {
    Options options;
    const std::map<std::string, bool *> flags = {{"--variants", &options.all_variants},
                                                 {"--no-peers", &options.no_peers},
                                                 {"--profile", &options.with_profile},
                                                 {"--schedules", &options.prints_schedules},
                                                 {"--worker", &options.is_worker}};
    const std::map<std::string, std::string *> valued = {{"--json", &options.json},
                                                         {"--target", &options.target},
                                                         {"--tune-seconds", &options.tune_seconds},
                                                         {"--halide", &options.halide_library},
                                                         {"--adams", &options.adams_library},
                                                         {"--halide-compile-time", &options.halide_compile_time},
                                                         {"--peer-sources", &options.peer_sources},
                                                         {"--openblas", &options.openblas_library},
                                                         {"--cub", &options.cub_library}};
    for (size_t i = 0; i < words.size(); i++) {
        const std::string &word = words[i];
        if (flags.contains(word)) {
            *flags.at(word) = true;
        } else if (valued.contains(word) && i + 1 < words.size()) {
            *valued.at(word) = words[++i];
        } else if (word.starts_with('-')) {
            throw std::invalid_argument(usage);
        } else {
            check_name(word);
            options.names.insert(word);
        }
    }
    if (!options.target.empty() && options.target != "cpu" && options.target != "cuda")
        throw std::invalid_argument(usage);
    return options;
}

} // namespace apps
