// Pipeline's methods that run code. Those that write text are in text_output.cpp.
#include <heddle/pipeline.h>

#include "driver/realize.h"
#include "lang/handles.h"
#include "support/diagnostics.h"

#include <cstring>

namespace heddle {

namespace {

std::shared_ptr<const driver::Realizer> compile(driver::Cache *cache, const std::vector<Func> &outputs,
                                                const Target &target, const JITUserContext *context,
                                                SourceLocation where) {
    // A default Pipeline has no cache; an empty one gives the right error.
    driver::Cache none;
    return (cache ? *cache : none).get(outputs, target, context ? context->device_ordinal : 0, where);
}

} // namespace

Pipeline::Pipeline(const Func &output) : Pipeline(std::vector<Func>{output}) {}

Pipeline::Pipeline(const std::vector<Func> &outputs)
    : outputs_(outputs), cache_(outputs.size() == 1 ? driver::Cache::of(*lang::Handles::function(outputs[0]))
                                                    : std::make_shared<driver::Cache>()) {}

Realization Pipeline::realize(const std::vector<int32_t> &sizes, const Target &target, Where where) {
    return realize(nullptr, sizes, target, where);
}

Realization Pipeline::realize(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target,
                              Where where) {
    const auto realizer = compile(cache_.get(), outputs_, target, context, where);
    return Realization(driver::realize_sizes(*realizer, outputs_, context, sizes, where));
}

void Pipeline::realize(const RealizationArg &outputs, const Target &target, Where where) {
    realize(nullptr, outputs, target, where);
}

void Pipeline::realize(JITUserContext *context, const RealizationArg &outputs, const Target &target, Where where) {
    driver::realize_into(*compile(cache_.get(), outputs_, target, context, where), context, outputs.buffers, where);
}

void Pipeline::compile_jit(const Target &target, Where where) {
    compile(cache_.get(), outputs_, target, nullptr, where);
}

Callable Pipeline::compile_to_callable(const std::vector<Argument> &arguments, const Target &target, Where where) {
    plan::Request request = driver::make_request(outputs_, where);
    driver::order_inputs(request, arguments, where);
    const driver::Machine machine =
        driver::machine_for_jit(target.has_unknowns() ? get_jit_target_from_environment(where) : target, 0, where);
    auto compiled =
        std::make_shared<driver::CompiledPipeline>(request, machine, request.inputs.size() - arguments.size());
    driver::freeze_outputs(request);
    return Callable(std::move(compiled));
}

void Pipeline::invalidate_cache() {
    if (cache_) cache_->clear();
}

std::vector<Argument> Pipeline::infer_arguments(Where where) const {
    std::vector<Argument> arguments;
    for (const auto &input : driver::make_request(outputs_, where).inputs) {
        arguments.emplace_back(input->name, input->is_buffer ? Argument::InputBuffer : Argument::InputScalar,
                               lang::to_public(input->type), static_cast<int>(input->dimensions.size()));
    }
    return arguments;
}

void detail::evaluate(JITUserContext *context, const Tuple &values, const std::vector<Type> &types,
                      const std::vector<void *> &results, bool may_use_gpu, SourceLocation where) {
    if (values.size() != types.size()) {
        refuse(ErrorKind::Argument, where,
               fmt::format("evaluate() was given {} values and {} results.", values.size(), types.size()),
               "Pass one pointer for each element of the Tuple.");
    }
    for (size_t i = 0; i < types.size(); i++) {
        const Type type = values[i].type(where);
        if (type == types[i]) continue;
        refuse(ErrorKind::Argument, where,
               fmt::format("evaluate() cannot give a value of {} as {}.", ir::to_string(lang::to_ir(type)),
                           ir::to_string(lang::to_ir(types[i]))),
               "Ask for the value's own type, or cast it.");
    }
    Func func("evaluate");
    func(std::vector<Expr>(), where) = values;
    const Target target = get_jit_target_from_environment(where);
    if (may_use_gpu && target.has_gpu_feature()) func.gpu_single_thread();
    const Realization buffers = Pipeline(func).realize(context, std::vector<int32_t>(), target, where);
    for (size_t i = 0; i < types.size(); i++) std::memcpy(results[i], buffers[i].data(), types[i].bytes());
}

} // namespace heddle
