// Funcs: their definitions, and where they are computed and stored.
#pragma once

#include <heddle/extern.h>
#include <heddle/module.h>
#include <heddle/param.h>
#include <heddle/realization.h>
#include <heddle/stage.h>

namespace heddle {

class Callable;
class FuncTupleElementRef;
struct JITHandlers;
struct JITUserContext;

enum class MemoryType { Auto, Heap, Stack, Register, GPUShared, GPUTexture, LockedCache, VTCM, AMXTile };

enum StmtOutputFormat { Text, HTML };

/// A place in a pipeline's loop nest. Copies share it, and a schedule that names it follows a later set().
class HEDDLE_EXPORT LoopLevel {
public:
    /// Inlined, until it is set.
    LoopLevel();
    /// Stage 0 is the pure definition; -1 is whichever has the loop.
    LoopLevel(const Func &func, const VarOrRVar &loop, int stage_index = -1);
    static LoopLevel inlined();
    static LoopLevel root();

    void set(const LoopLevel &other);
    bool is_inlined() const;
    bool is_root() const;
    std::string to_string() const;

private:
    friend struct lang::Handles;

    std::shared_ptr<lang::Level> level_;
};

/// Names the cached values of a memoized Func, so that they can be evicted together. An integer or a pointer.
class EvictionKey {
public:
    explicit EvictionKey(Expr key = Expr()) : key_(std::move(key)) {}

private:
    friend class Func;

    Expr key_;
};

/// `f(x, y)`: a call where a value is wanted, and a definition when it is assigned to.
class HEDDLE_EXPORT FuncRef {
public:
    FuncRef(const FuncRef &) = default;
    ~FuncRef() = default;

    // NOLINTBEGIN(misc-unconventional-assign-operator): an assignment is a definition, and gives its Stage.
    Stage operator=(const Expr &value);
    Stage operator=(const Tuple &values);
    Stage operator=(const FuncRef &call);
    // NOLINTEND(misc-unconventional-assign-operator)

    // On an undefined Func these first define it as 0, or as 1 for `*=` and `/=`.
    Stage operator+=(const Expr &value);
    Stage operator+=(const Tuple &values);
    Stage operator+=(const FuncRef &call);
    Stage operator-=(const Expr &value);
    Stage operator-=(const Tuple &values);
    Stage operator-=(const FuncRef &call);
    Stage operator*=(const Expr &value);
    Stage operator*=(const Tuple &values);
    Stage operator*=(const FuncRef &call);
    Stage operator/=(const Expr &value);
    Stage operator/=(const Tuple &values);
    Stage operator/=(const FuncRef &call);

    operator Expr() const;
    FuncTupleElementRef operator[](int index) const;
    size_t size() const;
    Type type() const;
    std::vector<Type> types() const;

private:
    friend class Func;
    friend struct lang::Handles;
    FuncRef(std::shared_ptr<lang::Function> function, std::vector<Expr> coordinates, SourceLocation where)
        : function_(std::move(function)), coordinates_(std::move(coordinates)), where_(where) {}

    std::shared_ptr<lang::Function> function_;
    std::vector<Expr> coordinates_;
    SourceLocation where_;
};

inline std::ostream &operator<<(std::ostream &stream, const FuncRef &call) {
    return call.size() == 1 ? stream << Expr(call) : stream << Tuple(call);
}

/// `f(x, y)[i]`. Assigning to it updates that element and keeps the others.
class HEDDLE_EXPORT FuncTupleElementRef {
public:
    FuncTupleElementRef(const FuncTupleElementRef &) = default;
    ~FuncTupleElementRef() = default;

    // NOLINTBEGIN(misc-unconventional-assign-operator): as for FuncRef.
    Stage operator=(const Expr &value);
    Stage operator=(const FuncRef &call) { return *this = Expr(call); }
    Stage operator=(const FuncTupleElementRef &element) { return *this = Expr(element); }
    // NOLINTEND(misc-unconventional-assign-operator)
    Stage operator+=(const Expr &value);
    Stage operator-=(const Expr &value);
    Stage operator*=(const Expr &value);
    Stage operator/=(const Expr &value);

    operator Expr() const;
    int index() const { return index_; }

private:
    friend class FuncRef;
    FuncTupleElementRef(const FuncRef &call, int index) : call_(call), index_(index) {}

