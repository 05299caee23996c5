// Expressions that do more than give a value: they print, check, promise, or leave a store out.
#pragma once

#include <heddle/expr.h>

namespace heddle {

/// A store whose value, coordinates or condition depend on this is left out. As an arm of a select, only where that
/// arm is taken.
HEDDLE_EXPORT Expr undef(Type type, SourceLocation where = SourceLocation::here());
template <typename T>
Expr undef(SourceLocation where = SourceLocation::here()) {
    return undef(type_of<T>(), where);
}

namespace detail {
/// Like collect(), but text is allowed too.
template <typename... Rest>
std::vector<Expr> collect_printable(Expr first, Rest &&...rest) {
    return collect(std::move(first), Expr(std::forward<Rest>(rest))...);
}
} // namespace detail

/// The first value. Each time it is computed, all of them are printed on one line.
HEDDLE_EXPORT Expr print(const std::vector<Expr> &values);
template <typename... Rest>
Expr print(Expr first, Rest &&...rest) {
    return print(detail::collect_printable(std::move(first), std::forward<Rest>(rest)...));
}
HEDDLE_EXPORT Expr print_when(Expr condition, const std::vector<Expr> &values);
template <typename... Rest>
Expr print_when(Expr condition, Expr first, Rest &&...rest) {
    return print_when(std::move(condition), detail::collect_printable(std::move(first), std::forward<Rest>(rest)...));
}

/// The first value. If it is computed where `condition` is false, the pipeline fails with the others as its message.
HEDDLE_EXPORT Expr require(Expr condition, const std::vector<Expr> &values);
template <typename... Rest>
Expr require(Expr condition, Expr value, Rest &&...rest) {
    return require(std::move(condition), detail::collect_printable(std::move(value), std::forward<Rest>(rest)...));
}

/// `value`, which the caller says lies in [min, max]; it is clamped to them. An undefined Expr is no limit.
HEDDLE_EXPORT Expr unsafe_promise_clamped(Expr value, Expr min, Expr max);

/// The same as likely(): which loops get a steady state follows from their cost, or from partition().
HEDDLE_EXPORT Expr likely_if_innermost(Expr a);

/// `value`. In a memoized Func, `keys` stand in the cache's key for whatever `value` depends on.
HEDDLE_EXPORT Expr memoize_tag(Expr value, const std::vector<Expr> &keys);
template <typename... Keys, detail::if_all_convert<Expr, Keys...> = 0>
Expr memoize_tag(Expr value, Keys &&...keys) {
    return memoize_tag(std::move(value), std::vector<Expr>{Expr(std::forward<Keys>(keys))...});
}

/// In an update, the definition is made once for each of `values`. All of them read before any stores, and the stores
/// go from left to right. scatter is the name for the left side, and gather for the right.
HEDDLE_EXPORT Expr scatter(const std::vector<Expr> &values);
HEDDLE_EXPORT Expr gather(const std::vector<Expr> &values);
template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
Expr scatter(Expr first, Rest &&...rest) {
    return scatter(detail::collect(std::move(first), std::forward<Rest>(rest)...));
}
template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
Expr gather(Expr first, Rest &&...rest) {
    return gather(detail::collect(std::move(first), std::forward<Rest>(rest)...));
}

} // namespace heddle
