// Python makes `f[x] += e` into `f[x] = f[x] + e`, and that sum is no Expr while `f` is undefined or has a Tuple.
#pragma once

#include <heddle/func.h>

namespace heddle::python {

/// Such a sum, difference, product or quotient. Assigning it to the same `f[x]` makes the update.
struct PendingUpdate {
    FuncRef call;
    char operation; ///< One of + - * /
    Tuple values;
};

} // namespace heddle::python
