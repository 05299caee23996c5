#include "autoschedule/settings.h"

#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace heddle::autoschedule {

namespace {

const std::vector<std::string> names{"Heddle", "Adams2019", "Anderson2021", "Li2018", "Mullapudi2016"};

/// These steer the searches of Halide's own autoschedulers, and say nothing of the pipeline or the machine.
constexpr std::array search_settings{"active_block_limit",
                                     "active_warp_limit",
                                     "balance",
                                     "beam_size",
                                     "disable_memoized_blocks",
                                     "disable_memoized_features",
                                     "disable_subtiling",
                                     "experimental_gpu_schedule",
                                     "freeze_inline_compute_root",
                                     "memory_limit",
                                     "num_passes",
                                     "partial_schedule_path",
                                     "random_dropout",
                                     "random_dropout_seed",
                                     "randomize_tilings",
                                     "search_space_options",
                                     "shared_memory_limit_kb",
                                     "shared_memory_sm_limit_kb",
                                     "stack_factor",
                                     "weights_path"};

} // namespace

Settings parse_settings(const AutoschedulerParams &params, SourceLocation where) {
    if (!llvm::is_contained(names, params.name))
        refuse(ErrorKind::Argument, where, fmt::format("There is no autoscheduler \"{}\".", params.name),
               fmt::format("Name one of {}. All of them select Heddle's.", join(names)));
    Settings settings;
    for (const auto &[name, text] : params.extra) {
        auto number = [&, &name = name, &text = text](double least, double most, bool is_whole) {
            double value = 0;
            if (llvm::StringRef(text).getAsDouble(value) || !(value >= least && value <= most) ||
                (is_whole && value != double(int64_t(value))))
                refuse(ErrorKind::Argument, where, fmt::format("The autoscheduler's {} is \"{}\".", name, text),
                       fmt::format("Give a {}number from {:.0f} to {:.0f}.", is_whole ? "whole " : "", least, most));
            return value;
        };
        if (name == "parallelism") {
            settings.parallelism = int(number(1, 4096, true));
        } else if (name == "last_level_cache_size") {
            settings.last_level_cache_size = int64_t(number(1024, 1e12, true));
        } else if (name == "tune_seconds") {
            settings.tune_seconds = number(0, 1e6, false);
        } else if (name == "results_file") {
            settings.results_file = text;
        } else if (llvm::is_contained(search_settings, name)) {
            warn(warning_text(where, fmt::format("The setting {} belongs to Halide's search, and has no effect.", name),
                              "Leave it out."));
        } else {
            refuse(ErrorKind::Argument, where, fmt::format("The autoscheduler has no setting \"{}\".", name),
                   "It has: parallelism, last_level_cache_size, tune_seconds, results_file.");
        }
    }
    return settings;
}

} // namespace heddle::autoschedule

std::string heddle::AutoschedulerParams::to_string() const {
    std::string text = name.empty() ? "" : "autoscheduler=" + name;
    for (const auto &[setting, value] : extra) text += fmt::format(" autoscheduler.{}={}", setting, value);
    return text;
}
