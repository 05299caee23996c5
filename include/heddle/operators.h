// Operators, casts and selection. docs/language.md gives the rules of promotion.
#pragma once

#include <heddle/expr.h>

#include <initializer_list>

namespace heddle {

// A bare int takes the type of the other operand, and must fit it. A bare float is a float32.
#define HEDDLE_INTEGER_OPERATION(name)                                                                                 \
    HEDDLE_EXPORT Expr name(Expr a, Expr b);                                                                           \
    HEDDLE_EXPORT Expr name(Expr a, int b);                                                                            \
    HEDDLE_EXPORT Expr name(int a, Expr b);
#define HEDDLE_NUMERIC_OPERATION(name)                                                                                 \
    HEDDLE_INTEGER_OPERATION(name)                                                                                     \
    inline Expr name(Expr a, float b) {                                                                                \
        return name(std::move(a), Expr(b, {}));                                                                        \
    }                                                                                                                  \
    inline Expr name(float a, Expr b) {                                                                                \
        return name(Expr(a, {}), std::move(b));                                                                        \
    }

HEDDLE_NUMERIC_OPERATION(operator+)
HEDDLE_NUMERIC_OPERATION(operator-)
HEDDLE_NUMERIC_OPERATION(operator*)
HEDDLE_NUMERIC_OPERATION(operator/)
HEDDLE_NUMERIC_OPERATION(operator%)
HEDDLE_NUMERIC_OPERATION(operator<)
HEDDLE_NUMERIC_OPERATION(operator<=)
HEDDLE_NUMERIC_OPERATION(operator>)
HEDDLE_NUMERIC_OPERATION(operator>=)
HEDDLE_NUMERIC_OPERATION(operator==)
HEDDLE_NUMERIC_OPERATION(operator!=)
HEDDLE_NUMERIC_OPERATION(min)
HEDDLE_NUMERIC_OPERATION(max)
HEDDLE_INTEGER_OPERATION(operator&)
HEDDLE_INTEGER_OPERATION(operator|)
HEDDLE_INTEGER_OPERATION(operator^)

#undef HEDDLE_NUMERIC_OPERATION
#undef HEDDLE_INTEGER_OPERATION

HEDDLE_EXPORT Expr operator-(Expr a);
HEDDLE_EXPORT Expr operator~(Expr a);
HEDDLE_EXPORT Expr operator!(Expr a);
HEDDLE_EXPORT Expr operator<<(Expr a, Expr count);
HEDDLE_EXPORT Expr operator<<(Expr a, int count);
HEDDLE_EXPORT Expr operator>>(Expr a, Expr count);
HEDDLE_EXPORT Expr operator>>(Expr a, int count);
HEDDLE_EXPORT Expr operator&&(Expr a, Expr b);
HEDDLE_EXPORT Expr operator&&(Expr a, bool b);
HEDDLE_EXPORT Expr operator&&(bool a, Expr b);
HEDDLE_EXPORT Expr operator||(Expr a, Expr b);
HEDDLE_EXPORT Expr operator||(Expr a, bool b);
HEDDLE_EXPORT Expr operator||(bool a, Expr b);

// These cast `b` to the type of `a`.
HEDDLE_EXPORT Expr &operator+=(Expr &a, Expr b);
HEDDLE_EXPORT Expr &operator-=(Expr &a, Expr b);
HEDDLE_EXPORT Expr &operator*=(Expr &a, Expr b);
HEDDLE_EXPORT Expr &operator/=(Expr &a, Expr b);

template <typename B, typename C, typename... Rest, detail::if_all_convert<Expr, B, C> = 0>
Expr min(Expr a, B &&b, C &&c, Rest &&...rest) {
    return min(min(std::move(a), std::forward<B>(b)), std::forward<C>(c), std::forward<Rest>(rest)...);
}

template <typename B, typename C, typename... Rest, detail::if_all_convert<Expr, B, C> = 0>
Expr max(Expr a, B &&b, C &&c, Rest &&...rest) {
    return max(max(std::move(a), std::forward<B>(b)), std::forward<C>(c), std::forward<Rest>(rest)...);
}

// Exact matches, which are preferred to std::min and std::max.
HEDDLE_EXPORT Expr min(const FuncRef &a, const FuncRef &b);
HEDDLE_EXPORT Expr max(const FuncRef &a, const FuncRef &b);

/// Keeps the type of `a`. Where the bounds cross, `low` wins.
HEDDLE_EXPORT Expr clamp(Expr a, Expr low, Expr high);

HEDDLE_EXPORT Expr cast(Type type, Expr a);
HEDDLE_EXPORT Expr saturating_cast(Type type, Expr a);
HEDDLE_EXPORT Expr reinterpret(Type type, Expr a);

template <typename T>
Expr cast(Expr a) {
    return cast(type_of<T>(), std::move(a));
}

template <typename T>
Expr saturating_cast(Expr a) {
    return saturating_cast(type_of<T>(), std::move(a));
}

template <typename T>
Expr reinterpret(Expr a) {
    return reinterpret(type_of<T>(), std::move(a));
}

/// Evaluates both arms, so it guards no access.
HEDDLE_EXPORT Expr select(Expr condition, Expr if_true, Expr if_false);
HEDDLE_EXPORT Expr select(Expr condition, const FuncRef &if_true, const FuncRef &if_false);
HEDDLE_EXPORT Tuple select(Expr condition, const Tuple &if_true, const Tuple &if_false);
HEDDLE_EXPORT Tuple select(const Tuple &conditions, const Tuple &if_true, const Tuple &if_false);

/// The value after the first condition that holds, or else the last argument.
template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
Expr select(Expr c0, Expr v0, Expr c1, Expr v1, Rest &&...rest) {
    const SourceLocation where = detail::line_of(c0);
    return select(std::move(c0), std::move(v0),
                  select(std::move(c1), std::move(v1), detail::forward_at(where, std::forward<Rest>(rest))...));
}

template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
Expr select(Expr c0, const FuncRef &v0, Expr c1, const FuncRef &v1, Rest &&...rest) {
    const SourceLocation where = detail::line_of(c0);
    return select(std::move(c0), v0, select(std::move(c1), v1, detail::forward_at(where, std::forward<Rest>(rest))...));
}

template <typename... Rest>
Tuple select(Expr c0, const Tuple &v0, Expr c1, const Tuple &v1, Rest &&...rest) {
    const SourceLocation where = detail::line_of(c0);
    return select(std::move(c0), v0, select(std::move(c1), v1, detail::forward_at(where, std::forward<Rest>(rest))...));
}

template <typename... Rest>
Tuple select(const Tuple &c0, const Tuple &v0, const Tuple &c1, const Tuple &v1, Rest &&...rest) {
    return select(c0, v0, select(c1, v1, std::forward<Rest>(rest)...));
}

/// `values[index]`, or the last value where `index` is out of range.
HEDDLE_EXPORT Expr mux(Expr index, const std::vector<Expr> &values);
HEDDLE_EXPORT Expr mux(Expr index, const std::initializer_list<Expr> &values);
HEDDLE_EXPORT Expr mux(Expr index, const std::initializer_list<FuncRef> &values);
HEDDLE_EXPORT Expr mux(Expr index, const Tuple &values);
HEDDLE_EXPORT Tuple mux(Expr index, const std::vector<Tuple> &values);
HEDDLE_EXPORT Tuple mux(Expr index, const std::initializer_list<Tuple> &values);

/// Marks the operand of a min, max or select that a loop's steady state takes.
HEDDLE_EXPORT Expr likely(Expr a);
/// Forbids fused multiply-adds, and whatever fast_math allows, within `a`.
HEDDLE_EXPORT Expr strict_float(Expr a);

namespace ConciseCasts {

#define HEDDLE_CONCISE_CAST(name, T)                                                                                   \
    inline Expr name(Expr a) {                                                                                         \
        return cast<T>(std::move(a));                                                                                  \
    }
#define HEDDLE_CONCISE_CASTS(name, T)                                                                                  \
    HEDDLE_CONCISE_CAST(name, T)                                                                                       \
    inline Expr name##_sat(Expr a) {                                                                                   \
        return saturating_cast<T>(std::move(a));                                                                       \
    }

HEDDLE_CONCISE_CAST(f16, float16_t)
HEDDLE_CONCISE_CAST(bf16, bfloat16_t)
HEDDLE_CONCISE_CAST(f32, float)
HEDDLE_CONCISE_CAST(f64, double)
HEDDLE_CONCISE_CASTS(i8, int8_t)
HEDDLE_CONCISE_CASTS(i16, int16_t)
HEDDLE_CONCISE_CASTS(i32, int32_t)
HEDDLE_CONCISE_CASTS(i64, int64_t)
HEDDLE_CONCISE_CASTS(u8, uint8_t)
HEDDLE_CONCISE_CASTS(u16, uint16_t)
HEDDLE_CONCISE_CASTS(u32, uint32_t)
HEDDLE_CONCISE_CASTS(u64, uint64_t)

#undef HEDDLE_CONCISE_CASTS
#undef HEDDLE_CONCISE_CAST

} // namespace ConciseCasts

} // namespace heddle
