// The autoscheduler and the tuner. Other threads run while a schedule is being chosen.
#include "autoschedule/choose.h"
#include "conversions.h"
#include "exclusion.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>

namespace heddle::python {

namespace {

using Progress = std::function<std::optional<bool>(TuningProgress)>;

template <typename Choose>
AutoSchedulerResults schedule(const Pipeline &pipeline, const Choose &choose) {
    const SourceLocation where = here();
    const autoschedule::Chosen chosen = [&] {
        const Reading reading;
        const nb::gil_scoped_release released;
        return choose(where);
    }();
    const Editing editing;
    return autoschedule::commit(pipeline, chosen, where);
}

AutoSchedulerResults tune(const Like<Pipeline> &source, OptionalTarget given, double seconds,
                          const std::optional<std::filesystem::path> &results_file,
                          const std::optional<Progress> &progress) {
    const Pipeline pipeline = source;
    const Target target = given ? given->get() : Target();
    TuningOptions options{seconds, results_file.value_or("").string()};
    if (progress) options.progress = [&](const TuningProgress &now) { return (*progress)(now).value_or(true); };
    return schedule(pipeline,
                    [&](SourceLocation where) { return autoschedule::tune(pipeline, target, options, where); });
}

} // namespace

void bind_autoscheduler(nb::module_ &module) {
    using Extra = std::map<std::string, std::string>;
    nb::class_<AutoschedulerParams>(module, "AutoschedulerParams", "An autoscheduler's name and settings.")
        .def(nb::init<std::string, Extra>(), "name"_a = "", "extra"_a = Extra())
        .def_rw("name", &AutoschedulerParams::name)
        .def_rw("extra", &AutoschedulerParams::extra)
        .def("__repr__",
             [](const AutoschedulerParams &self) { return "<heddle.AutoschedulerParams " + self.to_string() + ">"; });
    nb::class_<AutoSchedulerResults>(module, "AutoSchedulerResults", "The directives that were added, as source.")
        .def_ro("target", &AutoSchedulerResults::target)
        .def_ro("autoscheduler_params", &AutoSchedulerResults::autoscheduler_params)
        .def_ro("schedule_source", &AutoSchedulerResults::schedule_source)
        .def_ro("python_schedule_source", &AutoSchedulerResults::python_schedule_source);
    nb::class_<TuningProgress>(module, "TuningProgress", "What the tuner reports after each candidate.")
        .def_ro("candidate", &TuningProgress::candidate)
        .def_ro("seconds", &TuningProgress::seconds)
        .def_ro("microseconds", &TuningProgress::microseconds)
        .def_ro("best_microseconds", &TuningProgress::best_microseconds)
        .def_ro("failure", &TuningProgress::failure);

    add_method(
        module.attr("Pipeline"), "apply_autoscheduler",
        [](const Pipeline &self, const Like<Target> &given, const std::optional<AutoschedulerParams> &params) {
            const Target target = given;
            return schedule(self, [&](SourceLocation where) {
                return autoschedule::choose(self, target, params.value_or(AutoschedulerParams("Heddle")), where);
            });
        },
        "target"_a, "autoscheduler_params"_a = nb::none(),
        "Schedules all that the program has not, for the sizes that are estimated.");
    module.def("tune_schedule", tune, "pipeline"_a, "target"_a = nb::none(), nb::kw_only(), "seconds"_a = 60.0,
               "results_file"_a = nb::none(), "progress"_a = nb::none(),
               "Applies the fastest schedule found by timing candidates. `progress` may return False to stop.");
    module.def(
        "load_plugin", [](const std::string &library) { load_plugin(library, here()); }, "lib_name"_a,
        "Loads a shared library. The names of Halide's autoschedulers need none, and load nothing.");
}

} // namespace heddle::python
