// What Pipeline::set_jit_externs binds the name of an extern function or stage to.
#pragma once

#include <heddle/pipeline.h>

namespace heddle {

/// The types of a C function's result and parameters. Every pointer is a Handle.
class ExternSignature {
public:
    ExternSignature() = default;
    ExternSignature(const Type &result, bool returns_void, std::vector<Type> parameters)
        : result_(result), returns_void_(returns_void), parameters_(std::move(parameters)) {}
    template <typename Result, typename... Parameters>
    explicit ExternSignature(Result (* /*function*/)(Parameters...))
        : returns_void_(std::is_void_v<Result>), parameters_{type_of<Parameters>()...} {
        if constexpr (!std::is_void_v<Result>) result_ = type_of<Result>();
    }

    const Type &ret_type() const { return result_; }
    bool is_void_return() const { return returns_void_; }
    const std::vector<Type> &arg_types() const { return parameters_; }

private:
    Type result_;
    bool returns_void_ = false;
    std::vector<Type> parameters_;
};

class ExternCFunction {
public:
    ExternCFunction() = default;
    ExternCFunction(void *address, ExternSignature signature) : address_(address), signature_(std::move(signature)) {}
    template <typename Result, typename... Parameters>
    ExternCFunction(Result (*function)(Parameters...))
        : ExternCFunction(reinterpret_cast<void *>(function), ExternSignature(function)) {}

    void *address() const { return address_; }
    const ExternSignature &signature() const { return signature_; }

private:
    void *address_ = nullptr;
    ExternSignature signature_;
};

/// A C function, or a pipeline. As an extern stage, a pipeline takes its inputs in the order of infer_arguments(),
/// and then user_context_value() if wanted.
class JITExtern {
public:
    explicit JITExtern(Pipeline pipeline) : pipeline_(std::move(pipeline)) {}
    explicit JITExtern(const Func &func) : pipeline_(func) {}
    explicit JITExtern(ExternCFunction function) : function_(std::move(function)) {}
    template <typename Result, typename... Parameters>
    explicit JITExtern(Result (*function)(Parameters...)) : function_(function) {}

    /// Undefined for a C function.
    const Pipeline &pipeline() const { return pipeline_; }
    const ExternCFunction &extern_c_function() const { return function_; }

private:
    Pipeline pipeline_;
    ExternCFunction function_;
};

} // namespace heddle
