#include "driver/signature.h"

#include "driver/pipeline_state.h"
#include "lang/handles.h"
#include "lang/revision.h"
#include "support/diagnostics.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>

namespace heddle::driver {

namespace {

const char *kind_of(const lang::Parameter &parameter) {
    return parameter.is_embedded ? "Buffer" : parameter.is_buffer ? "ImageParam" : "Param";
}

std::shared_ptr<lang::Parameter> make_unused(const Argument &argument, SourceLocation where) {
    auto parameter = std::make_shared<lang::Parameter>();
    parameter->name = argument.name;
    parameter->type = lang::to_ir(argument.type);
    parameter->is_buffer = argument.is_buffer();
    parameter->dimensions.resize(argument.dimensions);
    for (lang::DimensionConstraint &dimension : parameter->dimensions) dimension.any_stride = true;
    parameter->where = where;
    return parameter;
}

/// Takes the parameter that `argument` names out of `unlisted`.
std::shared_ptr<lang::Parameter> take_listed(Parameters &unlisted, const Argument &argument, SourceLocation where) {
    auto has_name = [&](const auto &parameter) { return parameter->name == argument.name; };
    const auto found = llvm::find_if(unlisted, has_name);
    if (found == unlisted.end()) return make_unused(argument, where);
    std::shared_ptr<lang::Parameter> parameter = *found;
    unlisted.erase(found);
    if (llvm::any_of(unlisted, has_name)) {
        refuse(ErrorKind::Argument, where,
               fmt::format("The pipeline uses two different inputs named \"{}\", which a list of arguments cannot "
                           "tell apart.",
                           argument.name),
               "Give each its own name.");
    }
    const std::string used = describe_argument(parameter->is_buffer, lang::to_public(parameter->type),
                                               static_cast<int>(parameter->dimensions.size()));
    const std::string given = describe_argument(argument.is_buffer(), argument.type, argument.dimensions);
    if (used != given) {
        refuse(ErrorKind::Argument, where,
               fmt::format("The argument \"{}\" is listed as {}, but the pipeline uses it as {}.", argument.name, given,
                           used),
               fmt::format("List the {} itself.", kind_of(*parameter)));
    }
    return parameter;
}

} // namespace

std::string describe_argument(bool is_buffer, halide_type_t type, int dimensions) {
    const std::string of = type.bits == 0 ? "" : " of " + Runtime::detail::type_name(type);
    if (!is_buffer) return "a scalar" + of;
    return (dimensions < 0 ? "a buffer" : fmt::format("a {}-dimensional buffer", dimensions)) + of;
}

plan::Request make_request(const Pipeline &pipeline, SourceLocation where) {
    const PipelineState &state = PipelineState::of(pipeline, where);
    const std::vector<Func> outputs = pipeline.outputs();
    plan::Request request;
    request.requirements = state.requirements;
    request.tracing.pipeline = state.traces_pipeline;
    request.name = outputs[0].name();
    std::vector<const lang::Function *> functions;
    llvm::DenseSet<const lang::Parameter *> output_buffers;
    for (const Func &output : outputs) {
        const std::shared_ptr<lang::Function> &function = lang::Handles::function(output);
        if (!output.defined()) {
            refuse(ErrorKind::Definition, where, fmt::format("Func \"{}\" has no definition.", output.name()),
                   "Define it before it is compiled or realized.");
        }
        if (llvm::is_contained(functions, function.get())) {
            refuse(ErrorKind::Definition, where,
                   fmt::format("Func \"{}\" is an output of the Pipeline twice.", output.name()), "List it once.");
        }
        request.outputs.push_back(function);
        functions.push_back(function.get());
        for (const auto &buffer : function->output_buffers) output_buffers.insert(buffer.get());
    }
    const lang::Function requirements = state.requirements_as_function();
    functions.push_back(&requirements);
    std::multimap<std::pair<bool, std::string>, std::shared_ptr<lang::Parameter>> inputs;
    for (const auto &parameter : lang::pipeline_parameters(functions)) {
        if (output_buffers.contains(parameter.get())) continue;
        if (parameter->is_output) {
            refuse(ErrorKind::Argument, where,
                   fmt::format("The pipeline uses the shape of the output buffer \"{}\", whose Func is not among its "
                               "outputs.",
                               parameter->name),
                   "Make that Func an output of the Pipeline, or use a Param for the size.");
        }
        inputs.emplace(std::pair(!parameter->is_buffer, parameter->name), parameter);
    }
    llvm::append_range(request.inputs, llvm::make_second_range(inputs));
    return request;
}

void order_inputs(plan::Request &request, const std::vector<Argument> &listed, SourceLocation where) {
    Parameters unlisted = std::exchange(request.inputs, {});
    llvm::StringSet<> names;
    for (const Argument &argument : listed) {
        if (argument.is_output()) {
            refuse(ErrorKind::Argument, where, fmt::format("The argument \"{}\" is an output.", argument.name),
                   "List only the inputs: the outputs always follow them.");
        }
        if (!names.insert(argument.name).second) {
            refuse(ErrorKind::Argument, where, fmt::format("Two arguments are named \"{}\".", argument.name),
                   "List each input once, and give each its own name.");
        }
        request.inputs.push_back(take_listed(unlisted, argument, where));
    }
    for (const auto &parameter : unlisted) {
        if (!parameter->is_embedded) {
            refuse(ErrorKind::Argument, where,
                   fmt::format("Func \"{}\" uses the {} \"{}\", which is not in the list of arguments.",
                               request.outputs[0]->name, kind_of(*parameter), parameter->name),
                   "Add it to the list, or pass infer_arguments().");
        }
        request.inputs.push_back(parameter);
    }
}

Target take_tracing(plan::Request &request, Target target) {
    auto take = [&](Target::Feature feature, bool &traced) {
        traced |= target.has_feature(feature);
        target.set_feature(feature, false);
    };
    take(Target::TraceLoads, request.tracing.loads);
    take(Target::TraceStores, request.tracing.stores);
    take(Target::TraceRealizations, request.tracing.realizations);
    take(Target::TracePipeline, request.tracing.pipeline);
    take(Target::Profile, request.tracing.profile);
    return target;
}

void set_machine(plan::Request &request, const Machine &machine) {
    request.strict_float = machine.strict_float;
    request.cuda_capability = machine.device == Device::None ? 0 : machine.options.cuda_capability;
}

std::vector<const void *> bound_values(const Parameters &inputs, SourceLocation where) {
    std::vector<const void *> values;
    for (const auto &input : inputs) {
        if (!input->is_buffer) {
            values.push_back(&input->scalar);
            continue;
        }
        const Buffer<> buffer = lang::Handles::bound_buffer(*input);
        if (!buffer.defined()) {
            throw RuntimeError(
                ErrorKind::Argument,
                fmt::format("The ImageParam \"{}\" has no buffer.\nCall set() on it before realize().", input->name),
                where);
        }
        values.push_back(buffer.raw_buffer());
    }
    return values;
}

} // namespace heddle::driver
