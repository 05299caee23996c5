// Funcs that extend an image to the whole grid.
//
// `source` is a Func, an ImageParam or a Buffer. `bounds` gives its leading dimensions; the rest, and any given as
// two undefined Exprs, pass through. Without `bounds`, an ImageParam or Buffer uses its own.
#pragma once

#include <heddle/func.h>

namespace heddle {

namespace detail {

template <typename Image>
Func as_func(const Image &image, SourceLocation where) {
    require_image(image, where);
    if constexpr (std::is_convertible_v<const Image &, Func>) {
        return image;
    } else if constexpr (std::is_constructible_v<Func, const Image &, SourceLocation>) {
        return Func(image, where);
    } else {
        return Func(Expr(image(_), where));
    }
}

} // namespace detail

namespace BoundaryConditions {

#define HEDDLE_BOUNDARY_CONDITION(name)                                                                                \
    HEDDLE_EXPORT Func name(const Func &source, const Region &bounds, SourceLocation where = SourceLocation::here());  \
    template <typename Image>                                                                                          \
    Func name(const Image &source, const Region &bounds, SourceLocation where = SourceLocation::here()) {              \
        return name(detail::as_func(source, where), bounds, where);                                                    \
    }                                                                                                                  \
    template <typename Image>                                                                                          \
    Func name(const Image &source, SourceLocation where = SourceLocation::here()) {                                    \
        return name(detail::as_func(source, where), detail::bounds_of(source, where), where);                          \
    }

HEDDLE_BOUNDARY_CONDITION(repeat_edge)     // a a a | a b c | c c c
HEDDLE_BOUNDARY_CONDITION(repeat_image)    // a b c | a b c | a b c
HEDDLE_BOUNDARY_CONDITION(mirror_image)    // c b a | a b c | c b a
HEDDLE_BOUNDARY_CONDITION(mirror_interior) // b c b | a b c | b a b

#undef HEDDLE_BOUNDARY_CONDITION

/// `value` outside the bounds.
HEDDLE_EXPORT Func constant_exterior(const Func &source, const Tuple &value, const Region &bounds,
                                     SourceLocation where = SourceLocation::here());
HEDDLE_EXPORT Func constant_exterior(const Func &source, const Expr &value, const Region &bounds,
                                     SourceLocation where = SourceLocation::here());

template <typename Image, typename Value = Tuple>
Func constant_exterior(const Image &source, const Value &value, const Region &bounds,
                       SourceLocation where = SourceLocation::here()) {
    const std::conditional_t<std::is_same_v<Value, Tuple>, Tuple, Expr> &converted = value;
    return constant_exterior(detail::as_func(source, where), converted, bounds, where);
}

template <typename Image, typename Value = Tuple>
Func constant_exterior(const Image &source, const Value &value, SourceLocation where = SourceLocation::here()) {
    return constant_exterior(source, value, detail::bounds_of(source, where), where);
}

/// With the bounds as a min and an extent for each dimension.
template <typename Image, typename Value, typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
Func constant_exterior(const Image &source, const Value &value, Expr min, Expr extent, Rest &&...rest) {
    static_assert(sizeof...(Rest) % 2 == 0, "each min needs an extent");
    const std::vector<Expr> given = detail::collect(std::move(min), std::move(extent), std::forward<Rest>(rest)...);
    Region bounds;
    for (size_t i = 0; i < given.size(); i += 2) bounds.emplace_back(given[i], given[i + 1]);
    return constant_exterior(source, value, bounds, detail::line_of(given[0]));
}

} // namespace BoundaryConditions

} // namespace heddle
