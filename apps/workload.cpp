#include "workload.h"

namespace apps {

using namespace Halide;

Program build_program(Internal::AbstractGenerator &generator) {
    Program program{{}, generator.build_pipeline().outputs()[0]};
    for (const auto &info : generator.arginfos()) {
        if (info.dir == Internal::ArgInfoDirection::Input)
            program.inputs.emplace_back(info.name, Argument::InputBuffer, info.types[0], info.dimensions,
                                        ArgumentEstimates());
    }
    return program;
}

Variant generated(const std::string &generator, const std::string &name, const GeneratorParamsMap &settings) {
    return {name, [=](const Target &target) {
                const auto made = Internal::GeneratorRegistry::create(generator, GeneratorContext(target));
                for (const auto &[setting, value] : settings) made->set_generatorparam_value(setting, value);
                return build_program(*made);
            }};
}

Variant finalist(const std::string &generator, const std::string &plan, bool heddle_only, GeneratorParamsMap settings) {
    std::string name = plan;
    for (const auto &[setting, value] : settings) name += "_" + value;
    settings["plan"] = plan;
    Variant variant = generated(generator, name, settings);
    variant.heddle_only = heddle_only;
    variant.is_finalist = true;
    return variant;
}

Program autoscheduled(const Workload &app, const Setting &setting, const Target &target,
                      const AutoschedulerParams &params, std::string *source) {
    const auto generator = Internal::GeneratorRegistry::create(app.name, GeneratorContext(target, params));
    Program program = build_program(*generator);
    for (size_t i = 0; i < program.inputs.size(); i++) {
        Parameter input = generator->input_parameter(program.inputs[i].name)[0];
        for (int d = 0; const int extent : setting.inputs[i].extents) {
            input.set_min_constraint_estimate(d, 0);
            input.set_extent_constraint_estimate(d++, extent);
        }
    }
    Region region;
    for (const int extent : setting.output.extents) region.emplace_back(0, extent);
    const AutoSchedulerResults results =
        Pipeline(program.output.set_estimates(region)).apply_autoscheduler(target, params);
    if (source) *source = results.schedule_source;
    return program;
}

Workload image_app(const std::string &name, decltype(Workload::sized) sized, int width, int height,
                   decltype(Workload::reference) reference, Tolerance tolerance) {
    Setting setting = sized(width, height);
    setting.variants = {generated(name, "usual")};
    setting.peers = {"halide"};
    return {name, setting, setting, std::move(sized), std::move(reference), tolerance};
}

} // namespace apps
