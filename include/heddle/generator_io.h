// A generator's Inputs and Outputs. From generate() on, each one is an ImageParam, a Func or an Expr, or an array of
// them.
#pragma once

#include <heddle/generator_param.h>

namespace heddle {

enum class ArgInfoKind { Scalar, Function, Buffer };
enum class ArgInfoDirection { Input, Output };

namespace detail {

struct TypeList {
    TypeList(Type only) : types{only} {}
    TypeList(halide_type_t only) : types{only} {}
    TypeList(std::vector<Type> all) : types(std::move(all)) {}
    TypeList(std::initializer_list<Type> all) : types(all) {}

    std::vector<Type> types;
};

/// What a caller gives to one Input: a value, or one for each element of an array.
struct HEDDLE_EXPORT GeneratorArgument {
    template <typename T>
    explicit GeneratorArgument(const T &value) {
        add(value);
    }

    std::vector<ImageParam> images;
    std::vector<Func> funcs; ///< Also one for each of `images`.
    std::vector<Parameter> scalars;
    std::vector<Expr> exprs; ///< Also one for each of `scalars`.

private:
    void add(const Parameter &parameter);
    void add(const ImageParam &image);
    void add(const Buffer<> &buffer);
    void add(const Func &func) { funcs.push_back(func); }
    void add(const Expr &expr) { exprs.push_back(expr); }
    template <typename T, int Dims>
    void add(const Buffer<T, Dims> &buffer) {
        add(static_cast<const Buffer<> &>(buffer));
    }
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    void add(T number) {
        add(constant_of(number));
    }
    template <typename T>
    void add(const GeneratorParam<T> &param) {
        add(param.value());
    }
    template <typename Array>
    auto add(const Array &array) -> decltype(array.at(0), void()) {
        for (const auto &element : array) add(element);
    }
};

/// An Input or an Output.
class HEDDLE_EXPORT GeneratorPort : public GeneratorMember {
    using Where = SourceLocation;

public:
    Type type(Where where = Where::here()) const;
    std::vector<Type> types(Where where = Where::here()) const;
    int dimensions(Where where = Where::here()) const;

    // For what the declaration left open, before generate().
    void set_type(const TypeList &types, Where where = Where::here());
    void set_dimensions(int dimensions, Where where = Where::here());
    void set_array_size(int size, Where where = Where::here());

protected:
    friend class heddle::GeneratorBase;

    template <typename T>
    GeneratorPort(const T * /*declared*/, ArgInfoDirection direction, const std::string &name, Where where)
        : GeneratorMember(name, where), direction_(direction), is_array_(std::is_array_v<T>) {
        using Element = std::remove_extent_t<T>;
        if constexpr (std::extent_v<T> != 0) size_ = std::extent_v<T>;
        if constexpr (!std::is_array_v<T>) size_ = 1;
        declare(static_cast<const Element *>(nullptr));
    }

    /// Tells a derived class that the handles have changed.
    virtual void publish() {}
    /// Refuses before they exist.
    void check_made(Where where) const;
    size_t checked_index(size_t index, Where where) const;
    size_t array_size(Where where) const;
    void resize_array(size_t size, Where where);
    void assign_output(const Func &func, Where where);
    void estimate_scalar(size_t index, const Expr &value, Where where);
    void estimate_dimension(const Var &dimension, const Expr &min, const Expr &extent, Where where);
    void estimate_region(const Region &estimates, Where where);

    template <typename Handle>
    std::vector<Handle> &handles() const {
        if constexpr (std::is_same_v<Handle, ImageParam>) {
            return images_;
        } else if constexpr (std::is_same_v<Handle, Func>) {
            return funcs_;
        } else {
            return exprs_;
        }
    }

    Expr initial_, min_, max_;

private:
    template <typename T, int Dims>
    void declare(const Buffer<T, Dims> * /*element*/) {
        kind_ = ArgInfoKind::Buffer;
        dimensions_ = Dims;
        if constexpr (!std::is_void_v<T>) types_ = {type_of<T>()};
    }
    void declare(const Func * /*element*/) { dimensions_ = -1; }
    void declare(const Expr * /*element*/) { kind_ = ArgInfoKind::Scalar; }
    template <typename T>
    void declare(const T * /*element*/) {
        if (is_input()) kind_ = ArgInfoKind::Scalar;
        types_ = {type_of<T>()};
    }

