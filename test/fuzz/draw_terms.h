// Draws the expressions of one definition.
#pragma once

#include "fuzz/draw.h"

namespace heddle::fuzz {

/// Of the first operand's type.
Term operation(Form form, std::vector<Term> operands);
Term comparison(Form form, Term a, Term b);
Term selection(Term condition, Term a, Term b);
Term plus(Term term, int offset);

/// An input or a Func that a definition may read.
struct Source {
    Form form;
    int index;
    int dimensions;
    std::vector<ir::Type> types;
};

struct TermDrawer {
    Random &random;
    const DrawOptions &options;
    std::vector<Source> sources;
    std::vector<Term> axes;                ///< The Vars and RVars that stand for x, y and z.
    std::vector<Term> reduction_variables; ///< Those that move the window of a sum.

    ir::Type type();
    ir::Type integer_type();

    /// A few neighbouring points of `source`.
    std::vector<Term> stencil(const Source &source);
    /// One point of any source.
    Term read();
    /// An int32 that comes from data and has a small range.
    Term bounded_index();
    Term condition();
    Term converted(Term term, ir::Type to);
    /// A value that depends on all of `leaves`, and mostly shows a change in any of them.
    Term mixture(std::vector<Term> leaves, ir::Type result);

private:
    Term variable();
    Term coordinate(const Term &axis);
    Term constant(ir::Type type);
    Term varied(Term term);
    Term fixed_point(const Term &a, const Term &b);
    Term combined(const Term &a, const Term &b);
};

} // namespace heddle::fuzz
