// The free functions of the language. Those that take any number of arguments are finished in _functions.py.
#include "conversions.h"

#include <heddle/boundary_conditions.h>
#include <heddle/fixed_point.h>
#include <heddle/inline_reductions.h>
#include <heddle/math_functions.h>
#include <heddle/operators.h>

namespace heddle::python {

namespace {

template <typename Signature>
struct Entry {
    const char *name;
    Signature *function;
    const char *doc;
};

#define HEDDLE_ENTRY(name, doc) {#name, name, doc}

const Entry<Expr(Expr)> unary[] = {
    HEDDLE_ENTRY(abs, "Of a signed integer, it has the unsigned type of the same width."),
    HEDDLE_ENTRY(acos, "The inverse cosine."),
    HEDDLE_ENTRY(acosh, "The inverse hyperbolic cosine."),
    HEDDLE_ENTRY(asin, "The inverse sine."),
    HEDDLE_ENTRY(asinh, "The inverse hyperbolic sine."),
    HEDDLE_ENTRY(atan, "The inverse tangent."),
    HEDDLE_ENTRY(atanh, "The inverse hyperbolic tangent."),
    HEDDLE_ENTRY(ceil, "Rounds up, as a float."),
    HEDDLE_ENTRY(cos, "The cosine."),
    HEDDLE_ENTRY(cosh, "The hyperbolic cosine."),
    HEDDLE_ENTRY(count_leading_zeros, "How many zero bits are above the highest one."),
    HEDDLE_ENTRY(count_trailing_zeros, "How many zero bits are below the lowest one."),
    HEDDLE_ENTRY(erf, "The error function."),
    HEDDLE_ENTRY(exp, "e to that power."),
    HEDDLE_ENTRY(fast_cos, "An approximate cosine."),
    HEDDLE_ENTRY(fast_exp, "An approximate exp, in float32."),
    HEDDLE_ENTRY(fast_inverse, "An approximate reciprocal, in float32."),
    HEDDLE_ENTRY(fast_inverse_sqrt, "An approximate reciprocal square root, in float32."),
    HEDDLE_ENTRY(fast_log, "An approximate log, in float32."),
    HEDDLE_ENTRY(fast_sin, "An approximate sine."),
    HEDDLE_ENTRY(floor, "Rounds down, as a float."),
    HEDDLE_ENTRY(fract, "The fractional part, with the argument's sign."),
    HEDDLE_ENTRY(is_finite, "Whether it is neither infinite nor NaN."),
    HEDDLE_ENTRY(is_inf, "Whether it is infinite."),
    HEDDLE_ENTRY(is_nan, "Whether it is NaN."),
    HEDDLE_ENTRY(likely, "Marks the operand of a min, max or select that a loop's steady state takes."),
    HEDDLE_ENTRY(likely_if_innermost, "The same as likely."),
    HEDDLE_ENTRY(log, "The natural logarithm."),
    HEDDLE_ENTRY(popcount, "How many bits are set."),
    HEDDLE_ENTRY(round, "Rounds to nearest, ties to even, as a float."),
    HEDDLE_ENTRY(sin, "The sine."),
    HEDDLE_ENTRY(sinh, "The hyperbolic sine."),
    HEDDLE_ENTRY(sqrt, "The square root."),
    HEDDLE_ENTRY(strict_float, "Forbids fused multiply-adds, and whatever fast_math allows, within it."),
    HEDDLE_ENTRY(tan, "The tangent."),
    HEDDLE_ENTRY(tanh, "The hyperbolic tangent."),
    HEDDLE_ENTRY(trunc, "Rounds towards zero, as a float."),
    {"logical_not", operator!, "The negation of a condition."},
};

const Entry<Expr(Expr, Expr)> binary[] = {
    HEDDLE_ENTRY(absd, "The absolute difference, unsigned for integers."),
    HEDDLE_ENTRY(atan2, "The angle of the point with that y and x."),
    HEDDLE_ENTRY(div_round_to_zero, "C's integer division."),
    HEDDLE_ENTRY(fast_pow, "An approximate pow, in float32."),
    HEDDLE_ENTRY(halving_add, "(a + b) / 2, without overflow."),
    HEDDLE_ENTRY(halving_sub, "(a - b) / 2, without overflow."),
    HEDDLE_ENTRY(hypot, "The length of the vector."),
    HEDDLE_ENTRY(mod_round_to_zero, "C's integer remainder."),
    HEDDLE_ENTRY(pow, "The first to the power of the second."),
    HEDDLE_ENTRY(rounding_halving_add, "(a + b + 1) / 2, without overflow."),
    HEDDLE_ENTRY(saturating_add, "The sum, clamped to the type."),
    HEDDLE_ENTRY(saturating_sub, "The difference, clamped to the type."),
    HEDDLE_ENTRY(widen_right_add, "A wide value plus a narrow one."),
    HEDDLE_ENTRY(widen_right_mul, "A wide value times a narrow one."),
    HEDDLE_ENTRY(widen_right_sub, "A wide value less a narrow one."),
    HEDDLE_ENTRY(widening_add, "The sum, at twice the width."),
    HEDDLE_ENTRY(widening_mul, "The product, at twice the width."),
    HEDDLE_ENTRY(widening_sub, "The signed difference, at twice the width."),
    {"_min", min, ""},
    {"_max", max, ""},
};

const Entry<Expr(Expr, Expr, Expr)> ternary[] = {
    HEDDLE_ENTRY(clamp, "The first, limited to the range from the second to the third. It keeps its type."),
    HEDDLE_ENTRY(fma, "a * b + c, rounded once."),
    HEDDLE_ENTRY(lerp, "The first at a weight of 0, and the second at 1.0 or at an unsigned weight's largest value."),
    HEDDLE_ENTRY(unsafe_promise_clamped, "The first, which the caller says lies between the other two."),
    {"_select", select, ""},
};

const Entry<Expr(Type, Expr)> casts[] = {
    HEDDLE_ENTRY(cast, "Converts to the type."),
    HEDDLE_ENTRY(saturating_cast, "Converts to the type, clamping to its range."),
    HEDDLE_ENTRY(reinterpret, "The same bits, as another type."),
};

const Entry<Expr(const std::vector<Expr> &)> on_lists[] = {
    HEDDLE_ENTRY(scatter, "On the left of an update: it is made once for each value."),
    HEDDLE_ENTRY(gather, "On the right of an update: it is made once for each value."),
    {"_print", print, ""},
};

const Entry<Expr(Expr, const std::vector<Expr> &)> on_value_and_list[] = {
    {"_print_when", print_when, ""}, {"_require", require, ""}, {"_memoize_tag", memoize_tag, ""}, {"_mux", mux, ""}};

const Entry<Expr(Expr, SourceLocation)> random_numbers[] = {
    HEDDLE_ENTRY(random_float, "A hash in [0, 1) of the seed and the point."),
    HEDDLE_ENTRY(random_int, "An int32 hash of the seed and the point."),
    HEDDLE_ENTRY(random_uint, "A uint32 hash of the seed and the point."),
};

const Entry<Func(const Func &, const Region &, SourceLocation)> boundary_conditions[] = {
    {"_repeat_edge", BoundaryConditions::repeat_edge, ""},
    {"_repeat_image", BoundaryConditions::repeat_image, ""},
    {"_mirror_image", BoundaryConditions::mirror_image, ""},
    {"_mirror_interior", BoundaryConditions::mirror_interior, ""},
};

void bind_shift(nb::module_ &module, const char *name, Expr (*by_int)(Expr, int), Expr (*by_expr)(Expr, Expr),
                const char *doc) {
    module.def(name, [by_int](Value a, int count) { return by_int(a, count); }, doc);
    module.def(name, [by_expr](Value a, Value count) { return by_expr(a, count); });
}

void bind_product_shift(nb::module_ &module, const char *name, Expr (*by_int)(Expr, Expr, int),
                        Expr (*by_expr)(Expr, Expr, Expr), const char *doc) {
    module.def(name, [by_int](Value a, Value b, int count) { return by_int(a, b, count); }, doc);
    module.def(name, [by_expr](Value a, Value b, Value count) { return by_expr(a, b, count); });
}

template <typename Result>
void bind_reduction(nb::module_ &module, const char *name, Result (*plain)(Expr, const Func &),
                    Result (*over)(const RDom &, Expr, const Func &), const char *doc) {
    const auto result = [](Result value) {
        if constexpr (std::is_same_v<Result, Tuple>) {
            return to_tuple(value);
        } else {
            return value;
        }
    };
    module.def(
        name, [=](Value value, const std::string &func) { return result(plain(value, Func(func))); }, "expr"_a,
        "name"_a = name, Edits(), doc);
    module.def(
        name,
        [=](const RDom &domain, Value value, const std::string &func) {
            return result(over(domain, value, Func(func)));
        },
        "rdom"_a, "expr"_a, "name"_a = name, Edits());
}

} // namespace

void bind_functions(nb::module_ &module) {
    for (const auto &entry : unary) module.def(entry.name, [f = entry.function](Value a) { return f(a); }, entry.doc);
    for (const auto &entry : binary)
        module.def(entry.name, [f = entry.function](Value a, Value b) { return f(a, b); }, entry.doc);
    for (const auto &entry : ternary)
        module.def(entry.name, [f = entry.function](Value a, Value b, Value c) { return f(a, b, c); }, entry.doc);
    for (const auto &entry : casts)
        module.def(entry.name, [f = entry.function](Type type, Value a) { return f(type, a); }, entry.doc);
    for (const auto &entry : on_lists)
        module.def(entry.name, [f = entry.function](Many<Expr> values) { return f(all(values)); }, entry.doc);
    for (const auto &entry : on_value_and_list)
        module.def(entry.name, [f = entry.function](Value a, Many<Expr> values) { return f(a, all(values)); });
    for (const auto &entry : random_numbers) {
        module.def(
            entry.name,
            [f = entry.function](const std::optional<Like<Expr>> &seed) {
                return f(seed ? seed->get() : Expr(), here());
            },
            "seed"_a = nb::none(), entry.doc);
    }
    for (const auto &entry : boundary_conditions) {
        module.def(
            entry.name,
            [f = entry.function](const Func &source, Many<Range> bounds) { return f(source, all(bounds), here()); },
            Edits());
    }
    module.def(
        "_constant_exterior",
        [](const Func &source, const Like<Tuple> &value, Many<Range> bounds) {
            return BoundaryConditions::constant_exterior(source, value.get(), all(bounds), here());
        },
        Edits());

#define HEDDLE_BOTH(name) module, #name, name, name
    bind_shift(HEDDLE_BOTH(widening_shift_left), "Shifts left, at twice the width.");
    bind_shift(HEDDLE_BOTH(widening_shift_right), "Shifts right, at twice the width.");
    bind_shift(HEDDLE_BOTH(rounding_shift_left), "Shifts left; a negative count shifts right and rounds.");
    bind_shift(HEDDLE_BOTH(rounding_shift_right), "Shifts right, rounding to nearest.");
    bind_product_shift(HEDDLE_BOTH(mul_shift_right), "The exact product, shifted, and clamped to the type.");
    bind_product_shift(HEDDLE_BOTH(rounding_mul_shift_right), "As mul_shift_right, rounding to nearest.");
    bind_reduction<Expr>(HEDDLE_BOTH(sum), "The sum over an RDom.");
    bind_reduction<Expr>(HEDDLE_BOTH(saturating_sum), "The sum over an RDom, clamped to the type after each term.");
    bind_reduction<Expr>(HEDDLE_BOTH(product), "The product over an RDom.");
    bind_reduction<Expr>(HEDDLE_BOTH(minimum), "The least value over an RDom.");
    bind_reduction<Expr>(HEDDLE_BOTH(maximum), "The greatest value over an RDom.");
    bind_reduction<Tuple>(HEDDLE_BOTH(argmin), "The coordinates of the first least value, and then the value.");
    bind_reduction<Tuple>(HEDDLE_BOTH(argmax), "The coordinates of the first greatest value, and then the value.");

    module.def(
        "extract_bits", [](Type type, Value a, Value lowest) { return extract_bits(type, a, lowest); },
        "The bits of a value from one bit up, as the type.");
    module.def(
        "concat_bits", [](Many<Expr> parts) { return concat_bits(all(parts), here()); },
        "Joins values into a wider one. The first has the lowest bits.");
    module.def("undef", [](Type type) { return undef(type, here()); }, "A store that depends on it is left out.");
    module.def("user_context_value", user_context_value, "The call's user context, for an extern function.");
    module.def("_double", [](double value) { return Expr(value, here()); });
}

} // namespace heddle::python
