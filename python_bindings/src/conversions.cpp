#include "conversions.h"

#include "lang/handles.h"
#include "lang/nodes.h"
#include "loans.h"
#include "pending_update.h"

#include <fmt/core.h>

namespace heddle::python {

namespace {

/// An int32 if it fits, else an int64, else a uint64.
Expr integer_literal(nb::handle object) {
    const nb::int_ number(object);
    if (int32_t value = 0; nb::try_cast(number, value)) return {value, here()};
    if (int64_t value = 0; nb::try_cast(number, value)) return Expr(value, here());
    if (uint64_t value = 0; nb::try_cast(number, value)) return Expr(value, here());
    fail(ErrorKind::Definition, "An integer constant does not fit 64 bits.", "Write it as a float.");
}

template <typename T, typename Source, typename... Others>
std::optional<T> first_instance(nb::handle object) {
    if (const Source *source = instance_of<Source>(object)) {
        T value = *source;
        return value;
    }
    if constexpr (sizeof...(Others) > 0) {
        return first_instance<T, Others...>(object);
    } else {
        return std::nullopt;
    }
}

} // namespace

bool is_integer(nb::handle object) {
    return PyLong_Check(object.ptr()) || (PyIndex_Check(object.ptr()) && !nb::hasattr(object, "__len__"));
}

bool is_real(nb::handle object) {
    if (PyFloat_Check(object.ptr()) || is_integer(object)) return true;
    return nb::hasattr(object, "__float__") && !nb::hasattr(object, "__len__");
}

Expr with_own_line(const Expr &value) {
    return lang::Handles::expr(lang::Handles::node(value), lang::Handles::where(value));
}

void refuse_kind(nb::handle object, const char *expected) {
    throw nb::type_error(fmt::format("Expected {}, but got {}.", expected, nb::inst_name(object).c_str()).c_str());
}

Exprs to_tuple(const Tuple &values) {
    return Exprs(nb::tuple(nb::cast(values.as_vector())));
}

std::optional<Expr> Conversion<Expr>::from(nb::handle object) {
    if (const auto value = first_instance<Expr, Expr, Var, FuncRef, RVar, RDom, Param<>, FuncTupleElementRef>(object))
        return lang::Handles::expr(lang::Handles::node(*value), here());
    if (const auto *pending = instance_of<PendingUpdate>(object)) return Expr(pending->call); // Says why it cannot be.
    if (PyBool_Check(object.ptr()))
        return lang::Handles::expr(lang::make_constant(lang::to_ir(Bool()), object.is(Py_True)), here());
    if (is_integer(object)) return integer_literal(object);
    if (is_real(object)) return Expr(static_cast<float>(static_cast<double>(nb::float_(object))), here());
    if (std::string text; nb::try_cast(object, text)) return Expr(text, here());
    return std::nullopt;
}

std::optional<Tuple> Conversion<Tuple>::from(nb::handle object) {
    if (const auto *call = instance_of<FuncRef>(object); call && call->size() > 1) return Tuple(*call);
    if (is_list(object)) return Tuple(convert_each<Expr>(object), here());
    if (std::optional<Expr> only = Conversion<Expr>::from(object)) return Tuple(std::move(*only));
    return std::nullopt;
}

std::optional<Range> Conversion<Range>::from(nb::handle object) {
    if (!is_list(object)) return first_instance<Range, Range>(object);
    if (nb::len(object) != 2) return std::nullopt;
    const auto bound = [&](int i) { return object[i].is_none() ? Expr() : convert<Expr>(object[i]); };
    return Range(bound(0), bound(1));
}

std::optional<VarOrRVar> Conversion<VarOrRVar>::from(nb::handle object) {
    std::optional<VarOrRVar> loop = first_instance<VarOrRVar, Var, RVar, RDom, VarOrRVar>(object);
    if (loop) loop->location = here();
    return loop;
}

std::optional<RVar> Conversion<RVar>::from(nb::handle object) {
    return first_instance<RVar, RVar, RDom>(object);
}

std::optional<Buffer<>> Conversion<Buffer<>>::from(nb::handle object) {
    if (const auto *buffer = instance_of<Buffer<>>(object)) return *buffer;
    if (!is_array(object)) return std::nullopt;
    return wrap_array(object, "", Tracking::EachCall);
}

std::optional<Func> Conversion<Func>::from(nb::handle object) {
    if (const auto *image = instance_of<ImageParam>(object)) return image->operator Func();
    return first_instance<Func, Func>(object);
}

std::optional<Stage> Conversion<Stage>::from(nb::handle object) {
    return first_instance<Stage, Stage, Func>(object);
}

std::optional<Pipeline> Conversion<Pipeline>::from(nb::handle object) {
    return first_instance<Pipeline, Pipeline, Func>(object);
}

std::optional<Target> Conversion<Target>::from(nb::handle object) {
    if (std::string text; nb::try_cast(object, text)) return Target(text, here());
    return first_instance<Target, Target>(object);
}

std::optional<Argument> Conversion<Argument>::from(nb::handle object) {
    return first_instance<Argument, Argument, OutputImageParam, Param<>, Buffer<>, Parameter>(object);
}

std::optional<ExternFuncArgument> Conversion<ExternFuncArgument>::from(nb::handle object) {
    if (std::optional<Expr> value = Conversion<Expr>::from(object)) return ExternFuncArgument(std::move(*value));
    if (const auto *image = instance_of<ImageParam>(object)) return ExternFuncArgument(*image);
    return first_instance<ExternFuncArgument, Func, Buffer<>>(object);
}

} // namespace heddle::python
