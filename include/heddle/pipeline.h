// Compiling and running one or more output Funcs. docs/running.md is the reference.
#pragma once

#include <heddle/autoscheduler.h>
#include <heddle/callable.h>
#include <heddle/effects.h>
#include <heddle/func.h>

namespace heddle {

class JITExtern;

namespace driver {
struct PipelineState;
}

/// Outputs that are computed by one call. Copies share its settings and its compiled code, which is kept for each
/// target until a definition or schedule changes. Several threads may realize one Pipeline while none of them changes
/// it.
class HEDDLE_EXPORT Pipeline {
    using Where = SourceLocation;

public:
    using RealizationArg = heddle::RealizationArg;

    Pipeline() = default;
    Pipeline(const Func &output);
    Pipeline(const std::vector<Func> &outputs);

    bool defined() const { return !outputs_.empty(); }
    std::vector<Func> outputs() const { return outputs_; }
    /// Counts the outputs and all that their definitions call, producers first, and otherwise in order of name.
    Func get_func(size_t index, Where where = Where::here()) const;

    /// Each call fails, with the message, before it does anything unless the condition holds. Both may use Params and
    /// the shapes of buffers, but no Var and no call.
    void add_requirement(const Expr &condition, const std::vector<Expr> &message = {});
    template <typename First, typename... Rest, std::enable_if_t<std::is_constructible_v<Expr, First>, int> = 0>
    void add_requirement(const Expr &condition, First &&first, Rest &&...rest) {
        add_requirement(condition,
                        detail::collect_printable(Expr(std::forward<First>(first)), std::forward<Rest>(rest)...));
    }
    /// Reports the beginning and the end of each call, even if nothing else is traced.
    void trace_pipeline(Where where = Where::here());

    /// Schedules all that the program has not, for the sizes that are estimated, and gives those directives as source.
    AutoSchedulerResults apply_autoscheduler(const Target &target, const AutoschedulerParams &params = {"Heddle"},
                                             Where where = Where::here()) const;

    JITHandlers &jit_handlers(Where where = Where::here());
    /// The JIT looks for an extern function here before it looks among the process's exported symbols.
    void set_jit_externs(const std::map<std::string, JITExtern> &externs, Where where = Where::here());
    const std::map<std::string, JITExtern> &get_jit_externs(Where where = Where::here()) const;

    /// Allocates a buffer for each output and Tuple element, with these sizes and mins of 0, and returns them current
    /// on the host. A Target with unknowns means the one last compiled for, or else get_jit_target_from_environment().
    Realization realize(const std::vector<int32_t> &sizes = {}, const Target &target = Target(),
                        Where where = Where::here());
    Realization realize(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target = Target(),
                        Where where = Where::here());
    /// A template, so that `realize({0})` means a size and not a null context.
    template <typename Context, std::enable_if_t<std::is_base_of_v<JITUserContext, Context>, int> = 0>
    Realization realize(Context *context, Where where = Where::here()) {
        return realize(context, std::vector<int32_t>(), Target(), where);
    }
    /// Fills the caller's buffers, and waits for no device.
    void realize(const RealizationArg &outputs, const Target &target = Target(), Where where = Where::here());
    void realize(JITUserContext *context, const RealizationArg &outputs, const Target &target = Target(),
                 Where where = Where::here());

    /// Gives each ImageParam that has no buffer a new, uninitialised one, of the region that such outputs need.
    void infer_input_bounds(const std::vector<int32_t> &sizes, const Target &target = get_jit_target_from_environment(),
                            Where where = Where::here());
    void infer_input_bounds(const RealizationArg &outputs, const Target &target = get_jit_target_from_environment(),
                            Where where = Where::here());
    void infer_input_bounds(JITUserContext *context, const std::vector<int32_t> &sizes,
                            const Target &target = get_jit_target_from_environment(), Where where = Where::here());
    void infer_input_bounds(JITUserContext *context, const RealizationArg &outputs,
                            const Target &target = get_jit_target_from_environment(), Where where = Where::here());

    void compile_jit(const Target &target = get_jit_target_from_environment(), Where where = Where::here());
    /// `arguments` must list every Param and ImageParam that is used. A Buffer that is not listed is built in.
    Callable compile_to_callable(const std::vector<Argument> &arguments,
                                 const Target &target = get_jit_target_from_environment(), Where where = Where::here());
    /// Frees the compiled code. Nothing needs this to be called.
    void invalidate_cache();