    bool is_input() const { return direction_ == ArgInfoDirection::Input; }
    std::string title() const;
    std::string element_name(size_t index) const;
    /// `known` is empty while it is open.
    void check_settable(const char *what, const std::string &known, const std::string &wanted, Where where) const;
    void check_fits(const Func &func, Where where) const;
    /// `property` is type, dim or size.
    void set_from_text(const std::string &property, const std::string &text);
    void bind(const GeneratorArgument &argument, Where where);
    /// Gives it handles of its own, unless it is bound.
    void make();
    void check_defined() const;

    ArgInfoDirection direction_;
    ArgInfoKind kind_ = ArgInfoKind::Function;
    bool is_array_, is_made_ = false;
    std::vector<Type> types_;        ///< Empty while unknown.
    int dimensions_ = 0, size_ = -1; ///< Negative while unknown.
    mutable std::vector<ImageParam> images_;
    mutable std::vector<Func> funcs_;
    mutable std::vector<Expr> exprs_;
    std::vector<Parameter> parameters_; ///< What a compiled pipeline takes for an Input.
};

/// Declared by a name, then any of its types and dimensions. An array's size may come first.
template <typename T, ArgInfoDirection Direction>
class ShapedPort : public GeneratorPort {
    using Name = const std::string &;
    using Where = SourceLocation;

public:
    explicit ShapedPort(Name name, int dimensions = -1, Where where = Where::here())
        : GeneratorPort(static_cast<const T *>(nullptr), Direction, name, where) {
        if (dimensions != -1) set_dimensions(dimensions, where);
    }
    ShapedPort(Name name, const TypeList &types, int dimensions = -1, Where where = Where::here())
        : ShapedPort(name, dimensions, where) {
        set_type(types, where);
    }
    ShapedPort(size_t size, Name name, int dimensions = -1, Where where = Where::here())
        : ShapedPort(name, dimensions, where) {
        set_array_size(static_cast<int>(size), where);
    }
    ShapedPort(size_t size, Name name, const TypeList &types, int dimensions = -1, Where where = Where::here())
        : ShapedPort(size, name, dimensions, where) {
        set_type(types, where);
    }
};

/// Declared by a name, then any of its default value and its range. An array's size may come first.
template <typename T>
class ValuedPort : public GeneratorPort {
    using Name = const std::string &;
    using Where = SourceLocation;
    using Value = std::remove_extent_t<T>;

public:
    explicit ValuedPort(Name name, Value initial = Value(), Where where = Where::here())
        : GeneratorPort(static_cast<const T *>(nullptr), ArgInfoDirection::Input, name, where) {
        if constexpr (!std::is_pointer_v<Value>) initial_ = constant_of(initial);
    }
    ValuedPort(Name name, Value initial, Value min, Value max, Where where = Where::here())
        : ValuedPort(name, initial, where) {
        min_ = constant_of(min);
        max_ = constant_of(max);
    }
    ValuedPort(size_t size, Name name, Value initial = Value(), Where where = Where::here())
        : ValuedPort(name, initial, where) {
        set_array_size(static_cast<int>(size), where);
    }
    ValuedPort(size_t size, Name name, Value initial, Value min, Value max, Where where = Where::here())
        : ValuedPort(name, initial, min, max, where) {
        set_array_size(static_cast<int>(size), where);
    }
};

template <typename Handle, typename Port>
class SinglePort : public Handle, public Port {
public:
    using Port::dimensions;
    using Port::name;
    using Port::Port;
    using Port::type;
    using Port::types;

private:
    void publish() override { Handle::operator=(this->template handles<Handle>()[0]); }
};

template <typename Handle, typename Port>
class ArrayPort : public Port {
    using Where = SourceLocation;

public:
    using Port::Port;

    size_t size(Where where = Where::here()) const { return this->array_size(where); }
    Handle &at(size_t index, Where where = Where::here()) const {
        return this->template handles<Handle>()[this->checked_index(index, where)];
    }
    Handle &operator[](size_t index) const { return at(index, this->where_); }
    auto begin(Where where = Where::here()) const {
        this->check_made(where);
        return this->template handles<Handle>().begin();
    }
    auto end() const { return this->template handles<Handle>().end(); }
};

template <typename T, typename Handle, typename Port>
using PortOf = std::conditional_t<std::is_array_v<T>, ArrayPort<Handle, Port>, SinglePort<Handle, Port>>;

/// Estimates go to every element of an array.
template <typename Base>
class ImagePort : public Base {
    using Where = SourceLocation;

public:
    using Base::Base;

