// A pipeline's inputs, and what it demands of the shapes of its buffers.
#pragma once

#include <heddle/parameter.h>
#include <heddle/var.h>

#include <cstring>

namespace heddle {

class Func;
enum class MemoryType;

/// The part of Param<T> that does not depend on T.
class HEDDLE_EXPORT ScalarParam : public Parameter {
protected:
    ScalarParam(Type type, const std::string &name, SourceLocation where) : Parameter(type, false, 0, name, where) {}
    ScalarParam(const ScalarParam &other, Type required, SourceLocation where);
};

/// A scalar input. It is 0 until it is set. Param<> takes its type at run time.
template <typename T = void>
class Param : public ScalarParam {
    struct Untyped {};
    using Value = std::conditional_t<std::is_void_v<T>, Untyped, T>;

public:
    static constexpr bool has_static_type = !std::is_void_v<T>;
    static constexpr Type static_type() { return type_of<Value>(); }

    Param(SourceLocation where = SourceLocation::here()) : ScalarParam(type_of<Value>(), "", where) {}
    explicit Param(const std::string &name, SourceLocation where = SourceLocation::here())
        : ScalarParam(type_of<Value>(), name, where) {}
    /// Text is a name, not a value for a bool. A template, so that the literal 0 is still a value.
    template <typename Char, std::enable_if_t<std::is_same_v<Char, char>, int> = 0>
    explicit Param(const Char *name, SourceLocation where = SourceLocation::here()) : Param(std::string(name), where) {}
    template <typename U = T, std::enable_if_t<!std::is_pointer_v<U>, int> = 0>
    explicit Param(Value value, SourceLocation where = SourceLocation::here()) : Param("", value, where) {}
    Param(const std::string &name, Value value, SourceLocation where = SourceLocation::here()) : Param(name, where) {
        set(value, where);
    }
    Param(Value value, Expr min, Expr max, SourceLocation where = SourceLocation::here())
        : Param("", value, std::move(min), std::move(max), where) {}
    Param(const std::string &name, Value value, Expr min, Expr max, SourceLocation where = SourceLocation::here())
        : Param(name, value, where) {
        set_range(std::move(min), std::move(max));
    }
    explicit Param(Type type, const std::string &name = "", SourceLocation where = SourceLocation::here())
        : ScalarParam(type, name, where) {
        static_assert(!has_static_type, "Only Param<> takes a Type");
    }
    template <typename U, std::enable_if_t<std::is_void_v<T> != std::is_void_v<U>, int> = 0>
    Param(const Param<U> &other, SourceLocation where = SourceLocation::here())
        : ScalarParam(other, type_of<std::conditional_t<std::is_void_v<T>, U, T>>(), where) {}

    template <typename U = T>
    U get(SourceLocation where = SourceLocation::here()) const {
        return scalar<U>(where);
    }
    template <typename U>
    void set(const U &value, SourceLocation where = SourceLocation::here()) {
        store(value, false, where);
    }
    template <typename U>
    void set_estimate(const U &value, SourceLocation where = SourceLocation::here()) {
        store(value, true, where);
    }

private:
    template <typename U>
    void store(const U &value, bool is_estimate, SourceLocation where) {
        if constexpr (std::is_void_v<T> || (std::is_arithmetic_v<T> && std::is_arithmetic_v<U>)) {
            write(type_of<U>(), &value, is_estimate, where);
        } else {
            const auto converted = static_cast<T>(value);
            write(type_of<T>(), &converted, is_estimate, where);
        }
    }
};

/// One dimension of an input or output buffer. The setters state what every buffer passed must satisfy.
class HEDDLE_EXPORT Dimension {
public:
    Expr min(SourceLocation where = SourceLocation::here()) const;
    Expr extent(SourceLocation where = SourceLocation::here()) const;
    Expr max(SourceLocation where = SourceLocation::here()) const;
    Expr stride(SourceLocation where = SourceLocation::here()) const;

    Dimension set_min(Expr min);
    Dimension set_extent(Expr extent);
    Dimension set_bounds(Expr min, Expr extent);
    /// With an undefined Expr, dimension 0 is no longer expected to be dense.
    Dimension set_stride(Expr stride);
    Dimension set_estimate(Expr min, Expr extent);
    Expr min_estimate() const;
    Expr extent_estimate() const;

    /// Another dimension of the same buffer.
    Dimension dim(int index, SourceLocation where = SourceLocation::here()) const;

private:
    friend class OutputImageParam;
    Dimension(Parameter buffer, int index, SourceLocation where);

    Parameter buffer_;
    int index_;
};

/// The buffer that a Func is realized into, as the pipeline sees it.
class HEDDLE_EXPORT OutputImageParam : public Parameter {
public:
    OutputImageParam() = default;

    Dimension dim(int index, SourceLocation where = SourceLocation::here()) const { return {*this, index, where}; }
    Expr left(SourceLocation where = SourceLocation::here()) const { return dim(0, where).min(where); }
    Expr right(SourceLocation where = SourceLocation::here()) const { return dim(0, where).max(where); }
    Expr top(SourceLocation where = SourceLocation::here()) const { return dim(1, where).min(where); }
    Expr bottom(SourceLocation where = SourceLocation::here()) const { return dim(1, where).max(where); }
    Expr width(SourceLocation where = SourceLocation::here()) const { return dim(0, where).extent(where); }
    Expr height(SourceLocation where = SourceLocation::here()) const { return dim(1, where).extent(where); }
    Expr channels(SourceLocation where = SourceLocation::here()) const { return dim(2, where).extent(where); }
    OutputImageParam &set_estimates(const Region &estimates, SourceLocation where = SourceLocation::here());
    OutputImageParam &set_host_alignment(int bytes, SourceLocation where = SourceLocation::here()) {
        Parameter::set_host_alignment(bytes, where);
        return *this;
    }
    /// Only Auto and Heap, which both mean the memory that the caller passes.
    OutputImageParam &store_in(MemoryType memory, SourceLocation where = SourceLocation::here());
};

/// An input buffer that is given when the pipeline runs.
class HEDDLE_EXPORT ImageParam : public OutputImageParam {
public:
    ImageParam() = default;
    ImageParam(Type type, int dimensions, const std::string &name = "", SourceLocation where = SourceLocation::here());
    /// Reads that parameter's buffer.
    explicit ImageParam(const Parameter &buffer, SourceLocation where = SourceLocation::here());

    void set(const Buffer<> &buffer, SourceLocation where = SourceLocation::here());
    Buffer<> get() const;
    void reset();

    Expr operator()(std::vector<Expr> coordinates = {}, SourceLocation where = SourceLocation::here()) const;
    Expr operator()(const std::vector<Var> &coordinates, SourceLocation where = SourceLocation::here()) const;
    template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
    Expr operator()(Expr first, Rest &&...rest) const {
        return (*this)(detail::collect(std::move(first), std::forward<Rest>(rest)...), SourceLocation{});
    }

    /// The Func, over `_0`, `_1`, ..., through which every call reads the buffer.
    operator Func() const;
    Func in(const Func &consumer, SourceLocation where = SourceLocation::here());
    Func in(const std::vector<Func> &consumers, SourceLocation where = SourceLocation::here());
    Func in(SourceLocation where = SourceLocation::here());
    void trace_loads();
    ImageParam &add_trace_tag(const std::string &tag);

private:
    std::shared_ptr<lang::Function> function_;
};

} // namespace heddle
