#include "arith/linear.h"

#include "support/diagnostics.h"

#include <numeric>
#include <utility>

namespace heddle::ir {

Linear::Linear(Expr index) {
    if (index.op() == Op::Const || index.op() == Op::Sum) {
        constant = index->value;
        for (size_t i = 0; i < index->operands.size(); i++) terms.push_back({index[i], index->coefficients[i]});
    } else {
        terms.push_back({index, 1});
    }
}

bool Linear::try_add(const Linear &other, int64_t scale) {
    bool overflow = false;
    auto add_scaled = [&](int64_t base, int64_t value) {
        overflow |= __builtin_mul_overflow(value, scale, &value) || __builtin_add_overflow(base, value, &value) ||
                    value == Range::no_min;
        return value;
    };
    constant = add_scaled(constant, other.constant);
    if (other.terms.empty()) return !overflow;
    decltype(terms) merged;
    const Term *own = terms.begin();
    for (const Term &term : other.terms) {
        for (; own != terms.end() && own->atom->id < term.atom->id; own++) merged.push_back(*own);
        int64_t base = own != terms.end() && own->atom == term.atom ? (own++)->coefficient : 0;
        if (int64_t sum = add_scaled(base, term.coefficient)) merged.push_back({term.atom, sum});
    }
    merged.append(own, std::as_const(terms).end());
    terms = std::move(merged);
    return !overflow;
}

void Linear::add(const Linear &other, int64_t scale) {
    if (!try_add(other, scale))
        refuse(ErrorKind::Bounds, {}, "the constants in a coordinate or extent overflow 64 bits.",
               "Coordinates must fit in 32 bits: check the factors in this pipeline's indices and splits.");
}

int64_t Linear::coefficient_of(Expr atom) const {
    for (const Term &term : terms)
        if (term.atom == atom) return term.coefficient;
    return 0;
}

int64_t Linear::content() const {
    int64_t divisor = 0;
    for (const Term &term : terms) divisor = std::gcd(divisor, term.coefficient);
    return divisor;
}

Range Linear::range() const {
    Range sum{constant, constant};
    for (const Term &term : terms) sum = sum + term.atom->range * Range{term.coefficient, term.coefficient};
    return sum;
}

Expr Linear::to_expr(Arena &arena) const {
    if (terms.empty()) return arena.index(constant);
    if (terms.size() == 1 && constant == 0 && terms[0].coefficient == 1) return terms[0].atom;
    llvm::SmallVector<Expr, 8> atoms;
    llvm::SmallVector<int64_t, 8> coefficients;
    for (const Term &term : terms) {
        atoms.push_back(term.atom);
        coefficients.push_back(term.coefficient);
    }
    return arena.intern(
        {.op = Op::Sum, .type = index_type, .value = constant, .operands = atoms, .coefficients = coefficients});
}

SplitSum split_sum(Expr e, llvm::function_ref<bool(Expr atom)> matches) {
    Linear whole(e), matching, rest;
    rest.constant = whole.constant;
    for (const Term &term : whole.terms) (matches(term.atom) ? matching : rest).terms.push_back(term);
    return {matching.to_expr(e.arena()), rest.to_expr(e.arena())};
}

} // namespace heddle::ir
