// Calls from a pipeline to the program's own C functions.
#pragma once

#include <heddle/param.h>

namespace heddle {

class Func;

/// Only C names are supported; Default means C.
enum class NameMangling { Default, C, CPlusPlus };

/// One argument of an extern stage: a Func, an ImageParam or a Buffer, which is passed as a halide_buffer_t pointer
/// for each Tuple element, or a scalar.
class HEDDLE_EXPORT ExternFuncArgument {
public:
    ExternFuncArgument() = default;
    ExternFuncArgument(const Func &func);
    ExternFuncArgument(const ImageParam &image);
    ExternFuncArgument(const Parameter &parameter);
    template <typename T>
    ExternFuncArgument(const Param<T> &param) : ExternFuncArgument(Expr(param)) {}
    ExternFuncArgument(const Buffer<> &buffer);
    template <typename T, int Dims>
    ExternFuncArgument(const Buffer<T, Dims> &buffer) : ExternFuncArgument(Buffer<>(buffer)) {}
    ExternFuncArgument(Expr value) : value_(std::move(value)) {}
    ExternFuncArgument(int value) : value_(value) {}
    ExternFuncArgument(float value) : value_(value) {}

    bool defined() const { return is_func() || is_expr() || is_buffer() || is_image_param(); }
    bool is_func() const { return function_ != nullptr; }
    bool is_expr() const { return value_.defined(); }
    bool is_buffer() const;
    bool is_image_param() const;

private:
    friend struct lang::Handles;

    std::shared_ptr<lang::Function> function_;
    std::shared_ptr<lang::Parameter> buffer_;
    Expr value_;
};

/// A call of the C function `name`, which takes and returns scalars. `argument_types` are those that it declares. A
/// pure one has no effect and depends only on its arguments, so calls of it may be shared or moved.
HEDDLE_EXPORT Expr call_extern(Type result, const std::string &name, const std::vector<Expr> &arguments,
                               const std::vector<Type> &argument_types, bool is_pure = false,
                               SourceLocation where = SourceLocation::here());

/// The pointer that the call was given as its user context, to pass to an extern function or stage.
HEDDLE_EXPORT Expr user_context_value();

} // namespace heddle
