#include "fuzz/build.h"

#include "fuzz/vocabulary.h"
#include "lang/handles.h"

#include <heddle/effects.h>
#include <heddle/operators.h>

namespace heddle::fuzz {

BuiltCase::BuiltCase(const Case &c) : case_(c), live_(live_funcs(c)) {
    for (const Input &input : c.inputs) {
        inputs_.emplace_back(lang::to_public(input.type), input.dimensions, "in" + std::to_string(inputs_.size()));
        extended_inputs_.push_back(input.boundary.empty() ? Func() : apply_boundary(input.boundary, inputs_.back()));
    }
    const std::vector<bool> defined = defined_funcs(c);
    for (int f = 0; f < std::ssize(c.funcs); f++) {
        funcs_.emplace_back("f" + std::to_string(f));
        if (!defined[f]) continue;
        for (int stage = 0; stage < std::ssize(c.funcs[f].stages); stage++) define(f, stage);
    }
}

void BuiltCase::define(int func, int stage) {
    func_ = func;
    stage_ = stage;
    const Definition &definition = case_.funcs[func].stages[stage];
    if (const Domain &domain = definition.domain; !domain.mins.empty()) {
        Region region;
        for (size_t d = 0; d < domain.mins.size(); d++)
            region.emplace_back(build(domain.mins[d]), build(domain.extents[d]));
        RDom r(region, domain_name(func, stage));
        for (int d = 0; d < r.dimensions(); d++) reduction_variables_[reduction_variable_name(func, stage, d)] = r[d];
        for (const Term &condition : domain.conditions) r.where(build(condition));
    }
    funcs_[func](build(definition.coordinates)) = Tuple(build(definition.values));
}

std::vector<Expr> BuiltCase::build(const std::vector<Term> &terms) {
    std::vector<Expr> built;
    built.reserve(terms.size());
    for (const Term &term : terms) built.push_back(build(term));
    return built;
}

Expr BuiltCase::build(const Term &term) {
    const Type type = lang::to_public(term.type);
    const std::vector<Expr> operands = build(term.operands);
    const auto value = static_cast<int>(term.value);
    const auto call = [&](const Func &f) {
        return f.outputs() > 1 ? Expr(f(operands)[term.element]) : Expr(f(operands));
    };
    switch (term.form) {
    case Form::Const: return type.is_float() ? cast(type, static_cast<float>(value) / 4) : cast(type, value);
    case Form::Var: return Var(variable_name(value));
    case Form::RVar: return reduction_variables_.at(reduction_variable_name(func_, stage_, value));
    case Form::Param: return std::array<Expr, parameter_count>{offset_, count_, byte_, real_}[value];
    case Form::InputWidth: return inputs_[value].width();
    case Form::Input: {
        const Expr read =
            case_.inputs[value].boundary.empty() ? inputs_[value](operands) : call(extended_inputs_[value]);
        return has_directive(case_, "memoize") ? memoize_tag(read, version_) : read;
    }
    case Form::Call: return call(funcs_[unwrapped(case_, value)]);
    case Form::Self: return call(funcs_[func_]);
    default: return operation_for(term.form).build(type, operands);
    }
}

VarOrRVar BuiltCase::loop(const std::string &name) const {
    const auto found = reduction_variables_.find(name);
    return found != reduction_variables_.end() ? VarOrRVar(found->second) : VarOrRVar(name, name.starts_with('r'));
}

void BuiltCase::schedule(const std::vector<Box> &bounds) {
    for (size_t f = 0; f < funcs_.size(); f++) {
        const Function &func = case_.funcs[f];
        if (!live_[f] || !func.is_wrapper) continue;
        if (func.clone_of >= 0) {
            funcs_[f] = funcs_[func.clone_of].clone_in(funcs_[func.wrapper_for]);
            continue;
        }
        Func wrapped = funcs_[func.stages[0].values[0].value];
        funcs_[f] = func.wrapper_for < 0 ? wrapped.in() : wrapped.in(funcs_[func.wrapper_for]);
    }
    std::map<int, Func> partials;
    for (const Directive &directive : case_.schedule) {
        Func subject = directive.on_partial ? partials[directive.func] : funcs_[directive.func];
        std::vector<VarOrRVar> loops;
        for (const std::string &name : directive.loops) loops.push_back(loop(name));
        apply_directive(directive.verb,
                        {subject, directive.stage == 0 ? Stage(subject) : subject.update(directive.stage - 1),
                         directive.other < 0 ? subject : funcs_[directive.other], loops,
                         build(values_of(directive, bounds)), directive.option, partials[directive.func],
                         directive.values.empty() ? 0 : static_cast<int>(directive.values[0].value)});
    }
}

void BuiltCase::autoschedule(const Pipeline &pipeline, const Target &target) {
    auto estimates = [&](int dimensions) {
        Region region;
        for (int d = 0; d < dimensions; d++) region.emplace_back(0, case_.estimated_extents.at(d));
        return region;
    };
    for (Func output : outputs()) output.set_estimates(estimates(output.dimensions()));
    for (ImageParam &input : inputs_) input.set_estimates(estimates(input.dimensions()));
    offset_.set_estimate(1);
    count_.set_estimate(case_.estimated_extents[0]);
    byte_.set_estimate(3);
    real_.set_estimate(1);
    pipeline.apply_autoscheduler(target);
}

void BuiltCase::bind(const Run &run, const std::vector<Buffer<>> &inputs) {
    version_.set(version_.get() + 1);
    offset_.set(run.parameters[offset_parameter]);
    count_.set(run.parameters[count_parameter]);
    byte_.set(static_cast<uint8_t>(run.parameters[byte_parameter]));
    real_.set(static_cast<float>(run.parameters[float_parameter]) / 3);
    for (size_t i = 0; i < inputs.size(); i++) inputs_[i].set(inputs[i]);
}

std::vector<Func> BuiltCase::outputs() const {
    std::vector<Func> outputs;
    for (size_t f = 0; f < funcs_.size(); f++) {
        if (case_.funcs[f].is_output) outputs.push_back(funcs_[f]);
    }
    return outputs;
}

} // namespace heddle::fuzz
