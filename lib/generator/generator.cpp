// Takes a generator through its steps, and makes a pipeline of its Outputs.
#include <heddle/generator.h>

#include "driver/module_parts.h"
#include "driver/pipeline_state.h"
#include "driver/signature.h"
#include "lang/checks.h"

#include <heddle/jit_extern.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace heddle {

using detail::GeneratorParamBase;
using detail::GeneratorPort;

GeneratorBase::GeneratorBase(size_t size) : GeneratorSite(this, size) {}

GeneratorBase::~GeneratorBase() = default;

void GeneratorBase::set_context(const GeneratorContext &context) {
    target.set(context.target());
    context_ = context;
}

std::string GeneratorBase::title() const {
    return name_.empty() ? "The generator" : fmt::format("The generator \"{}\"", name_);
}

std::vector<GeneratorPort *> GeneratorBase::ports(ArgInfoDirection direction) const {
    std::vector<GeneratorPort *> all;
    for (detail::GeneratorMember *member : members_) {
        auto *port = dynamic_cast<GeneratorPort *>(member);
        if (port && port->direction_ == direction) all.push_back(port);
    }
    return all;
}

GeneratorPort &GeneratorBase::port(ArgInfoDirection direction, const std::string &name, Where where) {
    ensure_configured();
    std::vector<std::string> names;
    for (GeneratorPort *port : ports(direction)) {
        if (port->name() == name) return *port;
        names.push_back(port->name());
    }
    refuse(
        ErrorKind::Argument, where,
        fmt::format("{} has no {} \"{}\".", title(), direction == ArgInfoDirection::Input ? "Input" : "Output", name),
        fmt::format("It has: {}.", names.empty() ? "none" : join(names)));
}

void GeneratorBase::refuse_unknown_setting(const std::string &name, Where where) const {
    std::vector<std::string> names;
    for (const detail::GeneratorMember *member : members_) {
        const auto *port = dynamic_cast<const GeneratorPort *>(member);
        if (!port && member != &target) names.push_back(member->name());
        if (port && port->types_.empty()) names.push_back(port->name() + ".type");
        if (port && port->dimensions_ < 0) names.push_back(port->name() + ".dim");
        if (port && port->size_ < 0) names.push_back(port->name() + ".size");
    }
    refuse(ErrorKind::Argument, where, fmt::format("{} has no parameter \"{}\".", title(), name),
           fmt::format("It has: {}.", names.empty() ? "none" : join(names)));
}

void GeneratorBase::set_generatorparam_value(const std::string &name, const std::string &value, Where where) {
    const auto [port_name, property] = llvm::StringRef(name).rsplit('.');
    for (detail::GeneratorMember *member : members_) {
        auto *param = dynamic_cast<GeneratorParamBase *>(member);
        if (param && param->name() == name) {
            if (!dynamic_cast<heddle::GeneratorParam<LoopLevel> *>(param)) param->check_writable();
            return param->set_from_text(value);
        }
        if (!param && member->name() == port_name && llvm::is_contained({"type", "dim", "size"}, property))
            return static_cast<GeneratorPort *>(member)->set_from_text(property.str(), value);
    }
    refuse_unknown_setting(name, where);
}

void GeneratorBase::set_generatorparam_value(const std::string &name, const LoopLevel &level, Where where) {
    for (detail::GeneratorMember *member : members_) {
        if (member->name() != name) continue;
        if (auto *param = dynamic_cast<heddle::GeneratorParam<LoopLevel> *>(member)) return param->set(level);
        refuse(ErrorKind::Argument, where, fmt::format("\"{}\" is not a GeneratorParam<LoopLevel>.", name),
               "Give it a value of its own type, as text.");
    }
    refuse_unknown_setting(name, where);
}

void GeneratorBase::set_generatorparam_values(const GeneratorParamsMap &values, Where where) {
    for (const auto &[name, value] : values) set_generatorparam_value(name, value, where);
}