    ImagePort &set_estimate(const Var &dimension, const Expr &min, const Expr &extent, Where where = Where::here()) {
        this->estimate_dimension(dimension, min, extent, where);
        return *this;
    }
    ImagePort &set_estimates(const Region &estimates, Where where = Where::here()) {
        this->estimate_region(estimates, where);
        return *this;
    }
};

template <typename Base>
class ScalarPort : public Base {
    using Where = SourceLocation;

public:
    using Base::Base;

    template <typename Value>
    void set_estimate(const Value &value, Where where = Where::here()) {
        for (size_t i = 0; i < this->array_size(where); i++) set_estimate(i, value, where);
    }
    template <typename Value>
    void set_estimate(size_t index, const Value &value, Where where = Where::here()) {
        if constexpr (!std::is_pointer_v<Value> && !std::is_null_pointer_v<Value>)
            this->estimate_scalar(index, GeneratorArgument(value).exprs.at(0), where);
    }
};

template <typename T, typename Element = std::remove_extent_t<T>>
struct InputBase {
    using Is = ScalarPort<PortOf<T, Expr, ValuedPort<T>>>;
};
template <typename T>
struct InputBase<T, Expr> {
    using Is = ScalarPort<PortOf<T, Expr, ShapedPort<T, ArgInfoDirection::Input>>>;
};
template <typename T>
struct InputBase<T, Func> {
    using Is = ImagePort<PortOf<T, Func, ShapedPort<T, ArgInfoDirection::Input>>>;
};
template <typename T, typename Value, int Dims>
struct InputBase<T, Buffer<Value, Dims>> {
    using Is = ImagePort<PortOf<T, ImageParam, ShapedPort<T, ArgInfoDirection::Input>>>;
};

template <typename T>
using OutputBase = ImagePort<PortOf<T, Func, ShapedPort<T, ArgInfoDirection::Output>>>;

} // namespace detail

/// `T` is a Buffer, Func, a scalar type, or Expr for a scalar whose type is set later; or an array of one of those.
template <typename T>
class GeneratorInput : public detail::InputBase<T>::Is {
    using Base = typename detail::InputBase<T>::Is;

public:
    using Base::Base;
};

/// `T` is a Buffer, Func or a scalar type, or an array of one of those.
template <typename T, bool IsArray = std::is_array_v<T>>
class GeneratorOutput : public detail::OutputBase<T> {
    using Base = detail::OutputBase<T>;
    using Where = SourceLocation;

public:
    using Base::Base;

    /// Makes that Func the output, in place of a definition.
    GeneratorOutput &operator=(const Func &func) {
        this->assign_output(func, this->where_);
        return *this;
    }
    GeneratorOutput &operator=(const GeneratorOutput &other) { // NOLINT(bugprone-unhandled-self-assignment)
        this->assign_output(other, this->where_);
        return *this;
    }
    template <typename Value, int Dims>
    GeneratorOutput &operator=(const Buffer<Value, Dims> &buffer) {
        (*this)(_) = buffer(_);
        return *this;
    }

    // Its buffer.
    operator OutputImageParam() const { return buffer(this->where_); }
    Dimension dim(int index, Where where = Where::here()) const { return buffer(where).dim(index, where); }
    Expr left(Where where = Where::here()) const { return buffer(where).left(where); }
    Expr right(Where where = Where::here()) const { return buffer(where).right(where); }
    Expr top(Where where = Where::here()) const { return buffer(where).top(where); }
    Expr bottom(Where where = Where::here()) const { return buffer(where).bottom(where); }
    Expr width(Where where = Where::here()) const { return buffer(where).width(where); }
    Expr height(Where where = Where::here()) const { return buffer(where).height(where); }
    Expr channels(Where where = Where::here()) const { return buffer(where).channels(where); }
    int host_alignment(Where where = Where::here()) const { return buffer(where).host_alignment(); }
    OutputImageParam set_host_alignment(int bytes, Where where = Where::here()) {
        return buffer(where).set_host_alignment(bytes, where);
    }

private:
    /// The buffers of a Tuple have one shape.
    OutputImageParam buffer(Where where) const {
        this->check_made(where);
        return this->output_buffers(where)[0];
    }
};

template <typename T>
class GeneratorOutput<T, true> : public detail::OutputBase<T> {
    using Base = detail::OutputBase<T>;

public:
    using Base::Base;

    /// For an array that was declared with no size.
    void resize(size_t size, SourceLocation where = SourceLocation::here()) { this->resize_array(size, where); }
};

} // namespace heddle
