// One definition as a straight line of steps, so that evaluating it needs no recursion and computes a shared node once.
//
//     f(r) = f(r) + 1, where r > 2, r in [0, n)      0: 0   1: n      <- run once; `body` is 2
//                                                    2: 2   3: r   4: %2 < %3, a guard
//                                                    5: f(%3)   6: 1   7: %5 + %6
#pragma once

#include "lang/function.h"

namespace heddle::reference {

struct Step {
    lang::Node node;
    std::vector<int> operands; ///< Earlier steps.
    int dimension = -1;        ///< Var: its position in the Func.
    bool is_guard = false;     ///< When its value is false, this point of the domain is passed over.
};

struct Steps {
    struct Span {
        int min, extent;
    };

    struct Store {
        std::vector<int> coordinates, values;
        std::vector<int> old_values; ///< Only where some elements of a Tuple may be undefined, and so kept.
    };

    std::vector<Step> list;
    size_t body = 0; ///< Steps before this one give the domain's bounds.
    std::vector<Span> domain;
    std::vector<Store> stores;
    std::vector<bool> is_pure; ///< For each dimension: whether the definition stores at the Func's own Var.
};

/// `place` is the Func's in its pipeline, on which random values depend.
Steps linearize(const lang::Function &function, const lang::Definition &definition, int place);

} // namespace heddle::reference