    FuncRef call_;
    int index_;
};

/// What Func::function() gives: the Func without its methods. A Func can be made from it again.
class HEDDLE_EXPORT FuncHandle {
public:
    const std::string &name() const;
    bool same_as(const FuncHandle &other) const { return function_ == other.function_; }
    /// These four are 0 or empty until it is defined.
    int dimensions() const;
    int outputs() const;
    std::vector<std::string> args() const;
    std::vector<Type> output_types() const;
    bool has_pure_definition() const;
    bool has_update_definition() const;
    bool has_extern_definition() const;

private:
    friend class Func;
    explicit FuncHandle(std::shared_ptr<lang::Function> function) : function_(std::move(function)) {}

    std::shared_ptr<lang::Function> function_;
};

/// A function over an infinite integer grid: a pure definition, then any number of updates. Copies share it.
class HEDDLE_EXPORT Func : public LoopDirectives<Func> {
    using Where = SourceLocation;

public:
    Func();
    /// If the name is taken, it gets a suffix.
    explicit Func(const std::string &name);
    /// The definition must have these types and dimensions; -1 allows any number.
    Func(const Type &required_type, int required_dimensions, const std::string &name);
    Func(const std::vector<Type> &required_types, int required_dimensions, const std::string &name);
    /// `f(_) = value`.
    explicit Func(Expr value);
    template <typename T, int Dims>
    explicit Func(const Buffer<T, Dims> &buffer, SourceLocation where = SourceLocation::here())
        : Func(buffer(std::vector<Var>{_}, where)) {}
    explicit Func(const FuncHandle &handle) : function_(handle.function_) {}

    FuncRef operator()(std::vector<Expr> coordinates = {}, Where where = Where::here()) const;
    FuncRef operator()(const std::vector<Var> &coordinates, Where where = Where::here()) const;
    template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
    FuncRef operator()(Expr first, Rest &&...rest) const {
        return (*this)(detail::collect(std::move(first), std::forward<Rest>(rest)...), Where{});
    }

    const std::string &name() const;
    bool defined() const;
    bool same_as(const Func &other) const { return function_ == other.function_; }
    int dimensions(Where where = Where::here()) const;
    int outputs(Where where = Where::here()) const;
    Type type(Where where = Where::here()) const;
    std::vector<Type> types(Where where = Where::here()) const;
    std::vector<Var> args() const;
    Expr value(Where where = Where::here()) const;
    Tuple values(Where where = Where::here()) const;
    bool has_update_definition() const { return num_update_definitions() > 0; }
    int num_update_definitions() const;
    std::vector<Expr> update_args(int update_index = 0, Where where = Where::here()) const;
    Expr update_value(int update_index = 0, Where where = Where::here()) const;
    Tuple update_values(int update_index = 0, Where where = Where::here()) const;
    /// The RVars of an update, as its RDom has them.
    std::vector<RVar> rvars(int update_index = 0, Where where = Where::here()) const;
    OutputImageParam output_buffer(Where where = Where::here()) const;
    std::vector<OutputImageParam> output_buffers(Where where = Where::here()) const;

