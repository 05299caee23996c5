// Compiling and running one or more output Funcs. docs/running.md is the reference.
#pragma once

#include <heddle/callable.h>
#include <heddle/func.h>

namespace heddle {

namespace driver {
class Cache;
}

/// Outputs that are computed by one call. Copies share the compiled code, which is kept for each target until a
/// definition or schedule changes. Several threads may realize one Pipeline while none of them changes it.
class HEDDLE_EXPORT Pipeline {
    using Where = SourceLocation;

public:
    Pipeline() = default;
    Pipeline(const Func &output);
    Pipeline(const std::vector<Func> &outputs);

    bool defined() const { return !outputs_.empty(); }
    std::vector<Func> outputs() const { return outputs_; }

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

    // These write text for reading. A Buffer that is used but not listed becomes an argument after the listed ones.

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
    std::vector<Func> outputs_;
    std::shared_ptr<driver::Cache> cache_;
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
    detail::evaluate(context, values, {type_of<Ts>()...}, {results...}, false, {});
}
template <typename... Ts>
void evaluate(const Tuple &values, Ts *...results) {
    detail::evaluate(nullptr, values, {type_of<Ts>()...}, {results...}, false, {});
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
    detail::evaluate(nullptr, values, {type_of<Ts>()...}, {results...}, true, {});
}

} // namespace heddle
