// A schedule from the model alone, from stored results, or by tuning; and the public functions that apply one.
#include "autoschedule/choose.h"

#include "autoschedule/results_file.h"
#include "autoschedule/scheduler.h"
#include "autoschedule/search.h"
#include "driver/pipeline_state.h"
#include "driver/signature.h"
#include "support/diagnostics.h"

namespace heddle::autoschedule {

namespace {

std::optional<Script> stored_script(const Scheduler &scheduler, const Target &target, const std::string &path,
                                    SourceLocation where) {
    if (path.empty()) return {};
    const ResultKey key{fingerprint(scheduler.request()), describe_device(target)};
    std::optional<Script> script = load_result(path, key, where);
    if (script && scheduler.accepts(*script)) return script;
    warn(warning_text(where,
                      fmt::format("\"{}\" has no schedule that fits {} on this device ({}), so the model's is used.",
                                  path, scheduler.request().name, key.device),
                      "Set tune_seconds to make one."));
    return {};
}

Chosen choose_without_timing(const Pipeline &pipeline, const Target &target, const Settings &settings,
                             SourceLocation where) {
    const Scheduler scheduler(pipeline, target, settings, where);
    if (std::optional<Script> script = stored_script(scheduler, target, settings.results_file, where))
        return scheduler.with_source(std::move(*script));
    Design design = Search(scheduler.space()).run();
    return scheduler.with_source(scheduler.legal_script(design));
}

} // namespace

Chosen choose(const Pipeline &pipeline, const Target &target, const AutoschedulerParams &params, SourceLocation where) {
    const Settings settings = parse_settings(params, where);
    const Target known = target.has_unknowns() ? get_jit_target_from_environment(where) : target;
    Chosen chosen = settings.tune_seconds > 0
                        ? tune(pipeline, known, {settings.tune_seconds, settings.results_file}, where)
                        : choose_without_timing(pipeline, known, settings, where);
    chosen.results.autoscheduler_params = params;
    return chosen;
}

AutoSchedulerResults commit(const Pipeline &pipeline, const Chosen &chosen, SourceLocation where) {
    apply(chosen.script, scripted_functions(driver::make_request(pipeline, where)), where);
    driver::PipelineState::of(pipeline, where).autoscheduled = std::make_shared<AutoSchedulerResults>(chosen.results);
    return chosen.results;
}

} // namespace heddle::autoschedule

namespace heddle {

AutoSchedulerResults Pipeline::apply_autoscheduler(const Target &target, const AutoschedulerParams &params,
                                                   Where where) const {
    return autoschedule::commit(*this, autoschedule::choose(*this, target, params, where), where);
}

AutoSchedulerResults tune_schedule(const Pipeline &pipeline, const Target &target, const TuningOptions &options,
                                   SourceLocation where) {
    return autoschedule::commit(pipeline, autoschedule::tune(pipeline, target, options, where), where);
}

} // namespace heddle