    /// Defines the Func as the C function `name`, which takes the arguments and then an output buffer for each of
    /// `types`, and returns 0 or an error. docs/extern.md gives the protocol.
    void define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments,
                       const std::vector<Type> &types, const std::vector<Var> &variables,
                       NameMangling mangling = NameMangling::Default, DeviceAPI device = DeviceAPI::Host,
                       Where where = Where::here());
    void define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments, Type type,
                       const std::vector<Var> &variables, NameMangling mangling = NameMangling::Default,
                       DeviceAPI device = DeviceAPI::Host, Where where = Where::here());
    void define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments,
                       const std::vector<Type> &types, int dimensions, NameMangling mangling = NameMangling::Default,
                       DeviceAPI device = DeviceAPI::Host, Where where = Where::here());
    void define_extern(const std::string &name, const std::vector<ExternFuncArgument> &arguments, Type type,
                       int dimensions, NameMangling mangling = NameMangling::Default,
                       DeviceAPI device = DeviceAPI::Host, Where where = Where::here());
    bool is_extern() const;
    /// Empty unless is_extern().
    const std::string &extern_function_name() const;

    Stage update(int index = 0, Where where = Where::here());
    /// The pure definition.
    operator Stage() const;

    Func &compute_root(Where where = Where::here());
    Func &compute_inline(Where where = Where::here());
    Func &compute_at(const Func &consumer, const VarOrRVar &loop);
    Func &compute_at(const LoopLevel &level, Where where = Where::here());
    Func &store_root(Where where = Where::here());
    Func &store_at(const Func &consumer, const VarOrRVar &loop);
    Func &store_at(const LoopLevel &level, Where where = Where::here());
    Func &store_in(MemoryType memory, Where where = Where::here());
    /// Allocates once at an outer level, for the largest size needed. Unlike store_at, it reuses no values.
    Func &hoist_storage(const Func &consumer, const VarOrRVar &loop);
    Func &hoist_storage(const LoopLevel &level, Where where = Where::here());
    Func &hoist_storage_root(Where where = Where::here());
    /// Innermost first. The dimensions named exchange places in memory among themselves.
    Func &reorder_storage(const std::vector<Var> &dimensions, Where where = Where::here());
    template <typename... Rest, detail::if_all_convert<Var, Rest...> = 0>
    Func &reorder_storage(const detail::VarAt &first, const Var &second, Rest &&...rest) {
        return reorder_storage(std::vector<Var>{first.var, second, std::forward<Rest>(rest)...}, first.where);
    }
    /// Stores the dimension in a ring of `extent`, which must hold what one iteration needs. It serves a window
    /// that slides either way.
    Func &fold_storage(const Var &dimension, const Expr &extent, bool fold_forward = true, Where where = Where::here());
    /// Fixes the extent allocated. It is an error, when the pipeline runs, if more is needed.
    Func &bound_storage(const Var &dimension, const Expr &extent, Where where = Where::here());
    /// Rounds the allocated extent up to a multiple of a constant.
    Func &align_storage(const Var &dimension, const Expr &alignment, Where where = Where::here());
    /// Fixes the region computed. It is an error, when the pipeline runs, if a consumer needs more.
    Func &bound(const Var &dimension, const Expr &min, const Expr &extent, Where where = Where::here());
    /// Likewise, but the region starts wherever its consumers need it to.
    Func &bound_extent(const Var &dimension, const Expr &extent, Where where = Where::here());
    /// Widens the region computed until its start and its end are `remainder`, modulo `modulus`.
    Func &align_bounds(const Var &dimension, const Expr &modulus, const Expr &remainder = 0,
                       Where where = Where::here());
    /// Rounds the extent computed up to a multiple.
    Func &align_extent(const Var &dimension, const Expr &modulus, Where where = Where::here());
    /// Keeps the values computed, across calls too, under a key of the region and of the parameters that they use.
    Func &memoize(const EvictionKey &key = EvictionKey(), Where where = Where::here());
    /// Computes the Func on a thread of its own, ahead of its consumers where its storage has room.
    Func &async(Where where = Where::here());
    /// Hoisted storage holds `extent` copies, which successive iterations use in turn.
    Func &ring_buffer(const Expr &extent, Where where = Where::here());
    /// Estimates never change a result or a written schedule.
    Func &set_estimate(const Var &dimension, const Expr &min, const Expr &extent, Where where = Where::here());
    Func &set_estimates(const Region &estimates, Where where = Where::here());

    /// A copy of this Func, to be scheduled apart, which the consumers read instead; without any, all of them.
    /// Asking again gives the same one.
    Func in(const Func &consumer, Where where = Where::here());
    Func in(const std::vector<Func> &consumers, Where where = Where::here());
    Func in(Where where = Where::here());

    /// A copy of this Func's definitions and schedule, which the consumers read instead.
    Func clone_in(const Func &consumer, Where where = Where::here());
    Func clone_in(const std::vector<Func> &consumers, Where where = Where::here());
    /// For a Func that only copies another, as in() gives: it is computed as a transfer to that side.
    Func copy_to_device(DeviceAPI device = DeviceAPI::Default_GPU, Where where = Where::here());
    Func copy_to_host(Where where = Where::here());

    // Each event goes to the call's trace handler, which by default prints it.
    Func &trace_loads();
    Func &trace_stores();
    Func &trace_realizations();
    Func &add_trace_tag(const std::string &tag);
    /// Writes the Func's values to a .npy or .tmp file each time it has been computed.
    void debug_to_file(const std::string &filename, Where where = Where::here());

    /// Compiles if need be, and runs. Pipeline documents these.
    Realization realize(const std::vector<int32_t> &sizes = {}, const Target &target = Target(),
                        Where where = Where::here());
    void realize(const RealizationArg &outputs, const Target &target = Target(), Where where = Where::here());
    Realization realize(JITUserContext *context, const std::vector<int32_t> &sizes, const Target &target = Target(),
                        Where where = Where::here());
    template <typename Context, std::enable_if_t<std::is_base_of_v<JITUserContext, Context>, int> = 0>
    Realization realize(Context *context, Where where = Where::here()) {
        return realize(context, std::vector<int32_t>(), Target(), where);
    }
    void realize(JITUserContext *context, const RealizationArg &outputs, const Target &target = Target(),
                 Where where = Where::here());
    void compile_jit(const Target &target = get_jit_target_from_environment(), Where where = Where::here());
    Callable compile_to_callable(const std::vector<Argument> &arguments,
                                 const Target &target = get_jit_target_from_environment(), Where where = Where::here());
    /// Those of this Func's own realize() and Callables. Copies share them, but a Pipeline has its own.
    JITHandlers &jit_handlers();
    void infer_input_bounds(const std::vector<int32_t> &sizes, const Target &target = get_jit_target_from_environment(),
                            Where where = Where::here());
    void infer_input_bounds(const RealizationArg &outputs, const Target &target = get_jit_target_from_environment(),
                            Where where = Where::here());
    void infer_input_bounds(JITUserContext *context, const std::vector<int32_t> &sizes,
                            const Target &target = get_jit_target_from_environment(), Where where = Where::here());
    void infer_input_bounds(JITUserContext *context, const RealizationArg &outputs,
                            const Target &target = get_jit_target_from_environment(), Where where = Where::here());
    FuncHandle function() const { return FuncHandle(function_); }
    std::vector<Argument> infer_arguments(Where where = Where::here()) const;
    void print_loop_nest(Where where = Where::here());
    Module compile_to_module(const std::vector<Argument> &arguments, const std::string &function_name = "",
                             const Target &target = get_target_from_environment(), Where where = Where::here());
    void compile_to(const std::map<OutputFileType, std::string> &files, const std::vector<Argument> &arguments,
                    const std::string &function_name, const Target &target = get_target_from_environment(),
                    Where where = Where::here());
    void compile_to_header(const std::string &filename, const std::vector<Argument> &arguments,
                           const std::string &function_name = "", const Target &target = get_target_from_environment(),
                           Where where = Where::here());
    void compile_to_file(const std::string &prefix, const std::vector<Argument> &arguments,
                         const std::string &function_name = "", const Target &target = get_target_from_environment(),
                         Where where = Where::here());
    void compile_to_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                   const std::string &function_name = "",
                                   const Target &target = get_target_from_environment(), Where where = Where::here());
    void compile_to_multitarget_static_library(const std::string &prefix, const std::vector<Argument> &arguments,
                                               const std::vector<Target> &targets, Where where = Where::here());
    void compile_to_multitarget_object_files(const std::string &prefix, const std::vector<Argument> &arguments,
                                             const std::vector<Target> &targets,
                                             const std::vector<std::string> &suffixes, Where where = Where::here());
    void compile_to_object(const std::string &filename, const std::vector<Argument> &arguments,
                           const std::string &function_name, const Target &target = get_target_from_environment(),
                           Where where = Where::here());
    void compile_to_object(const std::string &filename, const std::vector<Argument> &arguments,
                           const Target &target = get_target_from_environment(), Where where = Where::here());
    void compile_to_bitcode(const std::string &filename, const std::vector<Argument> &arguments,
                            const std::string &function_name, const Target &target = get_target_from_environment(),
                            Where where = Where::here());
    void compile_to_bitcode(const std::string &filename, const std::vector<Argument> &arguments,
                            const Target &target = get_target_from_environment(), Where where = Where::here());
    void compile_to_lowered_stmt(const std::string &filename, const std::vector<Argument> &arguments,
                                 StmtOutputFormat format = Text, const Target &target = get_target_from_environment(),
                                 Where where = Where::here());
    void compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                             const std::string &function_name, const Target &target = get_target_from_environment(),
                             Where where = Where::here());
    void compile_to_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                             const Target &target = get_target_from_environment(), Where where = Where::here());
    void compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                  const std::string &function_name,
                                  const Target &target = get_target_from_environment(), Where where = Where::here());
    void compile_to_llvm_assembly(const std::string &filename, const std::vector<Argument> &arguments,
                                  const Target &target = get_target_from_environment(), Where where = Where::here());

private:
    friend struct lang::Handles;
    Func(const lang::Handles &, std::shared_ptr<lang::Function> function) : function_(std::move(function)) {}

    std::shared_ptr<lang::Function> function_;
};

/// An unnamed Func: `lambda(x, y, x + y)`.
HEDDLE_EXPORT Func lambda(Expr value);
HEDDLE_EXPORT Func lambda(const Var &x, Expr value);
HEDDLE_EXPORT Func lambda(const Var &x, const Var &y, Expr value);
HEDDLE_EXPORT Func lambda(const Var &x, const Var &y, const Var &z, Expr value);
HEDDLE_EXPORT Func lambda(const Var &x, const Var &y, const Var &z, const Var &w, Expr value);
HEDDLE_EXPORT Func lambda(const Var &x, const Var &y, const Var &z, const Var &w, const Var &v, Expr value);

} // namespace heddle