void GeneratorBase::adopt(std::unique_ptr<GeneratorPort> port) {
    if (phase_ != Phase::Configuring) {
        refuse(ErrorKind::Definition, {}, fmt::format("The {} is added outside configure().", port->title()),
               "Call add_input() and add_output() there.");
    }
    port->owner_ = this;
    port->where_ = {};
    members_.push_back(port.get());
    added_.push_back(std::move(port));
}

void GeneratorBase::check_names() const {
    llvm::StringSet<> taken;
    auto claim = [&](const std::string &name, SourceLocation where) {
        if (taken.insert(name).second) return;
        refuse(ErrorKind::Definition, where, fmt::format("{} has two members named \"{}\".", title(), name),
               "Give each GeneratorParam, Input and Output its own name.");
    };
    for (const detail::GeneratorMember *member : members_) {
        const std::string &name = member->name();
        if (name.empty() || llvm::isDigit(name[0]) ||
            !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; })) {
            refuse(ErrorKind::Definition, member->where_, fmt::format("The name \"{}\" is not a C identifier.", name),
                   "Use letters, digits and underscores, and do not start with a digit.");
        }
        claim(name, member->where_);
        const auto *port = dynamic_cast<const GeneratorPort *>(member);
        for (int i = 0; port && port->is_array_ && i < port->size_; i++) claim(port->element_name(i), member->where_);
    }
}

void GeneratorBase::ensure_configured() {
    if (phase_ != Phase::Made) return;
    phase_ = Phase::Configuring;
    call_configure();
    phase_ = Phase::Configured;
    check_names();
}

std::vector<GeneratorBase::ArgInfo> GeneratorBase::arginfos() {
    ensure_configured();
    std::vector<ArgInfo> all;
    for (const ArgInfoDirection direction : {ArgInfoDirection::Input, ArgInfoDirection::Output}) {
        for (const GeneratorPort *port : ports(direction)) {
            const bool is_defined = !port->funcs_.empty() && port->funcs_[0].defined();
            all.push_back({port->name(), direction, port->kind_, is_defined ? port->types() : port->types_,
                           is_defined ? port->dimensions() : std::max(port->dimensions_, 0)});
        }
    }
    return all;
}

void GeneratorBase::bind(const std::string &name, const detail::GeneratorArgument &argument, Where where) {
    port(ArgInfoDirection::Input, name, where).bind(argument, where);
}

void GeneratorBase::bind_all(const std::vector<detail::GeneratorArgument> &arguments) {
    ensure_configured();
    const std::vector<GeneratorPort *> inputs = ports(ArgInfoDirection::Input);
    if (inputs.size() != arguments.size()) {
        std::vector<std::string> names;
        for (const GeneratorPort *input : inputs) names.push_back(input->name());
        refuse(ErrorKind::Argument, inputs.empty() ? SourceLocation() : inputs[0]->where_,
               fmt::format("{} has {}, but is given {}.", title(), lang::count_of(inputs.size(), "Input"),
                           arguments.size()),
               fmt::format("Give, in order: {}.", names.empty() ? "nothing" : join(names)));
    }
    for (const auto [input, argument] : llvm::zip(inputs, arguments)) input->bind(argument, input->where_);
}

Pipeline GeneratorBase::build_pipeline(Where where) {
    if (phase_ == Phase::Built) return get_pipeline(where);
    if (phase_ == Phase::Configuring || phase_ == Phase::Generating) {
        refuse(ErrorKind::Definition, where, fmt::format("{} is still being built, or has failed.", title()),
               "Inside it, use get_pipeline(). After an error, create a new one.");
    }
    ensure_configured();
    phase_ = Phase::Generating;
    for (const ArgInfoDirection direction : {ArgInfoDirection::Input, ArgInfoDirection::Output}) {
        for (GeneratorPort *port : ports(direction)) port->make();
    }
    call_generate();
    get_pipeline(where); // A missing definition is the cause of whatever schedule() would report.
    call_schedule();
    check_names();
    phase_ = Phase::Built;
    return get_pipeline(where);
}

