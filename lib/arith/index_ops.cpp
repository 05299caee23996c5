#include "arith/index_ops.h"

#include "arith/build.h"
#include "arith/linear.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>
#include <optional>

namespace heddle::ir {
namespace {

Expr raw(Op op, Type type, llvm::ArrayRef<Expr> operands) {
    Arena &arena = operands[0].arena();
    Expr e = arena.intern({.op = op, .type = type, .operands = operands});
    return e->range.min == e->range.max ? arena.integer(type, e->range.min) : e;
}

Linear difference(Expr a, Expr b) {
    Linear result(a);
    result.add(Linear(b), -1);
    return result;
}

Expr scaled(Expr e, int64_t factor) {
    Linear result;
    result.add(Linear(e), factor);
    return result.to_expr(e.arena());
}

/// floor(e / divisor), if that is the same for every value in the range.
std::optional<int64_t> constant_quotient(Range range, int64_t divisor) {
    if (!range.bounded() || euclidean_div(range.min, divisor) != euclidean_div(range.max, divisor)) return {};
    return euclidean_div(range.min, divisor);
}

/// e = radix * high + low
struct Digits {
    Linear high, low;
};

Digits split_by_coefficient(const Linear &e, int64_t radix) {
    Digits digits;
    digits.high.constant = euclidean_div(e.constant, radix);
    digits.low.constant = euclidean_mod(e.constant, radix);
    for (const Term &term : e.terms) {
        if (term.coefficient % radix == 0)
            digits.high.terms.push_back({term.atom, term.coefficient / radix});
        else
            digits.low.terms.push_back(term);
    }
    return digits;
}

/// Finds a factor of `divisor` below which `e` has a digit that never carries: (4*a + b) / 8 is a / 2 if 0 <= b < 4.
std::optional<std::pair<int64_t, Digits>> split_off_low_digit(const Linear &e, int64_t divisor) {
    auto attempt = [&](int64_t radix) -> std::optional<std::pair<int64_t, Digits>> {
        if (radix <= 1) return {};
        Digits digits = split_by_coefficient(e, radix);
        std::optional<int64_t> carry = constant_quotient(digits.low.range(), radix);
        if (!carry) return {};
        digits.high.constant += *carry;
        digits.low.constant -= *carry * radix;
        return std::pair(radix, digits);
    };
    for (const Term &term : e.terms)
        if (auto found = attempt(std::gcd(term.coefficient, divisor))) return found;
    return attempt(std::gcd(e.content(), divisor));
}

/// Removes and returns the terms that are multiples of `divisor` because their atoms are.
Linear take_aligned_terms(Linear &e, int64_t divisor) {
    Linear aligned;
    llvm::erase_if(e.terms, [&](const Term &term) {
        if (!(term.atom->congruence * Congruence{0, term.coefficient}).is_multiple_of(divisor)) return false;
        aligned.terms.push_back(term);
        return true;
    });
    return aligned;
}

Expr divide_by_constant(Expr a, int64_t divisor) {
    Arena &arena = a.arena();
    auto [whole, rest] = split_by_coefficient(Linear(a), divisor);
    Expr quotient = whole.to_expr(arena);
    auto floor_div = [&](const Linear &e) {
        return raw(Op::Div, index_type, {e.to_expr(arena), arena.index(divisor)});
    };
    if (Linear aligned = take_aligned_terms(rest, divisor); !aligned.terms.empty())
        quotient = quotient + floor_div(aligned);
    if (auto constant = constant_quotient(rest.range(), divisor)) return quotient + *constant;
    if (auto split = split_off_low_digit(rest, divisor))
        return quotient + split->second.high.to_expr(arena) / (divisor / split->first);
    if (rest.terms.size() == 1 && rest.terms[0].coefficient == 1) {
        Expr inner = rest.terms[0].atom;
        if (inner.op() == Op::Div && is_const(inner[1]) && inner[1]->value < (1 << 30) && divisor < (1 << 30))
            return quotient + (inner[0] + inner[1] * rest.constant) / (inner[1] * divisor);
    }
    return quotient + floor_div(rest);
}

Expr modulo_constant(Expr a, int64_t divisor) {
    Arena &arena = a.arena();
    Linear rest = split_by_coefficient(Linear(a), divisor).low;
    take_aligned_terms(rest, divisor);
    if (auto constant = constant_quotient(rest.range(), divisor)) return rest.to_expr(arena) - *constant * divisor;
    if (auto split = split_off_low_digit(rest, divisor)) {
        auto &[radix, digits] = *split;
        return digits.high.to_expr(arena) % (divisor / radix) * radix + digits.low.to_expr(arena);
    }
    for (const Term &term : rest.terms) {
        Expr inner = term.atom;
        if (inner.op() == Op::Mod && is_const(inner[1]) && inner[1]->value % divisor == 0)
            return (rest.to_expr(arena) + (inner[0] - inner) * term.coefficient) % divisor;
    }
    return raw(Op::Mod, index_type, {rest.to_expr(arena), arena.index(divisor)});
}

Expr divide(Op op, Expr a, Expr b) {
    if (is_const(b, 0) || is_const(a, 0)) return a.arena().index(0);
    if (is_const(b)) {
        int64_t size = std::abs(b->value);
        return op == Op::Mod ? modulo_constant(a, size) : scaled(divide_by_constant(a, size), b->value / size);
    }
    if (a->range.min >= 0 && a->range.max < b->range.min) return op == Op::Mod ? a : a.arena().index(0);
    return raw(op, index_type, {a, b});
}

/// Removes and returns the terms that both have, so that choosing between them hides nothing that could cancel.
Linear take_common_terms(Linear &a, Linear &b) {
    Linear common;
    for (const Term &term : a.terms)
        if (b.coefficient_of(term.atom) == term.coefficient) common.terms.push_back(term);
    a.add(common, -1);
    b.add(common, -1);
    return common;
}

/// Whether `op` of the two is always `a`.
bool always_wins(Op op, Expr a, Expr b) {
    Range range = difference(a, b).range();
    return op == Op::Min ? range.max <= 0 : range.min >= 0;
}

/// Simplifies op(a, b) where `a` is itself a min or max, plus a constant.
Expr absorb(Op op, Expr a, Expr b) {
    Linear form(a);
    if (form.terms.size() != 1 || form.terms[0].coefficient != 1) return {};
    Expr inner = form.terms[0].atom;
    if (inner.op() != Op::Min && inner.op() != Op::Max) return {};
    Expr shifted = b - form.constant;
    for (size_t i = 0; i < 2; i++) {
        if (inner.op() == op && always_wins(op, inner[i], shifted)) return a;
        if (always_wins(op, shifted, inner[i]))
            return inner.op() == op ? build_index(op, inner[1 - i] + form.constant, b) : b;
    }
    return {};
}

Expr extremum(Op op, Expr a, Expr b) {
    if (always_wins(op, a, b)) return a;
    if (always_wins(op, b, a)) return b;
    Arena &arena = a.arena();
    Linear first(a), second(b);
    Linear common = take_common_terms(first, second);
    if (!common.terms.empty()) return common.to_expr(arena) + extremum(op, first.to_expr(arena), second.to_expr(arena));
    if (Expr simpler = absorb(op, a, b)) return simpler;
    if (Expr simpler = absorb(op, b, a)) return simpler;
    // The side with the newest atom comes first and has no constant. It is usually the one that varies, so the taps
    // of a stencil then differ only in the invariant side.
    auto newest = [](const Linear &e) {
        return e.terms.empty() ? std::pair<int64_t, int64_t>(-1, 0)
                               : std::pair<int64_t, int64_t>(e.terms.back().atom->id, e.terms.back().coefficient);
    };
    if (newest(first) < newest(second)) std::swap(a, b);
    int64_t offset = Linear(a).constant;
    return raw(op, index_type, {a - offset, b - offset}) + offset;
}

/// e <= 0
Expr at_most_zero(Linear e, Arena &arena) {
    Range range = e.range();
    if (range.max <= 0 || range.min > 0) return arena.boolean(range.max <= 0);
    // In 8*a + b <= 0 with -8 < b <= 0, only a matters.
    int64_t largest = 0;
    for (const Term &term : e.terms) largest = std::max(largest, std::abs(term.coefficient));
    e.constant--;
    auto split = split_off_low_digit(e, largest);
    if (split) e = split->second.high;
    e.constant++;
    if (split) return at_most_zero(e, arena);
    return raw(Op::Le, bool_type, {e.to_expr(arena), arena.index(0)});
}

Expr equals_zero(const Linear &form, Arena &arena) {
    Expr e = form.to_expr(arena);
    if (e->range.min > 0 || e->range.max < 0 || e->congruence.remainder != 0) return arena.boolean(false);
    if (e->range.min == 0) return le(e, 0);
    if (e->range.max == 0) return le(0, e);
    e = e / (form.terms.back().coefficient < 0 ? -form.content() : form.content());
    return raw(Op::Eq, bool_type, {e, arena.index(0)});
}

} // namespace

Expr build_index(Op op, Expr a, Expr b) {
    Arena &arena = a.arena();
    switch (op) {
    case Op::Add:
    case Op::Sub: {
        if (is_const(b, 0)) return a;
        Linear sum(a);
        sum.add(Linear(b), op == Op::Add ? 1 : -1);
        return sum.to_expr(arena);
    }
    case Op::Mul:
        if (is_const(a) || is_const(b)) return is_const(b) ? scaled(a, b->value) : scaled(b, a->value);
        return a->id < b->id ? raw(op, index_type, {b, a}) : raw(op, index_type, {a, b});
    case Op::Div:
    case Op::Mod: return divide(op, a, b);
    case Op::Min:
    case Op::Max: return extremum(op, a, b);
    case Op::Eq: return equals_zero(difference(a, b), arena);
    case Op::Le: return at_most_zero(difference(a, b), arena);
    case Op::Lt: return at_most_zero(difference(a + 1, b), arena);
    default: internal_error(fmt::format("indices have no operation {}", to_string(op)));
    }
}

Expr select_index(Expr condition, Expr then_value, Expr else_value) {
    Arena &arena = condition.arena();
    Linear first(then_value), second(else_value);
    Linear common = take_common_terms(first, second);
    common.constant = std::exchange(second.constant, 0);
    Expr rest = raw(Op::Select, index_type, {condition, first.to_expr(arena) - common.constant, second.to_expr(arena)});
    return common.to_expr(arena) + rest;
}

} // namespace heddle::ir
