// Pipeline's methods that run code. Its settings are in pipeline_state.cpp, and its files in file_output.cpp.
#include <heddle/pipeline.h>

#include "driver/pipeline_state.h"
#include "driver/realize.h"
#include "lang/handles.h"
#include "support/diagnostics.h"

#include <cstring>

namespace heddle {

namespace {

/// What one call needs: the code, compiled if need be, and the context.
struct Call {
    Call(const Pipeline &pipeline, const JITUserContext *user, const Target &target, SourceLocation where)
        : context(user, driver::PipelineState::of(pipeline, where).handlers),
          code(driver::PipelineState::of(pipeline, where).cache->get(pipeline, target, context.device_ordinal, where)) {
    }

    driver::CallContext context;
    std::shared_ptr<const driver::Realizer> code;
};

} // namespace

Realization Pipeline::realize(const std::vector<int32_t> &sizes, const Target &target, Where where) {
    return realize(nullptr, sizes, target, where);
}

Realization Pipeline::realize(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target,
                              Where where) {
    Call call(*this, context, target, where);
    return Realization(driver::realize_sizes(*call.code, outputs_, call.context, sizes, where));
}

void Pipeline::realize(const RealizationArg &outputs, const Target &target, Where where) {
    realize(nullptr, outputs, target, where);
}

void Pipeline::realize(JITUserContext *context, const RealizationArg &outputs, const Target &target, Where where) {
    Call call(*this, context, target, where);
    call.context.report_errors([&] { driver::realize_into(*call.code, call.context, outputs.buffers, where); });
}

void Pipeline::infer_input_bounds(const std::vector<int32_t> &sizes, const Target &target, Where where) {
    infer_input_bounds(nullptr, sizes, target, where);
}

void Pipeline::infer_input_bounds(const RealizationArg &outputs, const Target &target, Where where) {
    infer_input_bounds(nullptr, outputs, target, where);
}

void Pipeline::infer_input_bounds(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target,
                                  Where where) {
    Call call(*this, context, target, where);
    call.context.report_errors([&] { driver::infer_input_bounds(*call.code, outputs_, call.context, sizes, where); });
}

void Pipeline::infer_input_bounds(JITUserContext *context, const RealizationArg &outputs, const Target &target,
                                  Where where) {
    Call call(*this, context, target, where);
    call.context.report_errors([&] { driver::infer_input_bounds(*call.code, call.context, outputs.buffers, where); });
}

void Pipeline::compile_jit(const Target &target, Where where) {
    driver::PipelineState::of(*this, where).cache->get(*this, target, 0, where);
}

Callable Pipeline::compile_to_callable(const std::vector<Argument> &arguments, const Target &target, Where where) {
    const Target known = target.has_unknowns() ? get_jit_target_from_environment(where) : target;
    return {driver::compile_for_calls(*this, arguments, known, {}, where),
            driver::PipelineState::of(*this, where).handlers};
}

void Pipeline::invalidate_cache() {
    if (state_) state_->cache->clear();
}

std::vector<Argument> Pipeline::infer_arguments(Where where) const {
    std::vector<Argument> arguments;
    for (const auto &input : driver::make_request(*this, where).inputs) {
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
