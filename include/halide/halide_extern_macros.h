// Part of Halide.h: each macro defines an overload, on Exprs, of one of the program's C functions.
#pragma once

#include <heddle/heddle.h>

namespace heddle::detail {
template <typename Result, typename... Parameters>
Expr call_declared(const char *name, bool is_pure, const std::vector<Expr> &arguments,
                   SourceLocation where = SourceLocation::here()) {
    return call_extern(type_of<Result>(), name, arguments, {type_of<Parameters>()...}, is_pure, where);
}
} // namespace heddle::detail

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): Halide's names; the arguments are types.
#define HalideExtern_1(Result, name, T1)                                                                               \
    inline heddle::Expr name(const heddle::Expr &a) {                                                                  \
        return heddle::detail::call_declared<Result, T1>(#name, false, {a});                                           \
    }
#define HalideExtern_2(Result, name, T1, T2)                                                                           \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b) {                                           \
        return heddle::detail::call_declared<Result, T1, T2>(#name, false, {a, b});                                    \
    }
#define HalideExtern_3(Result, name, T1, T2, T3)                                                                       \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b, const heddle::Expr &c) {                    \
        return heddle::detail::call_declared<Result, T1, T2, T3>(#name, false, {a, b, c});                             \
    }
#define HalideExtern_4(Result, name, T1, T2, T3, T4)                                                                   \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b, const heddle::Expr &c,                      \
                             const heddle::Expr &d) {                                                                  \
        return heddle::detail::call_declared<Result, T1, T2, T3, T4>(#name, false, {a, b, c, d});                      \
    }
#define HalideExtern_5(Result, name, T1, T2, T3, T4, T5)                                                               \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b, const heddle::Expr &c,                      \
                             const heddle::Expr &d, const heddle::Expr &e) {                                           \
        return heddle::detail::call_declared<Result, T1, T2, T3, T4, T5>(#name, false, {a, b, c, d, e});               \
    }
#define HalidePureExtern_1(Result, name, T1)                                                                           \
    inline heddle::Expr name(const heddle::Expr &a) {                                                                  \
        return heddle::detail::call_declared<Result, T1>(#name, true, {a});                                            \
    }
#define HalidePureExtern_2(Result, name, T1, T2)                                                                       \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b) {                                           \
        return heddle::detail::call_declared<Result, T1, T2>(#name, true, {a, b});                                     \
    }
#define HalidePureExtern_3(Result, name, T1, T2, T3)                                                                   \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b, const heddle::Expr &c) {                    \
        return heddle::detail::call_declared<Result, T1, T2, T3>(#name, true, {a, b, c});                              \
    }
#define HalidePureExtern_4(Result, name, T1, T2, T3, T4)                                                               \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b, const heddle::Expr &c,                      \
                             const heddle::Expr &d) {                                                                  \
        return heddle::detail::call_declared<Result, T1, T2, T3, T4>(#name, true, {a, b, c, d});                       \
    }
#define HalidePureExtern_5(Result, name, T1, T2, T3, T4, T5)                                                           \
    inline heddle::Expr name(const heddle::Expr &a, const heddle::Expr &b, const heddle::Expr &c,                      \
                             const heddle::Expr &d, const heddle::Expr &e) {                                           \
        return heddle::detail::call_declared<Result, T1, T2, T3, T4, T5>(#name, true, {a, b, c, d, e});                \
    }
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
