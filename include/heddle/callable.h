// A compiled pipeline that takes its arguments on each call.
#pragma once

#include <heddle/buffer.h>
#include <heddle/float16.h>
#include <heddle/jit_handlers.h>

#include <array>
#include <functional>
#include <memory>

namespace heddle {

namespace driver {
class CompiledPipeline;
}

namespace detail {

/// One argument of a call. Only `value` is null when a signature is checked.
struct CallArgument {
    const void *value;  ///< A halide_buffer_t, or the scalar.
    halide_type_t type; ///< With 0 bits, a buffer whose type is not known statically.
    int dimensions;     ///< -1 if not known statically.
    bool is_buffer;
};

template <typename T>
halide_type_t static_type_of() {
    if constexpr (std::is_void_v<T>) {
        return {};
    } else {
        return Runtime::ElementType<std::remove_const_t<T>>::value;
    }
}

/// Says how a C++ type is passed. `value` may be null.
template <typename T>
CallArgument describe(const T *value) {
    return {value, static_type_of<T>(), 0, false};
}
template <typename T, int Dims>
CallArgument describe(const Buffer<T, Dims> *value) {
    return {value && value->defined() ? value->raw_buffer() : nullptr, static_type_of<T>(), Dims, true};
}
template <typename T, int Dims>
CallArgument describe(const Runtime::Buffer<T, Dims> *value) {
    return {value ? value->raw_buffer() : nullptr, static_type_of<T>(), Dims, true};
}
inline CallArgument describe(halide_buffer_t *const *value) {
    return {value ? *value : nullptr, {}, -1, true};
}
inline CallArgument describe(const halide_buffer_t *const *value) {
    return {value ? *value : nullptr, {}, -1, true};
}
inline CallArgument describe(const std::nullptr_t * /*value*/) {
    static constexpr void *null = nullptr;
    return describe(&null);
}

template <typename... Args>
inline constexpr bool starts_with_context = false;
template <typename First, typename... Rest>
inline constexpr bool starts_with_context<First *, Rest...> = std::is_base_of_v<JITUserContext, First>;

} // namespace detail

/// Made by compile_to_callable. It is immutable: later changes to the Funcs, their schedules, their handlers or their
/// Params' values do not reach it, and any number of threads may call it at once. Copies share it.
class HEDDLE_EXPORT Callable {
public:
    Callable() = default;

    bool defined() const { return compiled_ != nullptr; }

    /// Takes a JITUserContext pointer if wanted, the inputs in the order that was listed, and then a buffer for each
    /// output and Tuple element. A buffer is a Buffer, a Runtime::Buffer or a halide_buffer_t pointer; a scalar has
    /// exactly its Param's type. Returns 0, or throws a RuntimeError; with a custom_error, tells that instead and
    /// returns a negative heddle_status.
    template <typename... Args>
    int operator()(const Args &...arguments) const {
        if constexpr (detail::starts_with_context<Args...>) {
            return call_with(arguments...);
        } else {
            return call_with(nullptr, arguments...);
        }
    }

    /// Throws at once if the types cannot be those of a call.
    template <typename First, typename... Rest>
    std::function<int(First, Rest...)> make_std_function() const {
        if constexpr (detail::starts_with_context<First>) {
            check_types<std::decay_t<Rest>...>();
        } else {
            check_types<std::decay_t<First>, std::decay_t<Rest>...>();
        }
        return *this;
    }

private:
    friend class Pipeline;
    Callable(std::shared_ptr<const driver::CompiledPipeline> compiled, const JITHandlers &handlers)
        : compiled_(std::move(compiled)), handlers_(handlers) {}

    template <typename... Args>
    int call_with(const JITUserContext *context, const Args &...arguments) const {
        const std::array<detail::CallArgument, sizeof...(Args)> described{detail::describe(&arguments)...};
        return call(context, described.data(), described.size());
    }
    template <typename... Args>
    void check_types() const {
        const std::array<detail::CallArgument, sizeof...(Args)> described{
            detail::describe(static_cast<const Args *>(nullptr))...};
        check(described.data(), described.size());
    }

    void check(const detail::CallArgument *arguments, size_t count) const;
    int call(const JITUserContext *context, const detail::CallArgument *arguments, size_t count) const;

    std::shared_ptr<const driver::CompiledPipeline> compiled_;
    JITHandlers handlers_;
};

} // namespace heddle
