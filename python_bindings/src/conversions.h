// Arguments that stand for a value of the language: a number for an Expr, an array for a Buffer, and so on.
#pragma once

#include "binding.h"
#include "exclusion.h"

namespace heddle::python {

/// `name` is its type in the stubs. `from` gives nothing for an object of another kind, and throws for one of the right
/// kind that cannot be used.
template <typename T>
struct Conversion;

#define HEDDLE_CONVERSION(T, stub_name)                                                                                \
    template <>                                                                                                        \
    struct Conversion<T> {                                                                                             \
        static constexpr auto name = nb::detail::const_name(stub_name);                                                \
        static std::optional<T> from(nb::handle object);                                                               \
    };
HEDDLE_CONVERSION(Expr, "ExprLike")
HEDDLE_CONVERSION(Tuple, "TupleLike")
HEDDLE_CONVERSION(Range, "RangeLike")
HEDDLE_CONVERSION(VarOrRVar, "LoopLike")
HEDDLE_CONVERSION(RVar, "RVar | RDom")
HEDDLE_CONVERSION(Buffer<>, "ArrayLike")
HEDDLE_CONVERSION(Func, "Func | ImageParam")
HEDDLE_CONVERSION(Stage, "Stage | Func")
HEDDLE_CONVERSION(Pipeline, "Pipeline | Func")
HEDDLE_CONVERSION(Target, "Target | str")
HEDDLE_CONVERSION(Argument, "ArgumentLike")
HEDDLE_CONVERSION(ExternFuncArgument, "Func | ImageParam | Buffer | ExprLike")
#undef HEDDLE_CONVERSION

/// A copy would take the line that makes it for the Expr's own.
Expr with_own_line(const Expr &value);

/// A bound function's argument. nanobind's casters cannot throw, so an error waits here until the value is used.
template <typename T>
class Like {
public:
    bool take(nb::handle object) noexcept {
        try {
            error_ = nullptr;
            value_.reset();
            if (std::optional<T> converted = Conversion<T>::from(object)) value_.emplace(std::move(*converted));
            return value_.has_value();
        } catch (...) {
            error_ = std::current_exception();
            return true;
        }
    }

    T get() const {
        if (error_) std::rethrow_exception(error_);
        if constexpr (std::is_same_v<T, Expr>) {
            return with_own_line(*value_);
        } else {
            return *value_;
        }
    }
    operator T() const { return get(); }

private:
    std::optional<T> value_;
    std::exception_ptr error_;
};

using Value = const Like<Expr> &;
template <typename T>
using Many = const std::vector<Like<T>> &;
using OptionalTarget = const std::optional<Like<Target>> &;

template <typename T>
std::vector<T> all(Many<T> given) {
    std::vector<T> values;
    values.reserve(given.size());
    for (const Like<T> &value : given) values.push_back(value.get());
    return values;
}

[[noreturn]] void refuse_kind(nb::handle object, const char *expected);

template <typename T>
T convert(nb::handle object) {
    std::optional<T> value = Conversion<T>::from(object);
    if (!value) refuse_kind(object, Conversion<T>::name.text);
    return std::move(*value);
}

inline bool is_list(nb::handle object) {
    return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr());
}

/// The elements of a tuple or a list, or else the one object.
template <typename T>
std::vector<T> convert_each(nb::handle objects) {
    std::vector<T> values;
    if (!is_list(objects)) return values.push_back(convert<T>(objects)), values;
    for (const nb::handle object : nb::tuple(objects)) values.push_back(convert<T>(object));
    return values;
}

/// `f(a, b)` or `f([a, b])`.
template <typename T>
std::vector<T> convert_arguments(const nb::args &objects) {
    return convert_each<T>(objects.size() == 1 ? nb::handle(objects[0]) : nb::handle(objects));
}

/// Whether it is an int or one of NumPy's, which an array of one element is not.
bool is_integer(nb::handle object);
bool is_real(nb::handle object);

using Exprs = nb::typed<nb::tuple, Expr, nb::ellipsis>;
Exprs to_tuple(const Tuple &values);

/// The subscript of a Func, an ImageParam or a Buffer.
struct Subscript {
    nb::handle object;
};

/// The object whose method is called, which a directive returns.
struct Self {
    nb::handle object;

    template <typename T>
    T &as() const {
        T *value = instance_of<T>(object);
        if (!value) refuse_kind(object, "an initialised object of this method's class");
        return *value;
    }
};

using Edits = nb::call_guard<Editing>;

} // namespace heddle::python

namespace nanobind::detail {

template <typename T>
struct type_caster<heddle::python::Like<T>> {
    NB_TYPE_CASTER(heddle::python::Like<T>, heddle::python::Conversion<T>::name)
    bool from_python(handle object, uint32_t /*flags*/, cleanup_list * /*cleanup*/) noexcept {
        return value.take(object);
    }
};

template <>
struct type_caster<heddle::python::Subscript> {
    NB_TYPE_CASTER(heddle::python::Subscript, const_name("ExprLike | collections.abc.Sequence[ExprLike]"))
    bool from_python(handle object, uint32_t /*flags*/, cleanup_list * /*cleanup*/) noexcept {
        value.object = object;
        return true;
    }
};

template <>
struct type_caster<heddle::python::Self> {
    NB_TYPE_CASTER(heddle::python::Self, const_name("typing.Self"))
    bool from_python(handle object, uint32_t /*flags*/, cleanup_list * /*cleanup*/) noexcept {
        value.object = object;
        return true;
    }
    static handle from_cpp(heddle::python::Self self, rv_policy /*policy*/, cleanup_list * /*cleanup*/) noexcept {
        return self.object.inc_ref();
    }
};

} // namespace nanobind::detail