    /// The Params, ImageParams and Buffers that are used: buffers first, and each kind in order of name.
    std::vector<Argument> infer_arguments(Where where = Where::here()) const;
    /// To standard output.
    void print_loop_nest(Where where = Where::here());

    // These write files. A Buffer that is used but not listed is built in. An empty name means the first output's.

    Module compile_to_module(const std::vector<Argument> &arguments, const std::string &function_name,
                             const Target &target = get_target_from_environment(),
                             LinkageType linkage = LinkageType::ExternalPlusMetadata, Where where = Where::here());
    void compile_to(const std::map<OutputFileType, std::string> &files, const std::vector<Argument> &arguments,
                    const std::string &function_name, const Target &target = get_target_from_environment(),
                    Where where = Where::here());
    /// PREFIX.o and PREFIX.h.
    void compile_to_file(const std::string &prefix, const std::vector<Argument> &arguments,
                         const std::string &function_name, const Target &target = get_target_from_environment(),
                         Where where = Where::here());
    /// PREFIX.a and PREFIX.h.
    void compile_to_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                   const std::string &function_name,
                                   const Target &target = get_target_from_environment(), Where where = Where::here());
    /// See compile_multitarget(). The function is named after the last part of `prefix`.
    void compile_to_multitarget_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                               const std::vector<Target> &targets, Where where = Where::here());
    void compile_to_multitarget_object_files(const std::string &prefix, const std::vector<Argument> &arguments,
                                             const std::vector<Target> &targets,
                                             const std::vector<std::string> &suffixes, Where where = Where::here());
    void compile_to_header(const std::string &filename, const std::vector<Argument> &arguments,
                           const std::string &function_name, const Target &target = get_target_from_environment(),
                           Where where = Where::here());
    void compile_to_object(const std::string &filename, const std::vector<Argument> &arguments,
                           const std::string &function_name, const Target &target = get_target_from_environment(),
                           Where where = Where::here());
    void compile_to_bitcode(const std::string &filename, const std::vector<Argument> &arguments,
                            const std::string &function_name, const Target &target = get_target_from_environment(),
                            Where where = Where::here());
    void compile_to_lowered_stmt(const std::string &filename, const std::vector<Argument> &arguments,
                                 StmtOutputFormat format = Text, const Target &target = get_target_from_environment(),
                                 Where where = Where::here());
    /// For a `cuda` target, each of these two ends with the PTX as a comment.
    void compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                             const std::string &function_name, const Target &target = get_target_from_environment(),
                             Where where = Where::here());
    void compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                  const std::string &function_name,
                                  const Target &target = get_target_from_environment(), Where where = Where::here());

private:
    friend class Func;
    friend struct driver::PipelineState;
    /// The one behind the Func's own methods.
    static Pipeline of(const Func &func);

    std::vector<Func> outputs_;
    std::shared_ptr<driver::PipelineState> state_;
};

namespace detail {
/// `results` point to one value of each of `types`.
HEDDLE_EXPORT void evaluate(JITUserContext *context, const Tuple &values, const std::vector<Type> &types,
                            const std::vector<void *> &results, bool may_use_gpu, SourceLocation where);
} // namespace detail

/// Compiles and runs an expression that has no Var. `T` must be exactly its type.
template <typename T>
T evaluate(JITUserContext *context, const Expr &value, SourceLocation where = SourceLocation::here()) {
    T result{};
    detail::evaluate(context, Tuple(value), {type_of<T>()}, {&result}, false, where);
    return result;
}
template <typename T>
T evaluate(const Expr &value, SourceLocation where = SourceLocation::here()) {
    return evaluate<T>(nullptr, value, where);
}
template <typename... Ts>
void evaluate(JITUserContext *context, const Tuple &values, Ts *...results) {
    detail::evaluate(context, values, {type_of<Ts>()...}, {results...}, false, detail::line_of(values[0]));
}
template <typename... Ts>
void evaluate(const Tuple &values, Ts *...results) {
    detail::evaluate(nullptr, values, {type_of<Ts>()...}, {results...}, false, detail::line_of(values[0]));
}

/// As evaluate, but in a kernel if the environment's target has a GPU.
template <typename T>
T evaluate_may_gpu(const Expr &value, SourceLocation where = SourceLocation::here()) {
    T result{};
    detail::evaluate(nullptr, Tuple(value), {type_of<T>()}, {&result}, true, where);
    return result;
}
template <typename... Ts>
void evaluate_may_gpu(const Tuple &values, Ts *...results) {
    detail::evaluate(nullptr, values, {type_of<Ts>()...}, {results...}, true, detail::line_of(values[0]));
}

} // namespace heddle
