// Reductions as expressions. Each defines a Func over the free Vars of its operand, and returns a call of it.
#pragma once

#include <heddle/func.h>

namespace heddle {

// The domain is the one that `value` uses, or else `domain`. To schedule the reduction, pass an undefined Func.
#define HEDDLE_INLINE_REDUCTION(Result, name)                                                                          \
    HEDDLE_EXPORT Result name(Expr value, const Func &func);                                                           \
    HEDDLE_EXPORT Result name(const RDom &domain, Expr value, const Func &func);                                       \
    inline Result name(Expr value, const std::string &func_name = #name) {                                             \
        return name(std::move(value), Func(func_name));                                                                \
    }                                                                                                                  \
    inline Result name(const RDom &domain, Expr value, const std::string &func_name = #name) {                         \
        return name(domain, std::move(value), Func(func_name));                                                        \
    }

HEDDLE_INLINE_REDUCTION(Expr, sum)
// Clamps to the range of the type after each term.
HEDDLE_INLINE_REDUCTION(Expr, saturating_sum)
HEDDLE_INLINE_REDUCTION(Expr, product)
HEDDLE_INLINE_REDUCTION(Expr, minimum)
HEDDLE_INLINE_REDUCTION(Expr, maximum)
// The coordinates of the first extreme value, and then the value.
HEDDLE_INLINE_REDUCTION(Tuple, argmin)
HEDDLE_INLINE_REDUCTION(Tuple, argmax)

#undef HEDDLE_INLINE_REDUCTION

} // namespace heddle
