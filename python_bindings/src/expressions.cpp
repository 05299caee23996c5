// Expr, the variables, and the operators that they share.
#include "conversions.h"
#include "lang/handles.h"
#include "lang/nodes.h"
#include "pending_update.h"

#include <fmt/core.h>
#include <heddle/math_functions.h>
#include <heddle/operators.h>

namespace heddle::python {

namespace {

/// As in C++, a bare int takes the type of the other side.
struct Operator {
    Expr (*general)(Expr, Expr);
    Expr (*int_right)(Expr, int);
    Expr (*int_left)(int, Expr);

    template <typename Generic>
    Operator(Generic body) : general(body), int_right(body), int_left(body) {}

    Expr operator()(nb::handle a, nb::handle b) const {
        const auto literal = [](nb::handle side, int &value) {
            return !PyBool_Check(side.ptr()) && is_integer(side) && nb::try_cast(nb::int_(side), value);
        };
        if (int value = 0; literal(b, value)) return int_right(convert<Expr>(a), value);
        if (int value = 0; literal(a, value)) return int_left(value, convert<Expr>(b));
        return general(convert<Expr>(a), convert<Expr>(b));
    }
};

/// Null unless `f[x] op other` can only be part of an update.
nb::object pending_update(nb::handle self, char operation, nb::handle other) {
    const auto *call = instance_of<FuncRef>(self);
    if (!call) return {};
    const lang::Function &function = *lang::Handles::function(*call);
    if (!function.stages.empty() && function.types.size() == 1) return {};
    return nb::cast(PendingUpdate{*call, operation, convert<Tuple>(other)});
}

bool is_operand(nb::handle object) {
    return nb::isinstance<Operand>(object) || is_real(object);
}

/// `update` is the operator's character if it has a compound assignment.
void add_operator(nb::handle type, const std::string &name, bool has_reverse, Operator apply, char update = 0) {
    const auto signature = [](const std::string &method) {
        return fmt::format("def {}(self, other: TupleLike, /) -> Expr", method);
    };
    const std::string forward = "__" + name + "__", reverse = "__r" + name + "__";
    add_method(
        type, forward.c_str(),
        [apply, update](nb::handle self, nb::handle other) -> nb::object {
            if (nb::object pending = update ? pending_update(self, update, other) : nb::object()) return pending;
            return is_operand(other) ? nb::cast(apply(self, other)) : nb::not_implemented();
        },
        nb::is_operator(), nb::sig(signature(forward).c_str()));
    if (!has_reverse) return;
    add_method(
        type, reverse.c_str(),
        [apply](nb::handle self, nb::handle other) -> nb::object {
            return is_operand(other) ? nb::cast(apply(other, self)) : nb::not_implemented();
        },
        nb::is_operator(), nb::sig(signature(reverse).c_str()));
}

void add_operators(nb::class_<Operand> &type) {
#define HEDDLE_OPERATOR(symbol) [](auto a, auto b) -> Expr { return std::move(a) symbol std::move(b); }
    add_operator(type, "add", true, HEDDLE_OPERATOR(+), '+');
    add_operator(type, "sub", true, HEDDLE_OPERATOR(-), '-');
    add_operator(type, "mul", true, HEDDLE_OPERATOR(*), '*');
    add_operator(type, "truediv", true, HEDDLE_OPERATOR(/), '/');
    add_operator(type, "mod", true, HEDDLE_OPERATOR(%));
    add_operator(type, "lshift", true, HEDDLE_OPERATOR(<<));
    add_operator(type, "rshift", true, HEDDLE_OPERATOR(>>));
    add_operator(type, "and", true, HEDDLE_OPERATOR(&));
    add_operator(type, "or", true, HEDDLE_OPERATOR(|));
    add_operator(type, "xor", true, HEDDLE_OPERATOR(^));
    add_operator(type, "lt", false, HEDDLE_OPERATOR(<));
    add_operator(type, "le", false, HEDDLE_OPERATOR(<=));
    add_operator(type, "gt", false, HEDDLE_OPERATOR(>));
    add_operator(type, "ge", false, HEDDLE_OPERATOR(>=));
    add_operator(type, "eq", false, HEDDLE_OPERATOR(==));
    add_operator(type, "ne", false, HEDDLE_OPERATOR(!=));
#undef HEDDLE_OPERATOR
    add_operator(type, "floordiv", true, [](auto a, auto b) -> Expr {
        const Expr quotient = std::move(a) / std::move(b);
        return quotient.type().is_float() ? floor(quotient) : quotient;
    });
    add_operator(type, "pow", true, [](auto a, auto b) -> Expr { return pow(Expr(std::move(a)), Expr(std::move(b))); });

    type.def("__neg__", [](Value self) { return -self.get(); })
        .def("__pos__", [](Value self) { return self.get(); })
        .def("__invert__", [](Value self) { return ~self.get(); })
        .def("logical_not", [](Value self) { return !self.get(); })
        .def("__hash__", [](nb::handle self) { return reinterpret_cast<uintptr_t>(self.ptr()); })
        .def("__bool__", [](nb::handle) -> bool {
            throw nb::value_error("An expression has no truth value until its pipeline runs.\nUse select() for `if`, "
                                  "and &, | and ~ for `and`, `or` and `not`, with each comparison in parentheses.");
        });
    type.attr("__array_ufunc__") = nb::none(); // So that NumPy's scalars leave the operators to it.
}

void bind_variables(nb::module_ &module, nb::handle operand) {
    nb::class_<Var>(module, "Var", operand, "A dimension of a Func. Vars with equal names are the same Var.")
        .def(nb::init())
        .def(nb::init<std::string>(), "name"_a)
        .def("name", &Var::name)
        .def("same_as", &Var::same_as)
        .def("is_implicit", [](const Var &self) { return self.is_implicit(); })
        .def("implicit_index", [](const Var &self) { return self.implicit_index(); })
        .def("is_placeholder", [](const Var &self) { return self.is_placeholder(); })
        .def_static("implicit", &Var::implicit)
        .def_static("outermost", &Var::outermost)
        .def("__str__", &Var::name)
        .def("__repr__", [](const Var &self) { return fmt::format("<heddle.Var '{}'>", self.name()); });

    nb::class_<RVar>(module, "RVar", operand, "One dimension of an RDom, or a name for a loop that is made from one.")
        .def(nb::init())
        .def(nb::init<std::string>(), "name"_a)
        .def("__init__", [](RVar *self, const Like<RVar> &only) { new (self) RVar(only.get()); })
        .def("name", &RVar::name)
        .def("min", [](const RVar &self) { return self.min(here()); })
        .def("extent", [](const RVar &self) { return self.extent(here()); })
        .def("__repr__", [](const RVar &self) { return fmt::format("<heddle.RVar '{}'>", self.name()); });

    nb::class_<RDom>(module, "RDom", operand, "A box of points that an update visits in order, x fastest.")
        .def(nb::init())
        .def(
            "__init__", [](RDom *self, const Buffer<> &buffer) { new (self) RDom(buffer, here()); }, "buffer"_a)
        .def(
            "__init__", [](RDom *self, const OutputImageParam &image) { new (self) RDom(image, here()); },
            "image_param"_a)
        .def(
            "__init__",
            [](RDom *self, Many<Range> region, const std::string &name) { new (self) RDom(all(region), name, here()); },
            "region"_a, "name"_a = "", "From a (min, extent) for each dimension.")
        .def("defined", &RDom::defined)
        .def("same_as", &RDom::same_as)
        .def("dimensions", &RDom::dimensions)
        .def("__len__", &RDom::dimensions)
        .def("__getitem__",
             [](const RDom &self, int index) {
                 if (index < 0 || index >= self.dimensions()) throw nb::index_error("The RDom has no such dimension.");
                 return self[index];
             })
        .def(
            "where", [](RDom &self, Value predicate) { self.where(predicate); }, "predicate"_a, Edits(),
            "Leaves out the points where the predicate is false.")
        .def_ro("x", &RDom::x)
        .def_ro("y", &RDom::y)
        .def_ro("z", &RDom::z)
        .def_ro("w", &RDom::w)
        .def("__repr__",
             [](const RDom &self) { return fmt::format("<heddle.RDom, {}-dimensional>", self.dimensions()); });

    nb::class_<VarOrRVar>(module, "VarOrRVar", "A loop, as a directive names it.")
        .def(nb::init<const std::string &, bool>(), "name"_a, "is_rvar"_a)
        .def("__init__", [](VarOrRVar *self, const Like<VarOrRVar> &loop) { new (self) VarOrRVar(loop.get()); })
        .def("name", &VarOrRVar::name)
        .def_ro("var", &VarOrRVar::var)
        .def_ro("rvar", &VarOrRVar::rvar)
        .def_ro("is_rvar", &VarOrRVar::is_rvar);
}

} // namespace

void bind_expressions(nb::module_ &module) {
    nb::class_<Operand> operand(module, "_Operand", "Whatever can stand in an expression.");
    add_operators(operand);
    const nb::handle base = operand;

    nb::class_<Expr>(module, "Expr", base, "An immutable, typed expression. A Python float is a float32.")
        .def(nb::init())
        .def("__init__", [](Expr *self, Value value) { new (self) Expr(value.get()); })
        .def("type", [](const Expr &self) { return self.type(here()); })
        .def("defined", &Expr::defined)
        .def("same_as", &Expr::same_as)
        .def("__repr__", [](const Expr &self) {
            return fmt::format("<heddle.Expr {}>",
                               self.defined() ? lang::to_string(lang::Handles::node(self)) : "(undefined)");
        });
    nb::class_<PendingUpdate>(module, "_PendingUpdate", base); // NOLINT(bugprone-unused-raii)
    bind_variables(module, base);

    nb::class_<Range>(module, "Range", "The coordinates from min to min + extent - 1.")
        .def(nb::init())
        .def(
            "__init__", [](Range *self, Value min, Value extent) { new (self) Range(min, extent); }, "min"_a,
            "extent"_a)
        .def("__init__", [](Range *self, const Like<Range> &pair) { new (self) Range(pair.get()); })
        .def_prop_rw(
            "min", [](const Range &self) { return self.min; }, [](Range &self, Value min) { self.min = min.get(); })
        .def_prop_rw(
            "extent", [](const Range &self) { return self.extent; },
            [](Range &self, Value extent) { self.extent = extent.get(); });
}

} // namespace heddle::python
