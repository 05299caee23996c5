// A pipeline's argument, whatever its kind. Param and ImageParam are the usual ways to make one.
#pragma once

#include <heddle/buffer.h>
#include <heddle/expr.h>

namespace heddle {

/// What is known of an argument before a call. An undefined Expr means nothing.
struct HEDDLE_EXPORT ArgumentEstimates {
    Expr scalar_def, scalar_min, scalar_max, scalar_estimate;
    Region buffer_estimates;

    bool operator==(const ArgumentEstimates &other) const;
};

/// What Param, ImageParam and an output buffer have in common. Copies share it.
class HEDDLE_EXPORT Parameter {
public:
    Parameter() = default;
    /// An empty name is replaced by a new one.
    Parameter(Type type, bool is_buffer, int dimensions, const std::string &name = "",
              SourceLocation where = SourceLocation::here());

    bool defined() const { return parameter_ != nullptr; }
    bool same_as(const Parameter &other) const { return parameter_ == other.parameter_; }
    const std::string &name() const;
    Type type() const;
    bool is_buffer() const;
    int dimensions() const;
    Parameter &parameter() { return *this; }
    Parameter parameter() const { return *this; }
    ArgumentEstimates get_argument_estimates() const;

    // For a scalar.

    /// `T` must be its type.
    template <typename T>
    T scalar(SourceLocation where = SourceLocation::here()) const {
        T value{};
        read(type_of<T>(), &value, where);
        return value;
    }
    template <typename T>
    void set_scalar(T value, SourceLocation where = SourceLocation::here()) {
        write(type_of<T>(), &value, false, where);
    }
    /// A value outside the range is refused when the pipeline runs. An undefined Expr is no limit.
    void set_range(Expr min, Expr max);
    void set_min_value(Expr min);
    void set_max_value(Expr max);
    Expr min_value() const;
    Expr max_value() const;
    Expr estimate() const;

    // For a buffer. Dimension describes the constraints.

    /// Undefined while none is bound.
    Buffer<> buffer() const;
    void set_buffer(const Buffer<> &buffer, SourceLocation where = SourceLocation::here());
    void set_min_constraint(int dimension, Expr min);
    void set_extent_constraint(int dimension, Expr extent);
    void set_stride_constraint(int dimension, Expr stride);
    void set_min_constraint_estimate(int dimension, Expr min);
    void set_extent_constraint_estimate(int dimension, Expr extent);
    Expr min_constraint(int dimension) const;
    Expr extent_constraint(int dimension) const;
    Expr stride_constraint(int dimension) const;
    Expr min_constraint_estimate(int dimension) const;
    Expr extent_constraint_estimate(int dimension) const;
    /// A buffer whose element at the mins is not aligned to `bytes`, a power of two, is refused when the pipeline runs.
    void set_host_alignment(int bytes, SourceLocation where = SourceLocation::here());
    /// An element's size, unless it was set.
    int host_alignment() const;

protected:
    /// Converts the value to the parameter's type, and refuses one that an integer type cannot hold.
    void write(Type type, const void *value, bool is_estimate, SourceLocation where);
    void read(Type type, void *value, SourceLocation where) const;

private:
    friend struct lang::Handles;

    std::shared_ptr<lang::Parameter> parameter_;
};

/// An entry of a compiled pipeline's argument list.
struct HEDDLE_EXPORT Argument {
    enum Kind { InputScalar, InputBuffer, OutputBuffer };

    std::string name;
    Kind kind = InputScalar;
    uint8_t dimensions = 0;
    Type type;
    ArgumentEstimates argument_estimates;

    Argument() = default;
    Argument(std::string argument_name, Kind argument_kind, const Type &argument_type, int argument_dimensions,
             ArgumentEstimates estimates = {})
        : name(std::move(argument_name)), kind(argument_kind), dimensions(static_cast<uint8_t>(argument_dimensions)),
          type(argument_type), argument_estimates(std::move(estimates)) {}
    Argument(const Parameter &parameter);
    template <typename T, int Dims>
    Argument(const Buffer<T, Dims> &buffer)
        : Argument(buffer.name(), InputBuffer, buffer.type(), buffer.dimensions()) {}

    bool is_buffer() const { return kind != InputScalar; }
    bool is_scalar() const { return kind == InputScalar; }
    bool is_input() const { return kind != OutputBuffer; }
    bool is_output() const { return kind == OutputBuffer; }
    bool operator==(const Argument &other) const {
        return name == other.name && kind == other.kind && dimensions == other.dimensions && type == other.type &&
               argument_estimates == other.argument_estimates;
    }
};

} // namespace heddle
