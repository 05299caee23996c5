// Operands at which arithmetic goes wrong.
#pragma once

#include "correctness/checks.h"
#include "evaluate/scalar.h"

namespace heddle::test {

using Values = std::vector<reference::Scalar>;

/// Every integer and float type, and bool.
std::vector<Type> all_types();

Values extremes(Type type);
Buffer<> buffer_of(const Values &values);
Expr literal(reference::Scalar value);

/// Requires that the compiler folds each of `constants`, and to the evaluator's value.
void require_folded(const std::vector<Expr> &constants);

} // namespace heddle::test
