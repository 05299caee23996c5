// The operations and directives that cases use, as calls of the public API.
#pragma once

#include "fuzz/case.h"

#include <heddle/func.h>

namespace heddle::fuzz {

struct Operation {
    Form form;
    const char *text; ///< {0} is the result's type, and {1}, {2}, {3} are the operands.
    Expr (*build)(Type type, const std::vector<Expr> &operands);
};

/// For the forms from Add on.
const Operation &operation_for(Form form);

/// A Directive with its names looked up.
struct DirectiveCall {
    Func func;
    Stage stage;
    Func other;
    std::vector<VarOrRVar> loops;
    std::vector<Expr> values;
    std::string option;
    Func &partial; ///< Where rfactor leaves its result.
    int constant;  ///< The first value, for a directive that takes no Expr.
};

void apply_directive(const std::string &verb, DirectiveCall call);

Func apply_boundary(const std::string &name, const ImageParam &input);
constexpr int exterior_value = 5;

/// The directive's values, with those of a bound() filled in from `bounds`, which is by Func.
std::vector<Term> values_of(const Directive &directive, const std::vector<Box> &bounds);

} // namespace heddle::fuzz