Pipeline GeneratorBase::scheduled_pipeline(Where where) {
    Pipeline pipeline = build_pipeline(where);
    if (using_autoscheduler() && !driver::PipelineState::of(pipeline, where).autoscheduled)
        pipeline.apply_autoscheduler(get_target(), context_.autoscheduler_params(), where);
    return pipeline;
}

Pipeline GeneratorBase::get_pipeline(Where where) {
    std::vector<Func> outputs;
    for (const GeneratorPort *port : ports(ArgInfoDirection::Output)) {
        port->check_defined();
        llvm::append_range(outputs, port->funcs_);
    }
    if (outputs.empty()) {
        refuse(ErrorKind::Definition, where, fmt::format("{} has no Output.", title()),
               "Declare one as a data member: Output<Buffer<uint8_t, 2>> output{\"output\"};");
    }
    if (std::ranges::equal(outputs, pipeline_.outputs(), &Func::same_as)) return pipeline_;
    pipeline_ = Pipeline(outputs);
    for (const auto &[condition, message] : requirements_) pipeline_.add_requirement(condition, message);
    if (traces_pipeline_) pipeline_.trace_pipeline();
    return pipeline_;
}

void GeneratorBase::add_requirement(const Expr &condition, const std::vector<Expr> &message) {
    requirements_.emplace_back(condition, message);
    if (pipeline_.defined()) pipeline_.add_requirement(condition, message);
}

void GeneratorBase::trace_pipeline() {
    traces_pipeline_ = true;
    if (pipeline_.defined()) pipeline_.trace_pipeline();
}

std::vector<Parameter> GeneratorBase::input_parameter(const std::string &name, Where where) {
    const GeneratorPort &input = port(ArgInfoDirection::Input, name, where);
    input.check_made(where);
    return input.parameters_;
}

std::vector<Func> GeneratorBase::output_func(const std::string &name, Where where) {
    const GeneratorPort &output = port(ArgInfoDirection::Output, name, where);
    output.check_made(where);
    return output.funcs_;
}

std::vector<Parameter> GeneratorBase::parameters() const {
    std::vector<Parameter> all;
    for (const GeneratorPort *input : ports(ArgInfoDirection::Input)) llvm::append_range(all, input->parameters_);
    return all;
}

Module GeneratorBase::build_module(const std::string &function_name, Where where) {
    const Pipeline pipeline = scheduled_pipeline(where);
    plan::Request request = driver::make_request(pipeline, where);
    const std::vector<Parameter> inputs = parameters();
    // An Input that is not used keeps its default, range and estimates all the same.
    for (const Parameter &input : inputs) {
        const auto &parameter = lang::Handles::parameter(input);
        if (!llvm::is_contained(request.inputs, parameter)) request.inputs.push_back(parameter);
    }
    std::vector<std::string> output_names;
    for (const GeneratorPort *output : ports(ArgInfoDirection::Output)) {
        for (size_t i = 0; i < output->funcs_.size(); i++) output_names.push_back(output->element_name(i));
    }
    if (!name_.empty()) request.name = name_;
    return driver::ModuleParts::make(pipeline, request, {inputs.begin(), inputs.end()}, output_names, function_name,
                                     get_target(), LinkageType::ExternalPlusMetadata, where);
}

Callable GeneratorBase::compile_to_callable(const JITHandlers *handlers,
                                            const std::map<std::string, JITExtern> *externs, Where where) {
    Pipeline pipeline = scheduled_pipeline(where);
    if (handlers) pipeline.jit_handlers() = *handlers;
    if (externs) pipeline.set_jit_externs(*externs);
    const std::vector<Parameter> inputs = parameters();
    return pipeline.compile_to_callable({inputs.begin(), inputs.end()}, get_target(), where);
}

Realization GeneratorBase::realize(const std::vector<int32_t> &sizes, Where where) {
    return scheduled_pipeline(where).realize(sizes, get_target(), where);
}

void GeneratorBase::realize(const RealizationArg &outputs, Where where) {
    scheduled_pipeline(where).realize(outputs, get_target(), where);
}

} // namespace heddle
